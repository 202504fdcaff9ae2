import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { opened } from '../../administration/configurations.ts';
import { sameJson } from '../../model/json.ts';
import { SOURCE, withDefaults, type SourceSettings } from '../../model/source.ts';
import { WeightedSemaphore, KeyedMutex } from '../../runtime/concurrency.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { askForPoll, isAnswered, leaseSources, releaseSources, sourcesAsked } from '../../store/inbox/sources.ts';
import { routingOf } from '../in/routing.ts';
import { Logins } from '../login.ts';
import type { MailParts } from '../parts.ts';
import { describeFault, Mailbox } from './imap.ts';
import { Poller, type Shared } from './poller.ts';

/** Together, with a second for the next round, they stay under the 30 s in which a dead node's work is taken up. */
const LEASE_MS = 20_000;
const RENEW_MS = 5000;
/** For mail on its way from all sources together. */
const MEMORY_BYTES = 64 * 2 ** 20;
const PATIENCE_MS = 10_000;
const LOOK_MS = 50;

/** Serves the mailboxes that are polled: those that this node has the lease on. */
export class Sources {
  readonly #node = `${hostname()}-${randomBytes(4).toString('hex')}`;
  readonly #parts: MailParts;
  readonly #shared: Shared;
  readonly #pollers = new Map<string, Poller>();
  readonly #stopping = new Set<Promise<void>>();
  readonly #mutex = new KeyedMutex();
  #leased = { version: -1, renewAt: 0 };
  #circumstances = '';
  #isClosed = false;

  constructor(parts: MailParts) {
    this.#parts = parts;
    const circumstances = () => this.#circumstances;
    this.#shared = { parts, logins: new Logins(parts), memory: new WeightedSemaphore(MEMORY_BYTES), circumstances };
  }

  /** Keeps the leases, and starts the polls that are due. It waits for no mail server, so it never reports work. */
  async work(): Promise<boolean> {
    await this.#mutex.run('round', async () => {
      const { db, clock, registry } = this.#parts;
      if (this.#isClosed) return;
      if (registry.version !== this.#leased.version || clock() >= this.#leased.renewAt) await this.#lease();
      if (this.#pollers.size === 0) return;
      for (const name of await sourcesAsked(db, this.#node)) this.#pollers.get(name)?.hurry();
      for (const poller of this.#pollers.values()) poller.tick();
    });
    return false;
  }

  /** Has a source polled, by whichever node serves it, and its leftovers tried again. It says whether that is over. */
  async pollNow(name: string): Promise<boolean> {
    const { db } = this.#parts;
    const asked = await askForPoll(db, name);
    for (let waited = 0; waited < PATIENCE_MS && !this.#isClosed; waited += LOOK_MS) {
      await this.work();
      await sleep(LOOK_MS);
      if (await isAnswered(db, name, asked)) return true;
    }
    return false;
  }

  /** Signs in and looks, on a connection of its own. It takes and changes nothing. */
  async test(settings: SourceSettings) {
    const { vault, limits, tokens } = this.#parts;
    const source = withDefaults(opened(vault, settings));
    const mailbox = new Mailbox(source, this.#shared.logins, limits.messageBytes);
    let mailboxes: string[] = [];
    try {
      await mailbox.connect();
      mailboxes = await mailbox.mailboxes();
      const { messages, readOnly } = await mailbox.select();
      const error = readOnly && source.after !== 'keep' ? 'the mailbox is read-only, so "after" must be "keep"' : null;
      return { ok: !error, error, messages, mailboxes };
    } catch (error) {
      return { ok: false, error: tokens.mask(describeFault(error)), messages: null, mailboxes };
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
      if (names.length) await releaseSources(this.#parts.db, this.#node, names).catch(() => {});
    });
  }

  async #lease(): Promise<void> {
    const { db, clock, registry, limits } = this.#parts;
    const [now, version, configured] = [clock(), registry.version, registry.configured(SOURCE)];
    const names = [...configured].filter(([, { enabled = true }]) => enabled).map(([name]) => name);
    const held = new Set(
      names.length ? await leaseSources(db, this.#node, names, new Date(now), new Date(now + LEASE_MS)) : [],
    );
    if (held.size) {
      const addresses = registry.folders().map(({ name, aliases }) => [name, aliases].join());
      this.#circumstances = sha256(JSON.stringify([routingOf(this.#parts), addresses.sort(), limits.messageBytes]));
    }

    const lost = [...this.#pollers.keys()].filter((name) => !held.has(name));
    for (const name of lost) void this.#stop(name);
    for (const [name, settings] of configured) {
      if (!held.has(name) || sameJson(settings, this.#pollers.get(name)?.settings)) continue;
      const poller = new Poller(this.#shared, { name, node: this.#node }, settings, this.#stop(name));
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
