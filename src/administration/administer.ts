import { randomUUID } from 'node:crypto';
import { endOf, linkTo } from '../audit/chain.ts';
import type { Sealer } from '../audit/sealer.ts';
import { ADMINISTRATION_CHAIN, type Details, type Entry } from '../model/audit.ts';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import type { Clock } from '../runtime/clock.ts';
import type { Registry } from '../sinks/registry.ts';
import { Writes } from '../store/commit.ts';
import { listSessions, listTokens } from '../store/credentials.ts';
import { lockSite, saveSiteChain, type Site } from '../store/site.ts';
import type { Db } from '../store/sql.ts';
import { findUsers } from '../store/users.ts';

export interface AdminParts {
  db: Db;
  clock: Clock;
  registry: Registry;
  sealer: Sealer;
}

export interface AdminWork {
  trx: Db;
  site: Site;
  now: Date;
  /** Adds an entry to the audit trail. Other nodes notice a change by its entry, so every change needs one. */
  audit(this: void, event: string, subject: string, value?: object): void;
}

/**
 * A request is authenticated before its body arrives. If the caller's access has ended since then, they must not be
 * able to give themselves a new credential.
 */
async function requireStillValid({ trx, now }: AdminWork, { email, roles, credential }: Actor): Promise<void> {
  if (!('id' in credential)) return;
  const held = credential.kind === 'token' ? await listTokens(trx, email) : await listSessions(trx, email, now);
  if (!held.some(({ id, expiresAt }) => id === credential.id && (!expiresAt || expiresAt > now))) {
    throw new Refusal('unauthorized', `The ${credential.kind} has ended.`);
  }
  const user = (await findUsers(trx, [email])).get(email);
  const lost = roles.find((role) => !user?.roles.includes(role));
  if (lost) throw new Refusal('forbidden', `You lost the role ${lost} while this request was under way.`);
}

/** Changes users, tokens, folders, tables or settings, and audits that in the same transaction. */
export function administer<T>(parts: AdminParts, actor: Actor | null, work: (work: AdminWork) => Promise<T>) {
  return administerUnchecked(parts, actor, async (given) => {
    if (actor) await requireStillValid(given, actor);
    return work(given);
  });
}

/** Like `administer`, but for a sign-in, whose actor has no credential to check until the work is done. */
export async function administerUnchecked<T>(
  { db, clock, registry, sealer }: AdminParts,
  actor: Actor | null,
  work: (work: AdminWork) => Promise<T>,
): Promise<T> {
  const result = await db.transaction(async (trx) => {
    const site = await lockSite(trx);
    const now = new Date(clock());
    const writes = new Writes();
    let end = site.chain;
    const audit: AdminWork['audit'] = (event, subject, value) => {
      const details: Details = { subject, value, credential: actor?.credential };
      const noItem = { itemId: null, folder: null, row: null, from: null, to: null };
      const entry: Entry = {
        at: now.toISOString(),
        event,
        actor: actor?.email ?? null,
        result: 'applied',
        details,
        ...noItem,
      };
      const link = linkTo(ADMINISTRATION_CHAIN, end, entry, randomUUID(), sealer);
      writes.add('auditEntries', link);
      end = endOf(link);
    };
    const value = await work({ trx, site, now, audit });
    await writes.commit(trx);
    if (end !== site.chain) await saveSiteChain(trx, end);
    return value;
  });
  await registry.refresh();
  return result;
}
