import { normalAddress } from '../../../model/address.ts';
import type { Arrival } from '../../../model/message.ts';
import { Refusal } from '../../../model/problem.ts';
import { folderAt } from '../../addresses.ts';
import type { MailParts } from '../../parts.ts';

/** The folders that a message goes to, each with the outgoing mail whose tokens its envelope recipients bear. */
export type Destinations = Map<string, string[]>;

/** Whether mail for this envelope recipient is taken. */
export async function takesMailFor({ registry, domain }: MailParts, recipient: string): Promise<boolean> {
  return Boolean(await folderAt(registry, domain, normalAddress(recipient)));
}

export async function destinationsOf(
  { registry, domain, tokens }: MailParts,
  _raw: Buffer,
  recipients: string[],
  _arrival: Arrival,
): Promise<Destinations> {
  const found: Destinations = new Map();
  for (const recipient of recipients) {
    const folder = await folderAt(registry, domain, normalAddress(recipient));
    if (!folder) throw new Refusal('not_found', `No folder takes mail for ${tokens.mask(recipient)}.`);
    found.set(folder.name, [...(found.get(folder.name) ?? []), ...tokens.idsIn(recipient)]);
  }
  return found;
}
