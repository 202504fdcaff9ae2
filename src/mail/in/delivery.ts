import { normalAddress } from '../../model/address.ts';
import type { Delivery } from '../../model/message.ts';
import type { StoredMail } from '../../store/inbox/inbox.ts';
import { folderAt } from '../addresses.ts';
import type { MailParts } from '../parts.ts';

/** The envelope, as the readers of one folder may see it. Another folder's address may have been a blind copy. */
export async function deliveryOf({ registry, domain, tokens }: MailParts, mail: StoredMail): Promise<Delivery> {
  const { arrival, recipients: all = [] } = mail.envelope;
  const recipients: string[] = [];
  for (const address of all) {
    const named = all.length > 1 ? await folderAt(registry, domain, normalAddress(address)) : undefined;
    if (!named || named.name === mail.folder) recipients.push(tokens.mask(address));
  }
  const at = mail.receivedAt.toISOString();
  if (arrival.via === 'import') {
    return { arrival: { via: 'import', by: arrival.by, quiet: arrival.quiet }, recipients, at };
  }
  if (arrival.via !== 'smtp') return { arrival, recipients, at };
  const claimed = { helo: tokens.mask(arrival.helo), envelopeFrom: tokens.mask(arrival.envelopeFrom) };
  return { arrival: { ...arrival, ...claimed }, recipients, at };
}
