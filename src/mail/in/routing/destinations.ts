import { normalAddress } from '../../../model/address.ts';
import type { Arrival } from '../../../model/message.ts';
import { Refusal } from '../../../model/problem.ts';
import { ROUTING, SITE_ROUTING, type Routing } from '../../../model/mail-rules.ts';
import { folderAt } from '../../addresses.ts';
import type { MailParts } from '../../parts.ts';
import { Heading } from './heading.ts';
import { placePolled, placeRecipients } from './placement.ts';
import { Rules } from './rules.ts';

/** The folders that a message goes to, each with the outgoing mail whose tokens its envelope recipients bear. */
export type Destinations = Map<string, string[]>;

const NO_ROUTING: Routing = {};

/** A memo of a pure function: an entry lives as long as the registry holds its document. */
const compiled = new WeakMap<Routing, Rules>();

export const routingOf = ({ registry }: MailParts): Routing =>
  registry.configured(ROUTING).get(SITE_ROUTING) ?? NO_ROUTING;

function rulesOf(parts: MailParts): Rules {
  const routing = routingOf(parts);
  const rules = compiled.get(routing) ?? new Rules(routing);
  compiled.set(routing, rules);
  return rules;
}

/** Whether mail for this envelope recipient is taken. */
export async function takesMailFor(parts: MailParts, recipient: string): Promise<boolean> {
  const address = normalAddress(recipient);
  return Boolean(await folderAt(parts.registry, parts.domain, address)) || rulesOf(parts).cover(address, parts.domain);
}

/** Only the head of `raw` is needed, and the start of its body. Mail to folders' own addresses is not read at all. */
export async function destinationsOf(
  parts: MailParts,
  raw: Buffer,
  recipients: string[],
  arrival: Arrival,
): Promise<Destinations> {
  const { registry, domain, tokens } = parts;
  const found: Destinations = new Map();
  const add = (folder: string, address: string) =>
    found.set(folder, [...(found.get(folder) ?? []), ...tokens.idsIn(address)]);
  const others: string[] = [];
  for (const address of recipients.map(normalAddress)) {
    const folder = await folderAt(registry, domain, address);
    if (folder) add(folder.name, address);
    // What SMTP took at RCPT stays taken, even if the rules have changed since.
    else if (arrival.via === 'smtp' || rulesOf(parts).cover(address, domain)) others.push(address);
    else throw new Refusal('not_found', `No folder takes mail for ${tokens.mask(address)}.`);
  }
  if (others.length === 0) return found;

  const candidate = {
    heading: new Heading(raw),
    envelopeFrom: arrival.via === 'smtp' ? arrival.envelopeFrom : undefined,
  };
  for (const [address, { folders }] of await placeRecipients(parts, rulesOf(parts), candidate, others)) {
    for (const folder of folders) add(folder, address);
  }
  return found;
}

/** For mail from a source, which is tied to a folder or else to the rules. There may be none. */
export async function destinationsOfPolled(parts: MailParts, raw: Buffer, source: string, folder: string | null) {
  const heading = new Heading(raw);
  const { folders } = await placePolled(parts, rulesOf(parts), { heading, source }, folder);
  const ticketIds = parts.tokens.idsIn(heading.deliveredTo().join(' '));
  return new Map(folders.map((name) => [name, ticketIds])) satisfies Destinations;
}
