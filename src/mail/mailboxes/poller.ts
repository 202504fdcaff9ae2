import { withSecretsOpened } from '../../administration/configurations.ts';
import { LEFTOVER_REASONS, withDefaults, type Source, type SourceSettings } from '../../model/source.ts';
import type { WeightedSemaphore } from '../../runtime/concurrency.ts';
import { sha256 } from '../../runtime/crypto.ts';
import type { Log } from '../../runtime/log.ts';
import { addIncident } from '../../sinks/recorder.ts';
import {
  loadState,
  reasonsLeft,
  saveConnected,
  saveFailure,
  saveSuccess,
  startGeneration,
  type SourceLease,
  type SourceState,
} from '../../store/inbox/sources.ts';
import type { LoginDeps, Logins } from '../../administration/logins.ts';
import { describeError, isRefusedLogin, Mailbox } from './imap.ts';
import {
  closeSourceIncidents,
  Downloads,
  incidentOf,
  retrySkipped,
  reviewLeftovers,
  takeNew,
  type IntakeDeps,
  type Poll,
} from './intake.ts';

const FIRST_RETRY_MS = 5000;
const FIRST_LOGIN_RETRY_MS = 60_000;
const MAX_RETRY_MS = 300_000;
/** A connection that fails once or twice is not worth an alert. */
const FAILURES_FOR_INCIDENT = 3;
const REVIEW_MS = 300_000;

const backoff = (firstMs: number, failures: number) => Math.min(firstMs * 2 ** failures, MAX_RETRY_MS);

/** What the pollers of one node share. */
export interface PollerDeps extends IntakeDeps, LoginDeps {
  log: Log;
  logins: Logins;
  memory: WeightedSemaphore;
  /** A hash of all that decides whether a message can be taken, apart from the source's own settings. */
  siteHash(): string;
}

/** Serves one source, with one version of its settings, for as long as this node has the lease. */
export class Poller {
  /** The settings as they are stored, with the secrets encrypted. */
  readonly settings: SourceSettings;
  readonly #deps: PollerDeps;
  readonly #lease: SourceLease;
  readonly #source: Source;
  readonly #stop = new AbortController();
  readonly #downloads = new Downloads();
  #mailbox: Mailbox | undefined;
  #polling: Promise<void> | undefined;
  #dueAt = 0;
  #reviewAt = 0;
  #failures = 0;
  /** When the messages that were skipped are next tried, and how often in a row that has failed. */
  #retryAt = 0;
  #failedRetries = 0;

  /** It begins only once `predecessor` has resolved, which is when the poller with the earlier settings has stopped. */
  constructor(deps: PollerDeps, lease: SourceLease, settings: SourceSettings, predecessor?: Promise<void>) {
    this.settings = settings;
    this.#deps = deps;
    this.#lease = lease;
    this.#source = withDefaults(settings);
    this.#polling = predecessor?.then(() => this.#next());
  }

  /** Starts a poll if one is due and none is under way. */
  tick(): void {
    const { clock, log } = this.#deps;
    if (this.#polling || this.#stop.signal.aborted || clock() < this.#dueAt) return;
    this.#dueAt = clock() + this.#source.pollSeconds * 1000;
    this.#polling = this.#attempt()
      .catch((error: unknown) => {
        this.#dueAt = clock() + FIRST_RETRY_MS;
        log.warn({ source: this.#lease.name, reason: describeError(error) }, 'a poll could not be recorded');
      })
      .finally(() => this.#next());
  }

  #next(): void {
    this.#polling = undefined;
    if (this.#dueAt === 0) this.tick();
  }

  /** Polls now, unless a poll is under way. */
  pollIfIdle(): void {
    if (!this.#polling) this.#pollSoon();
  }

  /** Polls now, or as soon as the poll under way is over. */
  #pollSoon(): void {
    this.#dueAt = 0;
    this.tick();
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#disconnect();
    await this.#polling;
  }

  async #attempt(): Promise<void> {
    const state = await loadState(this.#deps.db, this.#lease);
    if (!state) return;
    try {
      await this.#poll(state);
      this.#failures = 0;
    } catch (error) {
      await this.#disconnect();
      if (!this.#stop.signal.aborted) await this.#failed(error, state);
    }
  }

  async #poll(state: SourceState): Promise<void> {
    const { db, clock, memory } = this.#deps;
    const source = this.#source;
    const mailbox = this.#mailbox ?? (await this.#connect());
    const { uidValidity, highestUid } = await mailbox.select();
    const { host, port, login, since } = source;
    const generation = sha256(JSON.stringify([host, port, login.user, source.mailbox, since, uidValidity]));
    const lease = { ...this.#lease, generation };
    const isSame = generation === state.generation;
    if (!isSame) await startGeneration(db, lease);
    const isAsked = state.asked > state.answered;
    if (isAsked || !isSame) this.#downloads.reset();

    const [downloads, { signal }] = [this.#downloads, this.#stop];
    const poll = { deps: this.#deps, source, mailbox, downloads, lease, memory, signal };
    const triedWith = sha256(`${this.#deps.siteHash()} ${source.folder} ${source.after} ${source.moveTo}`);
    const isThorough = isAsked || triedWith !== state.triedWith;
    const reviews = isThorough || !isSame || clock() >= this.#reviewAt;
    if (reviews) await reviewLeftovers(poll, isThorough);
    await takeNew(poll, isSame ? state.lastUid : 0, highestUid);
    if (reviews) this.#reviewAt = clock() + REVIEW_MS;
    await this.#retrySkipped(poll);
    await this.#checkLeftovers(lease.name);

    if (!source.idle) await this.#disconnect().then(() => saveConnected(db, this.#lease, false));
    if (state.failures) await closeSourceIncidents(db, lease.name, ['down'], 'retried');
    await saveSuccess(db, this.#lease, { at: new Date(clock()), answered: state.asked, triedWith });
  }

  /** All other mail has been taken by now, so the poll has worked even if the server hangs up again. */
  async #retrySkipped(poll: Poll): Promise<void> {
    const { clock, log, tokens } = this.#deps;
    if (this.#downloads.skipped.length > 0 && clock() >= this.#retryAt) {
      await retrySkipped(poll).catch((error: unknown) => {
        this.#retryAt = clock() + backoff(FIRST_RETRY_MS, this.#failedRetries++);
        log.warn({ source: this.#lease.name, reason: tokens.mask(describeError(error)) }, 'a download failed again');
      });
    }
    if (this.#downloads.skipped.length > 0) this.#dueAt = Math.min(this.#dueAt, this.#retryAt);
    else this.#failedRetries = 0;
  }

  /** Closes the incidents whose cause has gone. A fault that may pass does not wait for a long `pollSeconds`. */
  async #checkLeftovers(name: string): Promise<void> {
    const { db } = this.#deps;
    const left = await reasonsLeft(db, name);
    const gone = LEFTOVER_REASONS.filter((reason) => !left.includes(reason));
    await closeSourceIncidents(db, name, gone, 'retried');
    if (left.includes('unreadable') || left.includes('untidied')) this.#dueAt = Math.min(this.#dueAt, this.#reviewAt);
  }

  async #connect(): Promise<Mailbox> {
    const { db, vault, limits, logins } = this.#deps;
    this.#stop.signal.throwIfAborted();
    const mailbox = (this.#mailbox = new Mailbox(withSecretsOpened(vault, this.#source), logins, limits.messageBytes));
    await mailbox.connect({ onMail: () => this.#pollSoon(), onClose: () => this.#onDisconnect() });
    await saveConnected(db, this.#lease, true);
    return mailbox;
  }

  /** Servers end quiet connections as a matter of course. It is a failure only if the next cannot be made. */
  #onDisconnect(): void {
    const { db, clock } = this.#deps;
    this.#mailbox = undefined;
    this.#dueAt = Math.min(this.#dueAt, clock() + FIRST_RETRY_MS);
    // If the database is away too, the next poll puts this right.
    saveConnected(db, this.#lease, false).catch(() => {});
  }

  async #disconnect(): Promise<void> {
    const mailbox = this.#mailbox;
    this.#mailbox = undefined;
    await mailbox?.close();
  }

  async #failed(error: unknown, state: SourceState): Promise<void> {
    const { db, clock, log, sinks, tokens } = this.#deps;
    const { name } = this.#lease;
    const { host, port, folder } = this.#source;
    // The poll may have failed between storing mail and tidying it away, so the next one reviews the leftovers.
    this.#reviewAt = 0;
    const isRefused = isRefusedLogin(error);
    const delay = backoff(isRefused ? FIRST_LOGIN_RETRY_MS : FIRST_RETRY_MS, this.#failures++);
    // Sources that failed together should not all come back together.
    this.#dueAt = clock() + delay * (1 - Math.random() / 4);

    const reason = tokens.mask(describeError(error));
    log.warn({ source: name, reason }, 'a poll failed');
    if (isRefused || state.failures + 1 >= FAILURES_FOR_INCIDENT) {
      const what = `cannot poll ${host}:${port}: ${reason}. It keeps trying, and no mail is lost`;
      await sinks.write((writes) => addIncident(writes, incidentOf(name, folder, 'down', what), clock()));
    }
    await saveFailure(db, this.#lease, { at: new Date(clock()), answered: state.asked, error: reason });
  }
}
