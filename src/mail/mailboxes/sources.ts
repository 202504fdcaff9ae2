import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { withSecretsOpened } from '../../administration/configurations.ts';
import { sameJson } from '../../model/json.ts';
import { SOURCE, withDefaults, type SourceSettings } from '../../model/source.ts';
import { KeyedMutex, WeightedSemaphore } from '../../runtime/concurrency.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { askForPoll, isAnswered, leaseSources, releaseSources, sourcesAsked } from '../../store/inbox/sources.ts';
import { routingOf } from '../in/routing.ts';
import { Logins } from '../../administration/logins.ts';
import { describeError, Mailbox } from './imap.ts';
import { Poller, type PollerDeps } from './poller.ts';

/** These two, and a second for the next round, stay under the 30 s in which a dead node's work must be taken up. */
const LEASE_MS = 20_000;
const RENEW_MS = 5000;
/** The memory for mail that is being downloaded, from all sources together. */
const MEMORY_BYTES = 64 * 2 ** 20;
const POLL_TIMEOUT_MS = 10_000;
const POLL_CHECK_MS = 50;

/** Runs a poller for each source that this node has the lease on. */
export class Sources {
  readonly #node = `${hostname()}-${randomBytes(4).toString('hex')}`;
  readonly #deps: PollerDeps;
  readonly #pollers = new Map<string, Poller>();
  readonly #stopping = new Set<Promise<void>>();
  readonly #mutex = new KeyedMutex();
  #leased = { version: -1, renewAt: 0 };
  #siteHash = '';
  #isClosed = false;

  constructor(deps: Omit<PollerDeps, 'logins' | 'memory' | 'siteHash'>) {
    const memory = new WeightedSemaphore(MEMORY_BYTES);
    this.#deps = { ...deps, logins: new Logins(deps), memory, siteHash: () => this.#siteHash };
  }

  /** Keeps the leases, and starts the polls that are due. It waits for no mail server, so it never reports work. */
  async work(): Promise<boolean> {
    await this.#mutex.run('round', async () => {
      const { db, clock, registry } = this.#deps;
      if (this.#isClosed) return;
      if (registry.version !== this.#leased.version || clock() >= this.#leased.renewAt) await this.#lease();
      if (this.#pollers.size === 0) return;
      for (const name of await sourcesAsked(db, this.#node)) this.#pollers.get(name)?.pollIfIdle();
      for (const poller of this.#pollers.values()) poller.tick();
    });
    return false;
  }

  /** Asks whichever node serves a source to poll it and retry its leftovers. It says whether that finished in time. */
  async pollNow(name: string): Promise<boolean> {
    const { db } = this.#deps;
    const asked = await askForPoll(db, name);
    for (let waited = 0; waited < POLL_TIMEOUT_MS && !this.#isClosed; waited += POLL_CHECK_MS) {
      await this.work();
      await sleep(POLL_CHECK_MS);
      if (await isAnswered(db, name, asked)) return true;
    }
    return false;
  }

  /** Signs in on a connection of its own, and opens the mailbox. It takes and changes nothing. */
  async test(settings: SourceSettings) {
    const { vault, limits, tokens } = this.#deps;
    const source = withDefaults(withSecretsOpened(vault, settings));
    const mailbox = new Mailbox(source, this.#deps.logins, limits.messageBytes);
    let mailboxes: string[] = [];
    try {
      await mailbox.connect();
      mailboxes = await mailbox.mailboxes();
      const { messages, readOnly } = await mailbox.select();
      const error = readOnly && source.after !== 'keep' ? 'the mailbox is read-only, so "after" must be "keep"' : null;
      return { ok: !error, error, messages, mailboxes };
    } catch (error) {
      return { ok: false, error: tokens.mask(describeError(error)), messages: null, mailboxes };
    } finally {
      await mailbox.close();
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#mutex.run('round', async () => {
      const names = [...this.#pollers.keys()];
      for (const name of names) void this.#stop(name);
      await Promise.all(this.#stopping);
      // Where this fails, the leases run out by themselves.
      if (names.length) await releaseSources(this.#deps.db, this.#node, names).catch(() => {});
    });
  }

  async #lease(): Promise<void> {
    const { db, clock, registry, limits } = this.#deps;
    const [now, version, configured] = [clock(), registry.version, registry.configured(SOURCE)];
    const names = [...configured].filter(([, { enabled = true }]) => enabled).map(([name]) => name);
    const held = new Set(
      names.length ? await leaseSources(db, this.#node, names, new Date(now), new Date(now + LEASE_MS)) : [],
    );
    if (held.size) {
      const addresses = registry.folders().map(({ name, aliases }) => [name, aliases].join());
      this.#siteHash = sha256(JSON.stringify([routingOf(this.#deps), addresses.sort(), limits.messageBytes]));
    }

    const lost = [...this.#pollers.keys()].filter((name) => !held.has(name));
    for (const name of lost) void this.#stop(name);
    for (const [name, settings] of configured) {
      if (!held.has(name) || sameJson(settings, this.#pollers.get(name)?.settings)) continue;
      const poller = new Poller(this.#deps, { name, node: this.#node }, settings, this.#stop(name));
      this.#pollers.set(name, poller);
    }
    if (lost.length) await releaseSources(db, this.#node, lost);
    this.#leased = { version, renewAt: now + RENEW_MS };
  }

  #stop(name: string): Promise<void> | undefined {
    const stopping = this.#pollers.get(name)?.stop();
    this.#pollers.delete(name);
    if (!stopping) return undefined;
    this.#stopping.add(stopping);
    return stopping.finally(() => this.#stopping.delete(stopping));
  }
}
