import { FOOTER } from '../../model/mail-rules.ts';
import type { OwnWords } from '../../model/message.ts';
import { ownWords } from '../../replies/own-words.ts';
import type { Sender } from '../../replies/signature.ts';
import type { Typed } from '../../replies/typed.ts';
import type { Registry } from '../../sinks/registry.ts';
import type { Outcome } from '../../sinks/submission.ts';
import type { Writes } from '../../store/commit.ts';
import { loadSignature } from '../../store/inbox/inbox.ts';
import type { Db } from '../../store/sql.ts';

/** The sender's own words, less the site's footers and what is remembered of the signature under these addresses. */
export async function wordsOf(
  { db, registry }: { db: Db; registry: Registry },
  typed: Typed,
  sender: Sender,
  addresses: string[],
): Promise<OwnWords> {
  const footers = [...registry.configured(FOOTER).values()].map(({ text }) => text);
  const words = ownWords(typed, sender, { footers });
  if (words.belowName.length === 0 || addresses.length === 0) return words;
  return ownWords(typed, sender, { footers, remembered: await loadSignature(db, addresses) });
}

/** Keeps what a reply showed about its sender's signature, in the commit of that reply. */
export function rememberSignature(writes: Writes, { entry }: Outcome): void {
  const learned = entry?.details.reading?.learned;
  if (!learned || !entry.actor || !entry.itemId) return;
  const row = { person: entry.actor, itemId: entry.itemId, at: entry.at };
  for (const line of learned.signature) writes.add('signatureLines', { ...row, line, isCondition: false });
  for (const line of learned.conditions) writes.add('signatureLines', { ...row, line, isCondition: true });
}
