import type { Attachment } from '../../model/item.ts';
import type { Letter, Sheet } from '../../model/letter.ts';
import { Refusal } from '../../model/problem.ts';
import { readBody } from '../../store/items/bodies.ts';
import { noticesOfDigest } from '../../store/outbox/digests.ts';
import type { OutboxMessage } from '../../store/outbox/outbox.ts';
import type { Db } from '../../store/sql.ts';
import { noticeMessageId, threadMessageId } from '../addresses.ts';
import type { MailParts } from '../parts.ts';
import { compose, type Composed } from './compose/compose.ts';
import { digestOf } from './compose/digest.ts';

/** The letter with all that it says. Undefined, if that has been erased. `sheet`: its sheet, if that is at hand. */
export async function contentOf(db: Db, message: OutboxMessage, sheet?: Buffer | null): Promise<Letter | undefined> {
  const { id, letter, extras } = message;
  if (letter.kind === 'request') {
    if (!letter.sheet) return undefined;
    return { ...letter, sheet: JSON.parse((sheet ?? (await readBody(db, letter.sheet))).toString()) as Sheet };
  }
  if (!extras?.isDigest) return letter;
  const notices = await noticesOfDigest(db, id);
  return notices.length > 0 ? { ...letter, ...digestOf(notices) } : undefined;
}

export const attachmentsOf = (letter: Letter): Attachment[] =>
  (letter.kind === 'request' ? letter.sheet : letter).attachments ?? [];

/** Builds a message from what was fixed at commit, so that every attempt sends the same one. `at`: when this one began. */
export async function composeStored(
  { db, tokens, domain }: MailParts,
  message: OutboxMessage & { at?: string },
  content?: Letter,
): Promise<Composed> {
  const { id, itemId, folder, sender, attempts, at, createdAt } = message;
  const letter = content ?? (await contentOf(db, message));
  if (!letter) throw new Refusal('not_found', 'The message has been erased.');
  const isRequest = letter.kind === 'request';
  return compose({
    letter,
    from: sender,
    // Mail that was delayed would otherwise be sorted in among the old.
    date: new Date(attempts[0]?.at ?? at ?? createdAt),
    messageId: isRequest ? tokens.messageId(id, domain) : noticeMessageId(id, domain),
    replyTo: isRequest && folder ? tokens.replyAddress(id, folder, domain) : undefined,
    references: itemId ? [threadMessageId(itemId, domain)] : [],
    readBody: (hash) => readBody(db, hash),
  });
}
