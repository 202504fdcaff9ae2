import { mailIn, type Event } from '../../model/event.ts';
import { storableText } from '../../model/json.ts';
import { messageOf, Refusal } from '../../model/problem.ts';
import { waitBriefly } from '../../runtime/background-job.ts';
import { release } from '../../runtime/bytes.ts';
import { newId } from '../../runtime/crypto.ts';
import { WorkerKilled } from '../../runtime/killable-worker.ts';
import type { Log } from '../../runtime/log.ts';
import { addIncident } from '../../sinks/recorder.ts';
import type { Outcome } from '../../sinks/submission.ts';
import { withClaimed, type Claimed } from '../../store/claims.ts';
import { AlreadyDone, type Writes } from '../../store/commit.ts';
import { isUnavailable } from '../../store/database/errors.ts';
import { countTry, INBOX, postponeMail, type InboxMail } from '../../store/inbox/inbox.ts';
import { loadOutgoing } from '../../store/outbox/outbox.ts';
import { deliveryOf, type AcceptDeps } from './accept.ts';
import { citationsOf, eventsFor, type MailEvents } from './events.ts';
import type { Parser } from './parser.ts';
import type { ReadContext, ReadMail } from './read.ts';
import { tellOfRefusal } from './refusal.ts';
import { rememberSignature } from './signatures.ts';
import { storedMessage } from './stored-message.ts';

/** Adds a message to the thread of the item that it reached, whether or not it was applied. */
function addToThread(writes: Writes, id: string, event: Event, { item, entry }: Outcome): void {
  const mail = mailIn(event);
  if (!mail || !item || !entry) return;
  const { origin, subject, words, attachments, evidence } = mail;
  const { from, to, cc, date, messageId, flaws } = origin;
  const { at, result } = entry;
  // Mail that was ignored gives nobody a part in the thread.
  const counts = result === 'applied' || result === 'recorded';
  const said = event.type === 'create' ? { text: '', textHash: event.content.textHash } : { text: words.text };
  writes.add('messages', {
    id,
    itemId: item.id,
    messageId,
    participants: counts ? [...(from ? [from] : []), ...mail.others] : [],
    doc: { at, date, from, to, cc, subject, ...said, attachments, verified: evidence.verified, result, flaws },
  });
}

interface InboxDeps extends AcceptDeps {
  log: Log;
}

type Mail = Claimed<InboxMail>;
/** The commits that one round has started. They handle their own errors, so none of them rejects. */
type Commits = Promise<unknown>[];

const MAX_CLAIMED = 100;
const MAX_TRIES = 3;
/** An interrupted message gets more tries, since the process may have ended for some other reason. */
const MAX_INTERRUPTED_TRIES = 5;
const RETRY_MS = 10_000;
const SLOW_THREAD_WAIT_MS = 3000;
/** RFC 5321 §6.3 asks for at least 100. */
const MAX_RECEIVED = 100;
const MAX_HOPS = 20;

/** Batches small messages that are on their first try. Any other goes alone, so that its failure affects no others. */
function batchesOf(mails: Mail[]): Mail[][] {
  const isPlain = (mail: Mail | undefined) => mail?.tries === 1 && mail.raw !== null && !mail.slow;
  const batches: Mail[][] = [];
  for (const mail of mails) {
    const last = batches.at(-1);
    if (last && isPlain(mail) && isPlain(last[0])) last.push(mail);
    else batches.push([mail]);
  }
  return batches;
}

const contextOf = ({ envelope: { arrival, ticketIds } }: Mail): ReadContext => ({
  arrival,
  joinsItem: ticketIds.length > 0 || (arrival.via === 'import' && arrival.restored?.joins !== undefined),
});

const markDone = (writes: Writes, { id, claim }: Mail) => writes.add('inboxUpdates', { id, claim, dueAt: null });

/** A bounce that joins no thread is erased with the mail that it quotes, so erasure must be able to find it. */
function addReturned(writes: Writes, { id }: Mail, { returns }: ReadMail): void {
  for (const citedId of returns) writes.add('returnedMail', { inboxId: id, citedId });
}

/** The outbox applies the report later, since a sender may have claimed the message just now. */
function addBounce(writes: Writes, outboxId: string, { report }: ReadMail, now: number): void {
  writes.add('bounces', { id: newId(), outboxId, failures: report?.failures ?? [], at: new Date(now).toISOString() });
}

/** Turns stored mail into events, in the order in which it came. Each leaves the inbox in the commit of its event. */
export class Inbox {
  readonly #deps: InboxDeps;
  readonly #parser: Parser;
  /** The commits under way, of whichever round, by folder and Message-ID. */
  readonly #committing = new Map<string, Promise<unknown>>();
  #isSlowThreadBusy = false;

  constructor(deps: InboxDeps, parser: Parser) {
    this.#deps = deps;
    this.#parser = parser;
  }

  /** Handles one round, and says whether there was mail. It calls `onSubmitted` once all is queued to commit. */
  work(onSubmitted: () => void): Promise<boolean> {
    return withClaimed(this.#deps, INBOX, MAX_CLAIMED, async (mails) => {
      const commits: Commits = [];
      for (const batch of batchesOf(mails)) {
        const suspect = batch.find(({ tries }) => tries > 1);
        await (suspect ? this.#retry(suspect, commits) : this.#handle(batch, commits));
      }
      onSubmitted();
      await Promise.all(commits);
    });
  }

  /**
   * Tries a message again, by itself, so that a crash counts against it alone. The parser thread is started before the
   * try is counted, so that a crash while it starts does not count.
   */
  async #retry(mail: Mail, commits: Commits): Promise<void> {
    if (mail.tries > MAX_INTERRUPTED_TRIES) return this.#failed(mail, 'it was interrupted each time');
    await this.#parser.read([], []);
    await countTry(this.#deps.db, mail);
    const own: Commits = [];
    await this.#handle([mail], own);
    commits.push(...own);
    await waitBriefly(Promise.all(own));
  }

  async #handle(mails: Mail[], commits: Commits): Promise<void> {
    const [first] = mails;
    if (!first) return;
    if (first.slow) return this.#handleSlowly(first, commits);
    const raws = await Promise.all(mails.map((mail) => this.#load(mail))).catch((error) => this.#failed(first, error));
    if (!raws) return;
    let read: ReadMail[];
    try {
      read = await this.#parser.read(raws, mails.map(contextOf));
    } catch (error) {
      const cause = mails.length === 1 ? first : error instanceof WorkerKilled ? mails[error.step] : undefined;
      if (cause) await this.#handleSlowly(cause, commits);
      const others = cause ? [mails.filter((mail) => mail !== cause)] : mails.map((mail) => [mail]);
      for (const batch of others) await this.#handle(batch, commits);
      return;
    }
    const pairs = mails.map((mail, index): [Mail, ReadMail] => [mail, read[index] as ReadMail]);
    await this.#toEvents(pairs, commits);
    // A large message should be out of memory before the next is read.
    if (first.raw === null) await waitBriefly(Promise.all(commits));
  }

  async #load({ raw, rawHash }: Mail): Promise<Buffer> {
    return raw ?? storedMessage(this.#deps.db, rawHash).load();
  }

  /** A message that is hard to parse goes to the slow thread, or waits for it, so that other mail passes it. */
  async #handleSlowly(mail: Mail, commits: Commits): Promise<void> {
    const { db, clock } = this.#deps;
    if (this.#isSlowThreadBusy) return postponeMail(db, mail, new Date(clock() + SLOW_THREAD_WAIT_MS));
    this.#isSlowThreadBusy = true;
    const handle = async () => {
      const own: Commits = [];
      await this.#toEvents([[mail, await this.#parser.readSlowly(() => this.#load(mail), contextOf(mail))]], own);
      await Promise.all(own);
    };
    commits.push(
      handle()
        .catch((error: unknown) => this.#failed(mail, error))
        .finally(() => (this.#isSlowThreadBusy = false)),
    );
  }

  async #toEvents(mails: [Mail, ReadMail][], commits: Commits): Promise<void> {
    const { db, registry } = this.#deps;
    const ids = mails.flatMap(([stored, read]) => citationsOf(stored, read).map(({ id }) => id));
    const outgoing = new Map((await loadOutgoing(db, ids)).map((sent) => [sent.id, sent]));
    for (const [stored, read] of mails) {
      const keyOf = (messageId: string) => `${stored.folder} ${messageId}`;
      // A follow-up can find its thread only once the mail that it cites has committed.
      for (const cited of [...read.references, ...read.inReplyTo]) await this.#committing.get(keyOf(cited));
      const folder = await registry.folder(stored.folder);
      if (!folder) throw new Error(`the folder ${stored.folder} is missing`);
      const failed = (error: unknown) => this.#failed(stored, error);
      const found = await eventsFor(this.#deps, { stored, read, folder, outgoing }).catch(failed);
      if (!found) continue;
      const flaws = read.flaws.length ? read.flaws : undefined;
      const delivery = await deliveryOf(this.#deps, stored);
      Object.assign(mailIn(found.events[0].event)?.origin ?? {}, { flaws, delivery });
      const key = read.messageId && !this.#committing.has(keyOf(read.messageId)) ? keyOf(read.messageId) : stored.id;
      const commit = this.#submit(stored, read, found)
        .catch(failed)
        .finally(() => {
          this.#committing.delete(key);
          release(read.attachments.map(({ content }) => content));
        });
      this.#committing.set(key, commit);
      commits.push(commit);
    }
  }

  async #submit(mail: Mail, read: ReadMail, found: MailEvents): Promise<void> {
    const { events, bounced } = found;
    const { sinks, clock } = this.#deps;
    const about = `Mail from ${read.from ?? 'an unknown sender'} ("${read.subject}")`;
    const isLooping = read.receivedCount > MAX_RECEIVED || read.hops > MAX_HOPS;
    if (isLooping && mail.envelope.arrival.via !== 'import') {
      return sinks.write((writes) => {
        this.#raiseIncident(writes, mail, `${about} has gone round in a loop.`, null);
        addReturned(writes, mail, read);
      });
    }
    await sinks.submit({
      events,
      keepsBodies: true,
      alongside: (writes, outcomes) => {
        const [outcome] = outcomes as [Outcome];
        const itemId = outcome.item?.id ?? null;
        const chain = itemId ? undefined : events[0].event.itemId;
        if (outcome.problem)
          this.#raiseIncident(writes, mail, `${about} was not taken. ${outcome.problem.detail}`, itemId, chain);
        else markDone(writes, mail);
        tellOfRefusal(this.#deps, writes, mail, found, outcome);
        if (events[0].event.type === 'create') addReturned(writes, mail, read);
        if (bounced) addBounce(writes, bounced.id, read, clock());
        addToThread(writes, mail.id, events[0].event, outcome);
        rememberSignature(writes, outcome);
      },
    });
  }

  /** Takes mail out of the queue as an incident, and keeps its bytes. `chain` has the entry that refused it. */
  #raiseIncident(writes: Writes, mail: Mail, detail: string, itemId: string | null, chain?: string): void {
    const { id, folder } = mail;
    markDone(writes, mail);
    const remedy = { inboxId: id, chain };
    const incident = { kind: 'mail', cause: `mail ${id}`, itemId, folder, detail, remedy } as const;
    addIncident(writes, incident, this.#deps.clock());
  }

  /** If even the failure cannot be recorded, the lease runs out and the mail is claimed again. */
  async #failed(mail: Mail, error: unknown): Promise<void> {
    if (error instanceof AlreadyDone) return;
    const { sinks, clock, log, tokens } = this.#deps;
    const reason = storableText(tokens.mask(messageOf(error).split('\n', 1)[0] ?? '').slice(-300));
    log.warn({ inboxId: mail.id, tries: mail.tries, reason }, 'mail could not be handled');
    const isTransient = isUnavailable(error) || error instanceof Refusal;
    await sinks
      .write((writes) => {
        const dueAt = new Date(clock() + RETRY_MS).toISOString();
        if (isTransient || mail.tries < MAX_TRIES)
          writes.add('inboxUpdates', { id: mail.id, claim: mail.claim, dueAt });
        else this.#raiseIncident(writes, mail, `A message failed ${mail.tries} times: ${reason}.`, null);
      })
      .catch(() => {});
  }
}
