import type { Letter, Sheet } from '../../model/letter.ts';
import { readBody } from '../../store/bodies.ts';
import type { OutboxMessage } from '../../store/outbox.ts';
import { noticeMessageId, threadMessageId } from '../addresses.ts';
import type { MailParts } from '../parts.ts';
import { compose, type Composed } from './compose/compose.ts';

/** Builds a message from what was fixed at commit, so that every attempt sends the same one. */
export async function composeStored({ db, tokens, domain }: MailParts, message: OutboxMessage): Promise<Composed> {
  const { id, itemId, folder, sender, letter: stored, createdAt, attempts } = message;
  const read = (hash: string) => readBody(db, hash);
  const isRequest = stored.kind === 'request';
  const letter: Letter = isRequest
    ? { ...stored, sheet: JSON.parse((await read(stored.sheet)).toString()) as Sheet }
    : stored;
  return compose({
    letter,
    from: sender,
    // Mail that was delayed would otherwise be sorted in among the old.
    date: new Date(attempts[0]?.at ?? createdAt),
    messageId: isRequest ? tokens.messageId(id, domain) : noticeMessageId(id, domain),
    replyTo: isRequest && folder ? tokens.replyAddress(id, folder, domain) : undefined,
    references: itemId ? [threadMessageId(itemId, domain)] : [],
    readBody: read,
  });
}
