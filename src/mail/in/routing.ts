import { normalAddress } from '../../model/address.ts';
import { ROUTING, SITE_ROUTING, type Routing } from '../../model/mail-rules.ts';
import type { Arrival } from '../../model/message.ts';
import { Refusal } from '../../model/problem.ts';
import { addressesOf } from '../../model/user.ts';
import { findThread, foldersCited } from '../../store/inbox/threads.ts';
import { loadOutgoing } from '../../store/outbox/outbox.ts';
import { folderAt, foldersAt, idsOfKind, isAddressOf } from '../addresses.ts';
import { messageIdsIn } from '../mime/fields.ts';
import type { MailParts } from '../parts.ts';
import { citing, mailCited, MAX_REFERENCES, threadIdsIn, type Citation } from './citations.ts';
import { Heading, Rules, type Candidate, type Trial } from './routing-rules.ts';

/** RFC 6522, RFC 5321 §6.1, and what servers that follow neither call themselves. */
const mayBeReport = ({ heading, envelopeFrom }: Candidate): boolean =>
  envelopeFrom === '' ||
  heading.values('return-path')[0] === '<>' ||
  /^multipart\/report/i.test(heading.values('content-type')[0] ?? '') ||
  /mailer-daemon/i.test(heading.values('from')[0] ?? '');

/** The folders whose mail this answers or returns. Which item it is, and whether it counts, is judged there. */
export async function foldersAnswered({ db, tokens }: MailParts, candidate: Candidate, recipients: string[]) {
  const { heading } = candidate;
  const idsIn = (name: string) => messageIdsIn(heading.values(name).join(' '));
  const cite = (texts: string[]): Citation[] => [
    ...citing(tokens.idsIn(texts.join(' ')), true),
    ...citing(idsOfKind('notice', texts), false),
  ];
  const isReport = mayBeReport(candidate);
  const returned = isReport ? messageIdsIn(heading.start()) : [];
  const direct = cite([...recipients, ...heading.addresses('to', 'cc'), ...idsIn('in-reply-to'), ...returned]);
  const earlier = idsIn('references')
    .slice(-MAX_REFERENCES)
    .toReversed()
    .flatMap((id) => cite([id]));

  const sent = await loadOutgoing(
    db,
    [...direct, ...earlier].map(({ id }) => id),
  );
  const outgoing = new Map(sent.map((one) => [one.id, one]));
  // Mail that no item sent has no place for an answer, but must still learn that it bounced.
  const ours = (citations: Citation[]) => mailCited(outgoing, citations).filter(({ itemId }) => itemId || isReport);
  const answered = ours(direct).length ? ours(direct) : ours(earlier).slice(0, 1);
  return [...new Set(answered.map(({ folder }) => folder ?? 'postmaster'))];
}

/** The folders with a thread that this follows up. With `oursOnly`, it must cite what the item itself sent. */
export async function foldersFollowed({ db, registry }: MailParts, { heading }: Candidate, oursOnly: boolean) {
  const all = messageIdsIn([...heading.values('references'), ...heading.values('in-reply-to')].join(' '));
  const [from] = heading.addresses('from');
  if (all.length === 0 || !from) return [];
  const cited = { ...threadIdsIn(all), ...(oursOnly && { messageIds: [] }) };
  if (oursOnly && cited.itemIds.length === 0) return [];

  // An item that has moved is found from each folder that it has been in, and must get the message once.
  const folderByItem = new Map<string, string>();
  for (const folder of await foldersCited(db, cited)) {
    const user = await registry.user(from);
    const itemId = await findThread(db, folder, cited, user ? addressesOf(user) : [from]);
    if (itemId) folderByItem.set(itemId, folder);
  }
  return [...folderByItem.values()];
}

export const REASONS = ['address', 'reply', 'source', 'rule', 'catchAll', 'unmatched'] as const;

/** Where a message goes and why, with the rules that were tried on the way. */
export interface Placement {
  folders: string[];
  reason: (typeof REASONS)[number];
  tried: Trial[];
}

const placed = (reason: Placement['reason'], folders: string[], tried: Trial[] = []): Placement => ({
  folders: [...new Set(folders)],
  reason,
  tried,
});

async function asReply(parts: MailParts, candidate: Candidate, recipients: string[], oursOnly = false) {
  const answered = await foldersAnswered(parts, candidate, recipients);
  const folders = answered.length ? answered : await foldersFollowed(parts, candidate, oursOnly);
  return folders.length ? placed('reply', folders) : undefined;
}

function byRule(tried: Trial[]): Placement | undefined {
  const folders = tried.filter(({ failed }) => failed === null).map(({ folder }) => folder);
  return folders.length ? placed('rule', folders, tried) : undefined;
}

const asLastResort = ({ catchAll }: Rules, tried: Trial[], unmatched: string[]): Placement =>
  catchAll ? placed('catchAll', [catchAll], tried) : placed('unmatched', unmatched, tried);

/** For each envelope recipient that is no folder's address. Having been taken, it always gets a folder. */
export async function placeRecipients(parts: MailParts, rules: Rules, candidate: Candidate, recipients: string[]) {
  const reply = await asReply(parts, candidate, recipients);
  const tryRules = rules.trying(candidate);
  const placements = new Map<string, Placement>();
  for (const recipient of recipients) {
    const tried = reply ? [] : await tryRules([recipient]);
    placements.set(recipient, reply ?? byRule(tried) ?? asLastResort(rules, tried, ['postmaster']));
  }
  return placements;
}

/** A reply to another folder's mail stays out of the source's own folder, unless that is written to as well. */
async function placeTied(parts: MailParts, candidate: Candidate, name: string): Promise<Placement> {
  const { registry, domain } = parts;
  const reply = await asReply(parts, candidate, candidate.heading.deliveredTo(), true);
  if (!reply) return placed('source', [name]);
  const [own, ...answered] = await Promise.all([name, ...reply.folders].map((one) => registry.folder(one)));
  const isWrittenTo = candidate.heading.addresses('to', 'cc').some((address) => {
    const isOf = (folder: typeof own) => folder && isAddressOf(folder, domain, address);
    return isOf(own) && !answered.some(isOf);
  });
  return isWrittenTo ? placed('reply', [...reply.folders, name]) : reply;
}

/** For mail from a source, which has no envelope. It may get no folder, and then stays where it is. */
export async function placePolled(parts: MailParts, rules: Rules, candidate: Candidate, folder: string | null) {
  if (folder) return placeTied(parts, candidate, folder);
  const { heading } = candidate;
  const reply = await asReply(parts, candidate, heading.deliveredTo());
  if (reply) return reply;
  const recipients = heading.recipients();
  const tried = await rules.trying(candidate)(recipients);
  const addressed = foldersAt(parts.registry, parts.domain, recipients).map(({ name }) => name);
  return byRule(tried) ?? (addressed.length ? placed('address', addressed, tried) : asLastResort(rules, tried, []));
}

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
