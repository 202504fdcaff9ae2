import { join } from 'node:path';
import { Type, type Static } from 'typebox';
import { withSecretsOpened } from '../../../administration/configurations.ts';
import { sameJson } from '../../../model/json.ts';
import { messageOf, Refusal, StartError } from '../../../model/problem.ts';
import { Nullable } from '../../../model/schema.ts';
import type { Registry } from '../../../sinks/registry.ts';
import { Logins, type LoginDeps } from '../../../administration/logins.ts';
import type { ReplyTokens } from '../../tokens.ts';
import { Channel } from './channel.ts';
import { Classifier, type Sample } from './classifier.ts';
import { BUILT_IN, DEFAULT, TRANSPORT, type TransportDoc } from './configuration.ts';
import { discardingTransport, maildirTransport, sendmailTransport } from './local.ts';
import { parseSmtpUrl, smtpServerOf } from './smtp-server.ts';
import { SmtpPool } from './smtp.ts';
import type { MailToSend, SendResult, Transport, TransportDriver } from './transport.ts';

const [Text, Count] = [Type.String(), Type.Integer()];

export const TransportStatus = Type.Object(
  {
    online: Type.Boolean({ description: 'No outage is known. A classifier is online while each rule has a way out.' }),
    lastFault: Nullable(Type.Object({ at: Text, message: Text })),
    counts: Type.Object(
      { sent: Count, deferred: Count, rejected: Count, unknown: Count, faults: Count },
      { description: "Recipients by fate, and messages that met a fault. A classifier's are its transports' sums." },
    ),
    dkimRecords: Type.Array(Type.Object({ name: Text, value: Text }), { description: 'The TXT records to publish.' }),
  },
  { description: 'As the node that answers has seen it since its start.' },
);

export const Explanation = Type.Object({
  to: Text,
  transport: Type.String({ description: 'The one that would be tried first.' }),
  online: Type.Boolean({ description: 'False: the mail would wait.' }),
  steps: Type.Array(
    Type.Object({
      classifier: Text,
      rule: Type.Integer({ description: 'Counting from 0.' }),
      offline: Type.Array(Text, { description: 'Those of the rule that were passed over.' }),
      use: Text,
    }),
  ),
});

type Inspected = { tokens: ReplyTokens; transports: Transports };

function isOnline(transports: Transports, name: string, known = new Map<string, boolean>()): boolean {
  const transport = transports.get(name);
  if (transport instanceof Channel) return transport.health.fault === undefined;
  const online =
    known.get(name) ?? transport.choices.every((use) => use.some((one) => isOnline(transports, one, known)));
  known.set(name, online);
  return online;
}

export function statusOf({ transports, tokens }: Inspected, name: string): Static<typeof TransportStatus> {
  const channels = [...transports.channelsOf(name).values()];
  const sum = (key: keyof Channel['stats']['counts']) => channels.reduce((n, one) => n + one.stats.counts[key], 0);
  const [last] = channels.flatMap(({ health }) => health.lastFault ?? []).sort((a, b) => b.at.localeCompare(a.at));
  return {
    online: isOnline(transports, name),
    // A server's reply may repeat the Message-ID or the Reply-To.
    lastFault: last ? { ...last, message: tokens.mask(last.message) } : null,
    counts: {
      sent: sum('sent'),
      deferred: sum('deferred'),
      rejected: sum('rejected'),
      unknown: sum('unknown'),
      faults: sum('faults'),
    },
    dkimRecords: channels.flatMap(({ signer }) => signer.records()),
  };
}

/** Explains which transport mail would take now, and why. */
export function explain(transports: Transports, name: string, sample: Sample): Static<typeof Explanation> {
  const transport = transports.get(name);
  if (transport instanceof Channel) {
    return { to: sample.to, transport: transport.name, online: isOnline(transports, name), steps: [] };
  }
  const { index, use } = transport.ruleFor(sample);
  const ways = use.map((next) => ({ next, way: explain(transports, next, sample) }));
  const { next, way } = ways.reduce((chosen, other) => (!chosen.way.online && other.way.online ? other : chosen));
  const step = { classifier: name, rule: index, offline: use.slice(0, use.indexOf(next)), use: next };
  return { ...way, steps: [step, ...way.steps] };
}

interface TransportsDeps extends LoginDeps {
  registry: Registry;
}

interface TransportOptions {
  /** Undefined in local mode. */
  smtpUrl: string | undefined;
  dataDir: string;
  /** Where mail lands in local mode. */
  maildir: string;
  /** The program that a sendmail transport runs. */
  sendmail: string;
}

/** Holds all transports, and sends through the default. It follows the registry, so a change needs no restart. */
export class Transports implements Transport {
  readonly #deps: TransportsDeps;
  readonly #settings: TransportOptions;
  readonly #logins: Logins;
  readonly #builtIn: Channel;
  readonly #draining = new Set<Promise<void>>();
  #named = new Map<string, { doc: TransportDoc; transport: Channel | Classifier }>();
  #version: number | undefined;

  constructor(deps: TransportsDeps, settings: TransportOptions) {
    const { smtpUrl, maildir } = settings;
    this.#deps = deps;
    this.#settings = settings;
    this.#logins = new Logins(deps);
    try {
      const driver = smtpUrl ? new SmtpPool(parseSmtpUrl(smtpUrl), this.#logins) : maildirTransport(maildir);
      this.#builtIn = new Channel(BUILT_IN, driver, {}, deps.clock);
    } catch (error) {
      throw new StartError(`BUCKSLIP_SMTP_URL: ${messageOf(error)}`);
    }
  }

  send(mail: MailToSend): Promise<SendResult> {
    return this.#sendThrough(DEFAULT, mail);
  }

  /** `default` and `builtin` are always there. */
  get(name: string): Channel | Classifier {
    const found = this.#find(name);
    if (!found) throw new Refusal('not_found', 'There is no such transport.');
    return found;
  }

  /** The channels that mail can reach through a transport, by name. */
  channelsOf(name = DEFAULT, found = new Map<string, Channel>(), seen = new Set<string>()): Map<string, Channel> {
    const transport = this.get(name);
    if (transport instanceof Channel) return found.set(transport.name, transport);
    if (seen.has(name)) return found;
    seen.add(name);
    for (const next of transport.choices.flat()) this.channelsOf(next, found, seen);
    return found;
  }

  /** Tries each of those channels without sending anything. `fault` is null for one that works. */
  probe(name = DEFAULT): Promise<{ transport: string; fault: string | null }[]> {
    const channels = [...this.channelsOf(name)];
    return Promise.all(
      channels.map(async ([transport, { health }]) => ({ transport, fault: (await health.probe()) ?? null })),
    );
  }

  async close(): Promise<void> {
    const all = [this.#builtIn, ...[...this.#named.values()].map(({ transport }) => transport)];
    await Promise.all([...all.map((transport) => transport.close()), ...this.#draining]);
  }

  async #sendThrough(name: string, mail: MailToSend): Promise<SendResult> {
    // Rules that were replaced while this mail was under way may name one that has since gone.
    return this.#find(name)?.send(mail) ?? { busyMs: 0, transport: name };
  }

  #find(name: string): Channel | Classifier | undefined {
    if (this.#version !== this.#deps.registry.version) this.#reload();
    return this.#named.get(name)?.transport ?? (name === DEFAULT || name === BUILT_IN ? this.#builtIn : undefined);
  }

  /** Those that did not change keep their connections. The others finish what they have, and then close. */
  #reload(): void {
    const { registry, vault } = this.#deps;
    const before = this.#named;
    this.#named = new Map(
      [...registry.configured(TRANSPORT)].map(([name, sealed]) => {
        const [doc, old] = [withSecretsOpened(vault, sealed), before.get(name)];
        return [name, old && sameJson(old.doc, doc) ? old : { doc, transport: this.#build(name, doc, old?.transport) }];
      }),
    );
    this.#version = registry.version;
    for (const [name, old] of before) {
      if (this.#named.get(name) === old) continue;
      const closing = old.transport.close().finally(() => this.#draining.delete(closing));
      this.#draining.add(closing);
    }
  }

  #build(name: string, doc: TransportDoc, old: Transport | undefined): Channel | Classifier {
    const { type, rules = [] } = doc;
    if (type === 'classifier') return new Classifier(rules, (next, mail) => this.#sendThrough(next, mail));
    const drivers: Record<typeof type, () => TransportDriver> = {
      smtp: () => new SmtpPool(smtpServerOf(doc), this.#logins),
      sendmail: () => sendmailTransport(this.#settings.sendmail),
      // A name holds no dot and no slash.
      maildir: () => maildirTransport(join(this.#settings.dataDir, 'maildirs', name)),
      discard: discardingTransport,
    };
    const stats = old instanceof Channel ? old.stats : undefined;
    return new Channel(name, drivers[type](), doc, this.#deps.clock, stats);
  }
}
