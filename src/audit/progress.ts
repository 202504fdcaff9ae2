// An item's progress is all that it holds besides its content: its request with seats, policy and answers, who is
// barred, its table, its timers. Entries record hashes of it, so that a change made by no event shows.
import type { Details } from '../model/audit.ts';
import type { ItemSummary } from '../model/item.ts';
import { sameJson } from '../model/json.ts';
import type { Answer } from '../model/request.ts';
import { sha256 } from '../runtime/crypto.ts';
import { contentHash } from './content.ts';

/** What is left out is named, so that whatever items gain in future is covered. The database keeps the order of keys. */
export function progressHash(item: ItemSummary & { text?: string }): string {
  const none = undefined;
  return sha256(
    JSON.stringify({
      ...item,
      subject: none,
      text: none,
      textHash: none,
      htmlHash: none,
      fields: none,
      attachments: none,
    }),
  );
}

export const choicesIn = (answers: Answer[]): string[] => answers.map(({ choice }) => choice);

/** The choices that a chain records, for each request by its id, in the order in which they were made. */
export class RecordedChoices {
  readonly #byRequest = new Map<string, string[]>();

  add({ answer }: Details): void {
    if (answer) this.#byRequest.getOrInsert(answer.request, []).push(answer.choice);
  }

  are(request: string, choices: string[]): boolean {
    return sameJson(this.#byRequest.get(request) ?? [], choices);
  }
}

/** Compares a stored item with the details of its last entry. Either may have been made into anything at all. */
export function faultInItem(item: ItemSummary, last: Details, recorded: RecordedChoices): string | undefined {
  try {
    if (contentHash(item) !== last.contentHash) return "The item's content is not what this entry, its last, records.";
    const { request } = item;
    // Entries of version 0.1 have no hash of the progress, but they do have the answers.
    const holds = last.progress
      ? progressHash(item) === last.progress.after
      : !request || recorded.are(request.id, choicesIn(request.answers));
    return holds ? undefined : "The item's request, people or timers are not what this entry, its last, records.";
  } catch {
    return 'The item is not as Buckslip writes it.';
  }
}
