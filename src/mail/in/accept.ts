import { normalAddress } from '../../model/address.ts';
import { storableText } from '../../model/json.ts';
import type { Arrival, Delivery } from '../../model/message.ts';
import { newId } from '../../runtime/crypto.ts';
import { Bodies } from '../../store/bodies.ts';
import type { Writes } from '../../store/commit.ts';
import type { StoredMail } from '../../store/inbox/inbox.ts';
import { folderAt } from '../addresses.ts';
import { fingerprint } from '../mime/fingerprint.ts';
import type { MailParts } from '../parts.ts';
import { destinationsOf, type Destinations } from './routing.ts';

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

export interface ArrivingMail {
  raw: Buffer;
  /** Those of the envelope, where there is one. */
  recipients: string[];
  arrival: Arrival;
  destinations: Destinations;
}

/** Adds a message to a commit, once for each of its folders. One that a folder already has is dropped there. */
export function addArrival(
  writes: Writes,
  { raw, recipients, arrival, destinations }: ArrivingMail,
  now: number,
): void {
  const bodies = new Bodies();
  const message = { rawHash: bodies.add(raw), fingerprint: fingerprint(raw), at: new Date(now).toISOString() };
  writes.addBodies(bodies);
  for (const [folder, ticketIds] of destinations) {
    writes.add('arrivals', { ...message, id: newId(), folder, envelope: { arrival, recipients, ticketIds } });
  }
}

/** Makes a message durable for each folder that it is sent to, before anything in it is read. */
export async function acceptMail(parts: MailParts, raw: Buffer, recipients: string[], arrival: Arrival): Promise<void> {
  const destinations = await destinationsOf(parts, raw, recipients, arrival);
  const mail = {
    raw,
    recipients: recipients.map((one) => storableText(parts.tokens.mask(one))),
    arrival,
    destinations,
  };
  await parts.sinks.write((writes) => addArrival(writes, mail, parts.clock()), raw.length);
}
