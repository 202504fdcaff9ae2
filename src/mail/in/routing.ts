import { normalAddress } from '../../model/address.ts';
import { ROUTING, SITE_ROUTING, type Routing } from '../../model/mail-rules.ts';
import type { Arrival } from '../../model/message.ts';
import { Refusal } from '../../model/problem.ts';
import { addressesOf } from '../../model/user.ts';
import type { Registry } from '../../sinks/registry.ts';
import { findThread, foldersCited } from '../../store/inbox/threads.ts';
import { loadOutgoing } from '../../store/outbox/outbox.ts';
import type { Db } from '../../store/sql.ts';
import { folderAt, foldersAt, isAddressOf } from '../addresses.ts';
import { messageIdsIn } from '../mime/fields.ts';
import type { ReplyTokens } from '../tokens.ts';
import { citationsIn, mailCited, MAX_REFERENCES, threadIdsIn, type Citation } from './citations.ts';
import { RoutingHeaders, Rules, type Candidate, type RuleResult } from './routing-rules.ts';

// Finds the folders for a message: by its address, or else by the mail that it answers, a rule or the catch-all.

/** What it takes to find the folder, and then the item, that a message belongs to. */
export interface RoutingDeps {
  db: Db;
  registry: Registry;
  tokens: ReplyTokens;
  domain: string;
}

/** A report has a null sender (RFC 5321 §6.1) or its own type (RFC 6522), or else names itself as a daemon. */
const mayBeReport = ({ heading, envelopeFrom }: Candidate): boolean =>
  envelopeFrom === '' ||
  heading.values('return-path')[0] === '<>' ||
  /^multipart\/report/i.test(heading.values('content-type')[0] ?? '') ||
  /mailer-daemon/i.test(heading.values('from')[0] ?? '');

/** The folders whose mail this message answers or returns. The inbox later finds the item, and the engine judges it. */
async function foldersAnswered({ db, tokens }: RoutingDeps, candidate: Candidate, recipients: string[]) {
  const { heading } = candidate;
  const idsIn = (name: string) => messageIdsIn(heading.values(name).join(' '));
  const isReport = mayBeReport(candidate);
  const returned = isReport ? messageIdsIn(heading.start()) : [];
  const direct = citationsIn(
    [...recipients, ...heading.addresses('to', 'cc'), ...idsIn('in-reply-to'), ...returned],
    tokens,
  );
  const references = idsIn('references').slice(-MAX_REFERENCES).toReversed();
  const earlier = references.flatMap((id) => citationsIn([id], tokens));

  const ids = [...direct, ...earlier].map(({ id }) => id);
  const outgoing = new Map((await loadOutgoing(db, ids)).map((sent) => [sent.id, sent]));
  // An answer to mail that no item sent has nowhere to go, but a bounce of it must still be recorded.
  const ours = (citations: Citation[]) => mailCited(outgoing, citations).filter(({ itemId }) => itemId || isReport);
  const answered = ours(direct).length ? ours(direct) : ours(earlier).slice(0, 1);
  return [...new Set(answered.map(({ folder }) => folder ?? 'postmaster'))];
}

/** The folders with a thread that this follows up. With `oursOnly`, it must cite what the item itself sent. */
async function foldersFollowed({ db, registry }: RoutingDeps, { heading }: Candidate, oursOnly: boolean) {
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
interface Placement {
  folders: string[];
  reason: (typeof REASONS)[number];
  tried: RuleResult[];
}

const placed = (reason: Placement['reason'], folders: string[], tried: RuleResult[] = []): Placement => ({
  folders: [...new Set(folders)],
  reason,
  tried,
});

async function asReply(deps: RoutingDeps, candidate: Candidate, recipients: string[], oursOnly = false) {
  const answered = await foldersAnswered(deps, candidate, recipients);
  const folders = answered.length ? answered : await foldersFollowed(deps, candidate, oursOnly);
  return folders.length ? placed('reply', folders) : undefined;
}

function byRule(tried: RuleResult[]): Placement | undefined {
  const folders = tried.filter(({ failed }) => failed === null).map(({ folder }) => folder);
  return folders.length ? placed('rule', folders, tried) : undefined;
}

const asLastResort = ({ catchAll }: Rules, tried: RuleResult[], unmatched: string[]): Placement =>
  catchAll ? placed('catchAll', [catchAll], tried) : placed('unmatched', unmatched, tried);

/** Places each envelope recipient that is no folder's address. The mail has been accepted, so each gets a folder. */
export async function placeRecipients(deps: RoutingDeps, rules: Rules, candidate: Candidate, recipients: string[]) {
  const reply = await asReply(deps, candidate, recipients);
  const tryRules = rules.tester(candidate);
  const placements = new Map<string, Placement>();
  for (const recipient of recipients) {
    const tried = reply ? [] : await tryRules([recipient]);
    placements.set(recipient, reply ?? byRule(tried) ?? asLastResort(rules, tried, ['postmaster']));
  }
  return placements;
}

/** A reply to another folder's mail reaches the source's own folder only if that is written to as well. */
async function placeFromFolderSource(deps: RoutingDeps, candidate: Candidate, name: string): Promise<Placement> {
  const { registry, domain } = deps;
  const reply = await asReply(deps, candidate, candidate.heading.deliveredTo(), true);
  if (!reply) return placed('source', [name]);
  const [own, ...answered] = await Promise.all([name, ...reply.folders].map((one) => registry.folder(one)));
  const isWrittenTo = candidate.heading.addresses('to', 'cc').some((address) => {
    const isOf = (folder: typeof own) => folder && isAddressOf(folder, domain, address);
    return isOf(own) && !answered.some(isOf);
  });
  return isWrittenTo ? placed('reply', [...reply.folders, name]) : reply;
}

/** Places polled mail, which has no envelope. It may get no folder, and then stays in its mailbox. */
export async function placePolled(deps: RoutingDeps, rules: Rules, candidate: Candidate, folder: string | null) {
  if (folder) return placeFromFolderSource(deps, candidate, folder);
  const { heading } = candidate;
  const reply = await asReply(deps, candidate, heading.deliveredTo());
  if (reply) return reply;
  const recipients = heading.recipients();
  const tried = await rules.tester(candidate)(recipients);
  const addressed = foldersAt(deps.registry, deps.domain, recipients).map(({ name }) => name);
  return byRule(tried) ?? (addressed.length ? placed('address', addressed, tried) : asLastResort(rules, tried, []));
}

/** The folders that a message goes to, each with the outgoing mail whose tokens its envelope recipients bear. */
export type Destinations = Map<string, string[]>;

const NO_ROUTING: Routing = {};

/** The compiled rules, which are kept for as long as the registry holds their document. */
const compiled = new WeakMap<Routing, Rules>();

export const routingOf = ({ registry }: { registry: Registry }): Routing =>
  registry.configured(ROUTING).get(SITE_ROUTING) ?? NO_ROUTING;

const rulesOf = (deps: RoutingDeps): Rules => compiled.getOrInsertComputed(routingOf(deps), (one) => new Rules(one));

/** Whether mail for this envelope recipient is taken. */
export async function takesMailFor(deps: RoutingDeps, recipient: string): Promise<boolean> {
  const address = normalAddress(recipient);
  return Boolean(await folderAt(deps.registry, deps.domain, address)) || rulesOf(deps).cover(address, deps.domain);
}

/** Only the head of `raw` is needed, and the start of its body. Mail to folders' own addresses is not read at all. */
export async function destinationsOf(
  deps: RoutingDeps,
  raw: Buffer,
  recipients: string[],
  arrival: Arrival,
): Promise<Destinations> {
  const { registry, domain, tokens } = deps;
  const found: Destinations = new Map();
  const add = (folder: string, address: string) =>
    found.set(folder, [...(found.get(folder) ?? []), ...tokens.idsIn(address)]);
  const others: string[] = [];
  for (const address of recipients.map(normalAddress)) {
    const folder = await folderAt(registry, domain, address);
    if (folder) add(folder.name, address);
    // What SMTP took at RCPT stays taken, even if the rules have changed since.
    else if (arrival.via === 'smtp' || rulesOf(deps).cover(address, domain)) others.push(address);
    else throw new Refusal('not_found', `No folder takes mail for ${tokens.mask(address)}.`);
  }
  if (others.length === 0) return found;

  const envelopeFrom = arrival.via === 'smtp' ? arrival.envelopeFrom : undefined;
  const candidate = { heading: new RoutingHeaders(raw), envelopeFrom };
  for (const [address, { folders }] of await placeRecipients(deps, rulesOf(deps), candidate, others)) {
    for (const folder of folders) add(folder, address);
  }
  return found;
}

/** The destinations of polled mail: the source's own folder, or else those that the rules give. There may be none. */
export async function destinationsOfPolled(deps: RoutingDeps, raw: Buffer, source: string, folder: string | null) {
  const heading = new RoutingHeaders(raw);
  const { folders } = await placePolled(deps, rulesOf(deps), { heading, source }, folder);
  const ticketIds = deps.tokens.idsIn(heading.deliveredTo().join(' '));
  return new Map(folders.map((name) => [name, ticketIds])) satisfies Destinations;
}
