import { newId } from '../../runtime/crypto.ts';
import { readBody } from '../../store/items/bodies.ts';
import type { MailParts } from '../parts.ts';
import { compose } from './compose/compose.ts';
import type { Parcel } from './transports/transport.ts';

/** A short mail that goes to a transport past the outbox. `purpose` begins its Message-ID. */
export async function unqueuedMail(
  { db, clock, domain }: Pick<MailParts, 'db' | 'clock' | 'domain'>,
  purpose: string,
  { from, to, subject, text }: Record<'from' | 'to' | 'subject' | 'text', string>,
): Promise<Parcel> {
  const mail = await compose({
    letter: { kind: 'notice', to: [to], subject, text },
    from,
    messageId: `<${purpose}.${newId()}@${domain}>`,
    date: new Date(clock()),
    references: [],
    readBody: (hash) => readBody(db, hash),
  });
  return { ...mail, urgent: true, unqueued: true };
}
