import type { Checkpoint } from '../../model/audit.ts';
import type { Db } from '../../store/sql.ts';
import { serverKeys } from '../replay.ts';
import type { Sealer } from '../sealer.ts';
import { checkChains } from './chains.ts';
import { Findings, type Verification } from './findings.ts';
import { checkAnchor, checkSeals } from './seals.ts';
import { checkBodies, checkItems } from './stored.ts';

/** Checks the whole trail and all that it vouches for, in flat memory, while writing goes on. */
export async function verifyAudit(db: Db, sealer: Sealer, exported?: Checkpoint): Promise<Verification> {
  const { publicKey, witnessed } = sealer;
  const [problems, warnings] = [new Findings(), new Findings()];
  const entries = await checkChains(db, await serverKeys(db, sealer), problems);
  await checkItems(db, problems);
  await checkBodies(db, problems);
  const last = await checkSeals(db, publicKey, problems, warnings);
  const anchors = witnessed?.signature === exported?.signature ? [exported] : [exported, witnessed];
  for (const anchor of anchors) if (anchor) await checkAnchor(db, anchor, last, problems);
  const found = problems.earliest();
  return {
    ok: found.length === 0,
    entries,
    checkpoints: last?.number ?? 0,
    sealedThrough: last?.through ?? 0,
    problems: found,
    warnings: warnings.earliest(),
  };
}
