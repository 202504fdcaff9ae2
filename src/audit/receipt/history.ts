import type { Details } from '../../model/audit.ts';
import { sizeOf } from '../../model/json.ts';
import { workflowKey, type WorkflowRef } from '../../model/table.ts';
import { inTimeSlices } from '../../runtime/clock.ts';
import type { StoredLink } from '../../store/audit/entries.ts';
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

/** `count` is told the size of each content that is kept, and may throw. */
export async function historyOf(links: StoredLink[], keys: Keys, count?: (bytes: number) => void): Promise<History> {
  const replay = new Replay(keys, ({ position }, fault) => {
    throw new InvalidReceipt(`Entry ${position} of the item's trail does not hold. ${fault}`);
  });
  const [decisions, workflows, mail] = [[] as Decided[], new Map<string, WorkflowRef>(), new Set<string>()];
  const hashes = new Map<NamedContent, string>();
  function keep(content: NamedContent): NamedContent {
    if (hashes.has(content)) return content;
    count?.(sizeOf(content));
    hashes.set(content, contentHash(content));
    return content;
  }
  let current = NO_CONTENT;
  for await (const link of inTimeSlices(links)) {
    const before = current;
    const details = replay.take(link);
    if (!details || !replay.content) throw new InvalidReceipt(`Entry ${link.position} has lost its details.`);
    current = replay.content;
    if (details.workflow) workflows.set(workflowKey(details.workflow), details.workflow);
    if (details.mail) mail.add(details.mail.rawHash);
    if (!tookPlace(link.result) || !(details.answer || link.from !== link.to)) continue;
    decisions.push({ link, details, content: keep(details.answer ? before : current) });
  }
  keep(current);
  const contents = Object.fromEntries(Array.from(hashes, ([content, hash]) => [hash, content]));
  const bodies = [...new Set([...hashes.keys().flatMap(bodiesOf), ...mail])];
  return { decisions, choices: replay.choices, current, contents, workflows: [...workflows.values()], mail, bodies };
}
