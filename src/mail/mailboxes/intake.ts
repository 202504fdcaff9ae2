import { setTimeout as sleep } from 'node:timers/promises';
import type { NewIncident } from '../../model/incident.ts';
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
import { addArrival, type ArrivingMail } from '../in/accept.ts';
import { Heading } from '../in/routing-rules.ts';
import { destinationsOfPolled } from '../in/routing.ts';
import { fingerprint } from '../mime/fingerprint.ts';
import type { MailParts } from '../parts.ts';
import { isRefusedCommand, isThrottled, PAGE, type Listed, type Mailbox } from './imap.ts';

/** A source has at most one open incident for each of these, however many messages it is about. */
export type Fault = LeftoverReason | 'down';

export const FAULTS: readonly Fault[] = [...LEFTOVER_REASONS, 'down'];

const causeOf = (name: string, fault: Fault) => `source ${name} ${fault}`;

export const troubleOf = (name: string, folder: string | null, fault: Fault, what: string): NewIncident => ({
  kind: 'source',
  cause: causeOf(name, fault),
  itemId: null,
  folder,
  detail: `The source "${name}" ${what}.`,
  remedy: { source: name },
});

export const closeTroubles = (db: Db, name: string, faults: readonly Fault[], status: 'retried' | 'dismissed') =>
  closeIncidents(
    db,
    faults.map((fault) => causeOf(name, fault)),
    status,
  );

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

  /** Those that can be had. */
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

  forgive(): void {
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

const BATCH_MESSAGES = 100;
const BATCH_BYTES = 2 * 2 ** 20;
/** A backlog waits at its source while this much mail waits here, so that live mail is not queued behind it. */
const LONG_INBOX = 1000;
const YIELD_MS = 200;

/** What one poll works with. */
export interface Poll {
  parts: MailParts;
  source: Source;
  mailbox: Mailbox;
  downloads: Downloads;
  position: MailboxLease;
  memory: WeightedSemaphore;
  signal: AbortSignal;
}

type Untaken = Listed & { reason: Exclude<LeftoverReason, 'untidied'> };

const uidsOf = (messages: { uid: number }[]) => messages.map(({ uid }) => uid);
const bytesOf = (messages: Listed[]) => messages.reduce((sum, { size }) => sum + size, 0);

function batchesOf(messages: Listed[]): Listed[][] {
  const batches: Listed[][] = [];
  for (const message of messages) {
    const last = batches.at(-1);
    if (last && last.length < BATCH_MESSAGES && bytesOf(last) + message.size <= BATCH_BYTES) last.push(message);
    else batches.push([message]);
  }
  return batches;
}

function describe({ uid, receivedAt, reason }: Untaken, { parts, source }: Poll): string {
  const why = {
    tooLarge: `it is larger than the limit of ${parts.limits.messageBytes} bytes`,
    unrouted: 'no routing rule takes it, and there is no catch-all',
    unreadable: 'the server would not hand it over',
  };
  const received = receivedAt ? `, received ${receivedAt.toISOString()}` : '';
  return `left a message in ${source.mailbox} (UID ${uid}${received}): ${why[reason]}`;
}

/** A mailbox that serves several addresses gets a copy for each, and the copies may belong in different folders. */
const deliveryPrint = (raw: Buffer): string =>
  sha256(JSON.stringify([fingerprint(raw), new Heading(raw).deliveredTo().sort()]));

async function save({ parts, position }: Poll, progress: Partial<SourceProgress>): Promise<void> {
  const isSaved = await saveProgress(parts.db, position, { fingerprints: [], left: [], done: [], ...progress });
  if (!isSaved) throw new Error('another node has taken over');
}

/** Downloads messages, and sorts them into what is to be stored, what is here already, and what cannot be taken. */
async function sort({ parts, source, mailbox, downloads, position: { name } }: Poll, wanted: Listed[]) {
  const { messageBytes } = parts.limits;
  const raws = await downloads.get(mailbox, uidsOf(wanted.filter(({ size }) => size <= messageBytes)));
  const prints = new Map(Array.from(raws, ([uid, raw]) => [uid, deliveryPrint(raw)]));
  const known = await knownFingerprints(parts.db, name, [...prints.values()]);
  const [fresh, stored, untaken] = [new Map<string, ArrivingMail>(), [] as number[], [] as Untaken[]];
  for (const message of wanted) {
    const [raw, print] = [raws.get(message.uid), prints.get(message.uid)];
    if ((raw?.length ?? message.size) > messageBytes) untaken.push({ ...message, reason: 'tooLarge' });
    else if (!raw || !print) {
      // It may just have been deleted by someone else.
      if ((await mailbox.list(String(message.uid))).length) untaken.push({ ...message, reason: 'unreadable' });
    } else if (known.has(print) || fresh.has(print)) stored.push(message.uid);
    else {
      const destinations = await destinationsOfPolled(parts, raw, name, source.folder);
      if (destinations.size === 0) untaken.push({ ...message, reason: 'unrouted' });
      else {
        const arrival = { via: 'imap', source: name, trusted: source.trusted } as const;
        fresh.set(print, { raw, recipients: [], arrival, destinations });
        stored.push(message.uid);
      }
    }
  }
  return { fresh, stored, untaken };
}

/**
 * First the mail commits, then the note of it. After a crash between the two it is fetched again, and the inbox drops
 * the repeat. It gives the UIDs that may now be tidied away. Without `isNews`, these are known to be unreadable.
 */
async function store(poll: Poll, batch: Listed[], isNews: boolean): Promise<number[]> {
  const { parts, source, position } = poll;
  const since = new Date(source.since ?? NaN);
  const wanted = batch.filter(({ receivedAt }) => !(receivedAt && receivedAt < since));
  const { fresh, stored, untaken } = await sort(poll, wanted);
  const reported = untaken.filter(({ reason }) => isNews || reason !== 'unreadable');
  if (fresh.size || reported.length) {
    await parts.sinks.write(
      (writes) => {
        for (const mail of fresh.values()) addArrival(writes, mail, parts.clock());
        for (const message of reported) {
          addIncident(
            writes,
            troubleOf(position.name, source.folder, message.reason, describe(message, poll)),
            parts.clock(),
          );
        }
      },
      bytesOf(wanted.filter(({ uid }) => stored.includes(uid))),
    );
  }
  const untidied = source.after === 'keep' ? [] : stored;
  const left: Leftover[] = [...untaken, ...untidied.map((uid) => ({ uid, reason: 'untidied' as const }))];
  const done = uidsOf(batch).filter((uid) => !left.some((one) => one.uid === uid));
  await save(poll, { fingerprints: [...fresh.keys()], left, done });
  return untidied;
}

async function tidy(poll: Poll, uids: number[]): Promise<void> {
  const { parts, source, mailbox, position } = poll;
  if (uids.length === 0) return;
  const refusal = await mailbox.tidy(uids);
  if (refusal === undefined) return save(poll, { done: uids });
  const verb = source.after === 'markRead' ? 'mark' : source.after;
  const trouble = troubleOf(
    position.name,
    source.folder,
    'untidied',
    `stores its mail, but cannot ${verb} it: ${refusal}`,
  );
  await parts.sinks.write((writes) => addIncident(writes, trouble, parts.clock()));
}

async function take(poll: Poll, messages: Listed[], isNews: boolean): Promise<void> {
  const { parts, memory, signal } = poll;
  for (const batch of batchesOf(messages)) {
    const isBacklog = messages.length > BATCH_MESSAGES;
    while (isBacklog && (await isInboxLongerThan(parts.db, LONG_INBOX, new Date(parts.clock())))) {
      await sleep(YIELD_MS, undefined, { signal });
    }
    const bytes = bytesOf(batch.filter(({ size }) => size <= parts.limits.messageBytes));
    await tidy(poll, await memory.run(bytes, () => store(poll, batch, isNews)));
  }
}

/** Takes what has come since the last poll. It goes by UID, so flags make no difference. */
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

/** Forgets leftovers that have gone, and tries others again: `all`, or just those whose fault may pass by itself. */
export async function reviewLeftovers(poll: Poll, all: boolean): Promise<void> {
  const { parts, mailbox, position } = poll;
  let page: Leftover[] = [];
  while ((page = await leftoversAfter(parts.db, position.name, page.at(-1)?.uid ?? 0, PAGE)).length) {
    const reasons = new Map(page.map(({ uid, reason }) => [uid, reason]));
    const present = await mailbox.list(uidsOf(page).join());
    const having = (...wanted: LeftoverReason[]) =>
      present.filter(({ uid }) => wanted.some((one) => one === reasons.get(uid)));
    const remaining = new Set(uidsOf(present));
    await save(poll, { done: uidsOf(page).filter((uid) => !remaining.has(uid)) });
    await tidy(poll, uidsOf(having('untidied')));
    await take(poll, all ? having('unreadable', 'tooLarge', 'unrouted') : having('unreadable'), all);
  }
}
