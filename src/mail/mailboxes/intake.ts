import { setTimeout as sleep } from 'node:timers/promises';
import type { NewIncident } from '../../model/incident.ts';
import type { Limits } from '../../model/limits.ts';
import { LEFTOVER_REASONS, type LeftoverReason, type Source } from '../../model/source.ts';
import type { WeightedSemaphore } from '../../runtime/concurrency.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { addIncident } from '../../sinks/recorder.ts';
import {
  isInboxLongerThan,
  knownFingerprints,
  leftoversAfter,
  saveProgress,
  type Leftover,
  type MailboxLease,
  type SourceProgress,
} from '../../store/inbox/sources.ts';
import { closeIncidents } from '../../store/incidents.ts';
import type { Db } from '../../store/sql.ts';
import { addArrival, type AcceptDeps, type ArrivingMail } from '../in/accept.ts';
import { RoutingHeaders } from '../in/routing-rules.ts';
import { destinationsOfPolled } from '../in/routing.ts';
import { fingerprint } from '../mime/fingerprint.ts';
import { isRefusedCommand, isThrottled, PAGE, type ListedMessage, type Mailbox } from './imap.ts';

/** A source has at most one open incident for each of these, however many messages it is about. */
type SourceProblem = LeftoverReason | 'down';

export const SOURCE_PROBLEMS: readonly SourceProblem[] = [...LEFTOVER_REASONS, 'down'];

const causeOf = (name: string, problem: SourceProblem) => `source ${name} ${problem}`;

export const incidentOf = (name: string, folder: string | null, problem: SourceProblem, what: string): NewIncident => ({
  kind: 'source',
  cause: causeOf(name, problem),
  itemId: null,
  folder,
  detail: `The source "${name}" ${what}.`,
  remedy: { source: name },
});

export function closeSourceIncidents(
  db: Db,
  name: string,
  problems: readonly SourceProblem[],
  status: 'retried' | 'dismissed',
) {
  const causes = problems.map((problem) => causeOf(name, problem));
  return closeIncidents(db, causes, status);
}

/**
 * Keeps one damaged message from blocking a mailbox. A server refuses the whole command for it, or hangs up, as
 * Dovecot does. So messages that failed together are asked for singly, and one that then ends a connection is skipped.
 * A bad connection looks the same, so a skipped message is tried again once the rest of the mail has been taken.
 */
export class Downloads {
  readonly #suspects = new Set<number>();
  readonly #skipped = new Set<number>();

  /** The one that failed longest ago comes first, so a damaged message cannot keep the others from their turn. */
  get skipped(): number[] {
    return [...this.#skipped];
  }

  /** Downloads those of the messages that the server hands over. */
  async get(mailbox: Mailbox, uids: number[]): Promise<Map<number, Buffer>> {
    const wanted = uids.filter((uid) => !this.#skipped.has(uid));
    if (wanted.length === 0) return new Map();
    if (!wanted.some((uid) => this.#suspects.has(uid))) {
      try {
        return await mailbox.download(wanted);
      } catch (error) {
        if (isThrottled(error)) throw error;
        for (const uid of wanted) this.#suspects.add(uid);
        if (!isRefusedCommand(error)) throw error;
      }
    }
    return this.#singly(mailbox, wanted);
  }

  /** Lets the next `get` ask for a skipped message, by itself. */
  unskip(uid: number): void {
    this.#skipped.delete(uid);
    this.#suspects.add(uid);
  }

  reset(): void {
    this.#suspects.clear();
    this.#skipped.clear();
  }

  async #singly(mailbox: Mailbox, uids: number[]): Promise<Map<number, Buffer>> {
    const found = new Map<number, Buffer>();
    for (const uid of uids) {
      this.#suspects.delete(uid);
      try {
        for (const one of await mailbox.download([uid])) found.set(...one);
      } catch (error) {
        if (isThrottled(error)) throw error;
        if (isRefusedCommand(error)) continue;
        this.#skipped.add(uid);
        throw error;
      }
    }
    return found;
  }
}

/** Longer than any likely outage. What is older is the history of a mailbox that has just been added. */
const OLD_MAIL_MS = 14 * 24 * 3600_000;
const BATCH_MESSAGES = 100;
const BATCH_BYTES = 2 * 2 ** 20;
/** A backlog waits at its source while this much mail waits here, so that live mail is not queued behind it. */
const LONG_INBOX = 1000;
const YIELD_MS = 200;

export interface IntakeDeps extends AcceptDeps {
  limits: Limits;
}

/** What one poll works with. */
export interface Poll {
  deps: IntakeDeps;
  source: Source;
  mailbox: Mailbox;
  downloads: Downloads;
  lease: MailboxLease;
  memory: WeightedSemaphore;
  signal: AbortSignal;
}

type Untaken = ListedMessage & { reason: Exclude<LeftoverReason, 'untidied' | 'deleted'> };

const uidsOf = (messages: { uid: number }[]) => messages.map(({ uid }) => uid);
const bytesOf = (messages: ListedMessage[]) => messages.reduce((sum, { size }) => sum + size, 0);

function batchesOf(messages: ListedMessage[]): ListedMessage[][] {
  const batches: ListedMessage[][] = [];
  for (const message of messages) {
    const last = batches.at(-1);
    if (last && last.length < BATCH_MESSAGES && bytesOf(last) + message.size <= BATCH_BYTES) last.push(message);
    else batches.push([message]);
  }
  return batches;
}

function describe({ uid, receivedAt, reason }: Untaken, { deps, source }: Poll): string {
  const why = {
    tooLarge: `it is larger than the limit of ${deps.limits.messageBytes} bytes`,
    unrouted: 'no routing rule takes it, and there is no catch-all',
    unreadable: 'the server would not hand it over',
  };
  const received = receivedAt ? `, received ${receivedAt.toISOString()}` : '';
  return `left a message in ${source.mailbox} (UID ${uid}${received}): ${why[reason]}`;
}

/** A mailbox that serves several addresses gets a copy for each, and the copies may belong in different folders. */
const deliveryFingerprint = (raw: Buffer): string =>
  sha256(JSON.stringify([fingerprint(raw), new RoutingHeaders(raw).deliveredTo().sort()]));

async function save({ deps, lease }: Poll, progress: Partial<SourceProgress>): Promise<void> {
  const isSaved = await saveProgress(deps.db, lease, { fingerprints: [], left: [], done: [], ...progress });
  if (!isSaved) throw new Error('another node has taken over');
}

/** Downloads messages, and sorts them into what is to be stored, what is here already, and what cannot be taken. */
async function sort({ deps, source, mailbox, downloads, lease: { name } }: Poll, wanted: ListedMessage[]) {
  const { messageBytes } = deps.limits;
  const raws = await downloads.get(mailbox, uidsOf(wanted.filter(({ size }) => size <= messageBytes)));
  const prints = new Map(Array.from(raws, ([uid, raw]) => [uid, deliveryFingerprint(raw)]));
  const known = await knownFingerprints(deps.db, name, [...prints.values()]);
  const [fresh, stored, untaken] = [new Map<string, ArrivingMail>(), [] as number[], [] as Untaken[]];
  for (const message of wanted) {
    const [raw, print] = [raws.get(message.uid), prints.get(message.uid)];
    if ((raw?.length ?? message.size) > messageBytes) untaken.push({ ...message, reason: 'tooLarge' });
    else if (!raw || !print) {
      // It may just have been deleted by someone else.
      if ((await mailbox.list(String(message.uid))).length) untaken.push({ ...message, reason: 'unreadable' });
    } else if (known.has(print) || fresh.has(print)) stored.push(message.uid);
    else {
      const destinations = await destinationsOfPolled(deps, raw, name, source.folder);
      if (destinations.size === 0) untaken.push({ ...message, reason: 'unrouted' });
      else {
        const arrival = { via: 'imap', source: name, trusted: source.trusted } as const;
        const isOld = deps.clock() - Number(message.receivedAt) > OLD_MAIL_MS;
        fresh.set(print, { raw, recipients: [], arrival, destinations, isOld });
        stored.push(message.uid);
      }
    }
  }
  return { fresh, stored, untaken };
}

/**
 * Stores a batch, and gives the UIDs that may now be marked, moved or deleted. The mail commits before the progress
 * does: after a crash between the two it is fetched again, and the inbox drops the repeat.
 */
async function store(poll: Poll, batch: ListedMessage[], reportsUnreadable: boolean): Promise<number[]> {
  const { deps, source, lease } = poll;
  const since = new Date(source.since ?? NaN);
  const recent = batch.filter(({ receivedAt }) => !(receivedAt && receivedAt < since));
  const wanted = recent.filter(({ isDeleted }) => !isDeleted);
  const { fresh, stored, untaken } = await sort(poll, wanted);
  const reported = untaken.filter(({ reason }) => reportsUnreadable || reason !== 'unreadable');
  if (fresh.size || reported.length) {
    const bytes = bytesOf(wanted.filter(({ uid }) => stored.includes(uid)));
    await deps.sinks.write((writes) => {
      for (const mail of fresh.values()) addArrival(writes, mail, deps.clock());
      for (const message of reported) {
        const incident = incidentOf(lease.name, source.folder, message.reason, describe(message, poll));
        addIncident(writes, incident, deps.clock());
      }
    }, bytes);
  }
  const untidied = source.after === 'keep' ? [] : stored;
  // A deleted message is remembered, so that it is taken if someone undeletes it.
  const deleted = recent.filter(({ isDeleted }) => isDeleted).map(({ uid }) => ({ uid, reason: 'deleted' as const }));
  const left: Leftover[] = [...untaken, ...deleted, ...untidied.map((uid) => ({ uid, reason: 'untidied' as const }))];
  const done = uidsOf(batch).filter((uid) => !left.some((one) => one.uid === uid));
  await save(poll, { fingerprints: [...fresh.keys()], left, done });
  return untidied;
}

async function tidy(poll: Poll, uids: number[]): Promise<void> {
  const { deps, source, mailbox, lease } = poll;
  if (uids.length === 0) return;
  const refusal = await mailbox.tidy(uids);
  if (refusal === undefined) return save(poll, { done: uids });
  const verb = source.after === 'markRead' ? 'mark' : source.after;
  const incident = incidentOf(
    lease.name,
    source.folder,
    'untidied',
    `stores its mail, but cannot ${verb} it: ${refusal}`,
  );
  await deps.sinks.write((writes) => addIncident(writes, incident, deps.clock()));
}

async function take(poll: Poll, messages: ListedMessage[], reportsUnreadable: boolean): Promise<void> {
  const { deps, memory, signal } = poll;
  for (const batch of batchesOf(messages)) {
    const isBacklog = messages.length > BATCH_MESSAGES;
    while (isBacklog && (await isInboxLongerThan(deps.db, LONG_INBOX, new Date(deps.clock())))) {
      await sleep(YIELD_MS, undefined, { signal });
    }
    const bytes = bytesOf(batch.filter(({ size }) => size <= deps.limits.messageBytes));
    await tidy(poll, await memory.run(bytes, () => store(poll, batch, reportsUnreadable)));
  }
}

/** Takes what has come since the last poll. It goes by UID, so whether mail has been read makes no difference. */
export async function takeNew(poll: Poll, lastUid: number, highestUid: number): Promise<void> {
  for await (const page of poll.mailbox.pages(lastUid, highestUid)) await take(poll, page, true);
}

/** Tries again the messages at which the server hung up. It stops at the first that fails. */
export async function retrySkipped(poll: Poll): Promise<void> {
  const { mailbox, downloads } = poll;
  for (const uid of downloads.skipped) {
    const listed = await mailbox.list(String(uid));
    downloads.unskip(uid);
    await take(poll, listed, false);
  }
}

/** Forgets leftovers that have left the mailbox, and retries `all` others, or those whose cause may pass. */
export async function reviewLeftovers(poll: Poll, all: boolean): Promise<void> {
  const { deps, mailbox, lease } = poll;
  let page: Leftover[] = [];
  while ((page = await leftoversAfter(deps.db, lease.name, page.at(-1)?.uid ?? 0, PAGE)).length) {
    const reasons = new Map(page.map(({ uid, reason }) => [uid, reason]));
    const present = await mailbox.list(uidsOf(page).join());
    const having = (...wanted: LeftoverReason[]) =>
      present.filter(({ uid }) => wanted.some((one) => one === reasons.get(uid)));
    const remaining = new Set(uidsOf(present));
    await save(poll, { done: uidsOf(page).filter((uid) => !remaining.has(uid)) });
    await tidy(poll, uidsOf(having('untidied')));
    await take(
      poll,
      having('deleted').filter(({ isDeleted }) => !isDeleted),
      true,
    );
    await take(poll, all ? having('unreadable', 'tooLarge', 'unrouted') : having('unreadable'), all);
  }
}
