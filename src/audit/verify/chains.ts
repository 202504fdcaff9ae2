import { ADMINISTRATION_CHAIN, type Details } from '../../model/audit.ts';
import { isAdhoc, workflowKey, type WorkflowRef } from '../../model/table.ts';
import { inTimeSlices } from '../../runtime/clock.ts';
import { scanLinks, unmetMentions, unmetSiteEnd, type Mention } from '../../store/audit/scans.ts';
import type { StoredLink } from '../../store/audit/entries.ts';
import type { Db } from '../../store/sql.ts';
import { findWorkflow } from '../../store/site/workflows.ts';
import { bodiesOf, NO_CONTENT, withChanges } from '../content.ts';
import { isAsNamed, isPublished, publicationIn, type Publication } from '../publication.ts';
import { Replay, tookPlace, type Keys } from '../replay.ts';
import type { Findings } from './findings.ts';

/** Mail that was refused may have gone to another item on a retry, and been erased with that one. */
function mentionsIn({ seq, chain, position, result }: StoredLink, { changes = {}, mail }: Details): Mention[] {
  if (!tookPlace(result)) return [];
  // Where only part of the list of attachments is recorded, this gives the files that were added.
  const bodies = bodiesOf(withChanges(NO_CONTENT, { ...changes, fields: undefined }));
  if (mail) bodies.push(mail.rawHash);
  return bodies.map((body) => ({ seq, chain, position, body }));
}

const adhocTableIn = ({ position, result }: StoredLink, { workflow }: Details): WorkflowRef | undefined =>
  position === 1 && tookPlace(result) && workflow && isAdhoc(workflow) ? workflow : undefined;

async function isIntact(db: Db, named: WorkflowRef | Publication): Promise<boolean> {
  const table = await findWorkflow(db, named.name, named.version);
  return table !== undefined && ('hash' in named ? isPublished(table, named) : isAsNamed(table));
}

/** Replays every chain, checks that what its entries name is still there, and gives the number of entries. */
export async function checkChains(db: Db, keys: Keys, problems: Findings): Promise<number> {
  const report = ({ seq, chain, position }: Omit<Mention, 'body'>, message: string) =>
    problems.add({ seq, chain, position, message });
  let current: { chain: string; replay: Replay } | undefined;
  let entries = 0;
  for await (const links of scanLinks(db)) {
    const mentions: Mention[] = [];
    for await (const link of inTimeSlices(links)) {
      if (current?.chain !== link.chain) {
        current?.replay.finish();
        current = { chain: link.chain, replay: new Replay(keys, report) };
      }
      if (link.lacksItem) report(link, 'The item that it created is gone.');
      const details = current.replay.take(link);
      if (!details) continue;
      mentions.push(...mentionsIn(link, details));
      const table = publicationIn(link, details) ?? adhocTableIn(link, details);
      if (table && !(await isIntact(db, table)))
        report(link, `Its table ${workflowKey(table)} was changed or removed.`);
    }
    for (const mention of await unmetMentions(db, mentions)) report(mention, `Its body ${mention.body} is gone.`);
    entries += links.length;
  }
  current?.replay.finish();

  const position = await unmetSiteEnd(db);
  const message = 'The chain should end with this entry, and does not.';
  if (position !== undefined) problems.add({ chain: ADMINISTRATION_CHAIN, position, message });
  return entries;
}
