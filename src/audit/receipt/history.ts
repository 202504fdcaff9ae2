import type { Details } from '../../model/audit.ts';
import { workflowKey, type WorkflowRef } from '../../model/table.ts';
import type { StoredLink } from '../../store/audit.ts';
import { bodiesOf, contentHash, NO_CONTENT, type NamedContent } from '../content.ts';
import type { RecordedChoices } from '../progress.ts';
import { Replay, tookPlace, type Keys } from '../replay.ts';
import { InvalidReceipt } from './format.ts';

/** An answer to a request, or a move from one state to another. */
interface Decided {
  link: StoredLink;
  details: Details;
  /** What the item said then: for an answer, what the person was asked about, before any script ran. */
  content: NamedContent;
}

/** What one item's chain tells. */
export interface History {
  decisions: Decided[];
  choices: RecordedChoices;
  current: NamedContent;
  /** The decided contents and the current one, by hash. */
  contents: Record<string, NamedContent>;
  workflows: WorkflowRef[];
  /** The hashes of the messages that reached the item. */
  mail: Set<string>;
  /** Those, and the hashes of all that the contents name. */
  bodies: string[];
}

export function historyOf(links: StoredLink[], keys: Keys): History {
  const replay = new Replay(keys, ({ position }, fault) => {
    throw new InvalidReceipt(`Entry ${position} of the item's trail does not hold. ${fault}`);
  });
  const [decisions, workflows, mail] = [[] as Decided[], new Map<string, WorkflowRef>(), new Set<string>()];
  let current = NO_CONTENT;
  for (const link of links) {
    const before = current;
    const details = replay.take(link);
    if (!details || !replay.content) throw new InvalidReceipt(`Entry ${link.position} has lost its details.`);
    current = replay.content;
    if (details.workflow) workflows.set(workflowKey(details.workflow), details.workflow);
    if (details.mail) mail.add(details.mail.rawHash);
    if (!tookPlace(link.result) || !(details.answer || link.from !== link.to)) continue;
    decisions.push({ link, details, content: details.answer ? before : current });
  }
  const distinct = [...new Set([...decisions.map(({ content }) => content), current])];
  const contents = Object.fromEntries(distinct.map((content) => [contentHash(content), content]));
  const bodies = [...new Set([...distinct.flatMap(bodiesOf), ...mail])];
  return { decisions, choices: replay.choices, current, contents, workflows: [...workflows.values()], mail, bodies };
}
