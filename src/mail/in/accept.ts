import { normalAddress } from '../../model/address.ts';
import type { Arrival } from '../../model/message.ts';
import { Refusal } from '../../model/problem.ts';
import { newId } from '../../runtime/id.ts';
import { Bodies } from '../../store/bodies.ts';
import { folderAt } from '../addresses.ts';
import type { MailParts } from '../parts.ts';
import { fingerprint } from './mime/fingerprint.ts';

/** Makes a message durable for each folder that it is sent to, before anything in it is read. */
export async function acceptMail(parts: MailParts, raw: Buffer, recipients: string[], arrival: Arrival): Promise<void> {
  const { registry, domain, tokens, sinks, clock } = parts;
  const ticketIdsByFolder = new Map<string, string[]>();
  for (const recipient of recipients) {
    const folder = await folderAt(registry, domain, normalAddress(recipient));
    if (!folder) throw new Refusal('not_found', `No folder takes mail for ${tokens.mask(recipient)}.`);
    ticketIdsByFolder.set(folder.name, [...(ticketIdsByFolder.get(folder.name) ?? []), ...tokens.idsIn(recipient)]);
  }

  const bodies = new Bodies();
  const message = { rawHash: bodies.add(raw), fingerprint: fingerprint(raw), at: new Date(clock()).toISOString() };
  await sinks.write((writes) => {
    writes.addBodies(bodies);
    for (const [folder, ticketIds] of ticketIdsByFolder) {
      writes.add('arrivals', { ...message, id: newId(), folder, envelope: { arrival, ticketIds } });
    }
  }, raw.length);
}
