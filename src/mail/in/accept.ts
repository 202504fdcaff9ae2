import { normalAddress } from '../../model/address.ts';
import { storableText } from '../../model/json.ts';
import type { Arrival, Delivery } from '../../model/message.ts';
import type { Clock } from '../../runtime/clock.ts';
import { newId } from '../../runtime/crypto.ts';
import type { Sinks } from '../../sinks/sinks.ts';
import { Bodies } from '../../store/bodies.ts';
import type { Writes } from '../../store/commit.ts';
import type { StoredMail } from '../../store/inbox/inbox.ts';
import { folderAt } from '../addresses.ts';
import { fingerprint } from '../mime/fingerprint.ts';
import { destinationsOf, type Destinations, type RoutingDeps } from './routing.ts';

/**
 * The envelope as the readers of one folder may see it. Other folders' addresses are left out, since they may have been
 * blind copies.
 */
export async function deliveryOf(
  { registry, domain, tokens }: Omit<RoutingDeps, 'db'>,
  mail: StoredMail,
): Promise<Delivery> {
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

export interface AcceptDeps extends RoutingDeps {
  sinks: Sinks;
  clock: Clock;
}

export interface ArrivingMail {
  raw: Buffer;
  /** The envelope recipients, if the message came with an envelope. */
  recipients: string[];
  arrival: Arrival;
  destinations: Destinations;
  isOld?: boolean;
}

/** Adds a message to a commit, once for each of its folders. The store drops it for a folder that already has it. */
export function addArrival(writes: Writes, mail: ArrivingMail, now: number): void {
  const { raw, recipients, arrival, destinations, isOld } = mail;
  const bodies = new Bodies();
  const message = { rawHash: bodies.add(raw), fingerprint: fingerprint(raw), at: new Date(now).toISOString() };
  writes.addBodies(bodies);
  for (const [folder, ticketIds] of destinations) {
    writes.add('inboxRows', { ...message, id: newId(), folder, envelope: { arrival, recipients, ticketIds, isOld } });
  }
}

/** Stores a message durably for each folder that it is sent to, before it is parsed. */
export async function acceptMail(deps: AcceptDeps, raw: Buffer, recipients: string[], arrival: Arrival): Promise<void> {
  const destinations = await destinationsOf(deps, raw, recipients, arrival);
  const masked = recipients.map((one) => storableText(deps.tokens.mask(one)));
  const mail = { raw, recipients: masked, arrival, destinations };
  await deps.sinks.write((writes) => addArrival(writes, mail, deps.clock()), raw.length);
}
