// Signs and posts webhook calls, following Standard Webhooks 1.0.0.
import { createHmac, randomBytes } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { STATUS_CODES } from 'node:http';
import { administer, type AdminParts } from '../administration/administer.ts';
import { storeConfiguration, withSecretsOpened } from '../administration/configurations.ts';
import type { WebhookLetter } from '../model/letter.ts';
import { WEBHOOK, type Endpoint } from '../model/observer.ts';
import { messageOf } from '../model/problem.ts';
import { newId, type Vault } from '../runtime/crypto.ts';
import { addIncident } from '../sinks/recorder.ts';
import { Writes } from '../store/commit.ts';
import type { OutboxMessage } from '../store/outbox/outbox.ts';
import { findConfiguration } from '../store/site.ts';
import { HttpClient, ForbiddenAddress, urlFault, type HttpResponse } from './http-client.ts';

const SECRET_PREFIX = 'whsec_';

const keyOf = (secret: string) => Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64');
const secretOf = (key: Buffer) => SECRET_PREFIX + key.toString('base64');

export const newSecret = (): string => secretOf(randomBytes(32));

export function isSecret(text: string): boolean {
  const key = keyOf(text);
  return key.length >= 24 && key.length <= 64 && secretOf(key) === text;
}

export function signedHeaders(secrets: string[], id: string, now: number, body: string): Record<string, string> {
  const timestamp = String(Math.floor(now / 1000));
  const sign = (secret: string) =>
    `v1,${createHmac('sha256', keyOf(secret)).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': secrets.map(sign).join(' ') };
}

const MAX_PAUSE_MS = 3600_000;
/** The pause for an endpoint that is overloaded and sends no Retry-After. */
const DEFAULT_PAUSE_MS = 30_000;

/** The endpoint is gone, or will never accept this call. Other failures are retried, since they may soon be fixed. */
const PERMANENT = [410, 413, 422];
const OVERLOADED = [429, 502, 503, 504];

interface CallResult {
  status: 'sent' | 'deferred' | 'rejected';
  reply: string;
  /** For how long the endpoint should get no calls at all. */
  pauseMs?: number;
}

/** RFC 9110 §10.2.3: seconds, or a date. */
function parseRetryAfter(retryAfter: string, now: number): number | undefined {
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now;
  return Number.isNaN(ms) ? undefined : Math.max(0, Math.min(ms, MAX_PAUSE_MS));
}

/** Standard Webhooks 1.0.0, "Delivery success and failure". */
export function resultOf({ status, retryAfter = '' }: Omit<HttpResponse, 'text'>, now: number): CallResult {
  const line = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (status >= 200 && status < 300) return { status: 'sent', reply: line };
  const isRedirect = status >= 300 && status < 400;
  const reply = isRedirect ? `${line}: redirects are not followed, so change the URL` : line;
  if (PERMANENT.includes(status)) return { status: 'rejected', reply };
  const pauseMs = parseRetryAfter(retryAfter, now) ?? (OVERLOADED.includes(status) ? DEFAULT_PAUSE_MS : undefined);
  return { status: 'deferred', reply, pauseMs };
}

/** The limit for a whole call, from the DNS lookup to the end of the response. */
const TIMEOUT_MS = 15_000;
const HEADERS = { 'content-type': 'application/json', 'user-agent': 'Buckslip' };

export const goneCause = (name: string): string => `webhook ${name} gone`;

interface WebhookParts extends AdminParts {
  vault: Vault;
  /** Hides reply tokens, which must not leave in a call. */
  tokens: { mask(text: string): string };
}

/** What the outbox is told: the result of the call, or how long to wait because its endpoint is paused. */
type CallDelivery = { recipients: (Omit<CallResult, 'pauseMs'> & { address: string })[] } | { busyMs: number };

/** Posts the outbox's webhook calls. */
export class Webhooks {
  readonly #parts: WebhookParts;
  readonly #networks: string[];
  readonly #http: HttpClient;
  /**
   * When each paused URL may be called again. A pause is only a courtesy, so it is not stored or shared between nodes.
   */
  readonly #pausedUntil = new Map<string, number>();

  /** `privateNetworks` lists the private addresses and ranges at which endpoints are allowed. */
  constructor(parts: WebhookParts, privateNetworks: string[]) {
    this.#parts = parts;
    this.#networks = privateNetworks;
    this.#http = new HttpClient(privateNetworks, lookup);
  }

  urlFault(url: string): string | undefined {
    return urlFault(url, this.#networks);
  }

  /** This never throws. Every attempt has the same id and body, so the receiver can recognise a repeat. */
  async deliver({ id, createdAt, letter }: OutboxMessage<WebhookLetter>): Promise<CallDelivery> {
    const { registry, clock } = this.#parts;
    const [address] = letter.to;
    // Another node may have only just added it.
    if (!registry.configured(WEBHOOK).has(address)) await registry.refresh().catch(() => {});
    const endpoint = registry.configured(WEBHOOK).get(address);
    if (!endpoint) return { recipients: [{ address, status: 'rejected', reply: 'There is no such webhook.' }] };
    if (endpoint.enabled === false) {
      return { recipients: [{ address, status: 'rejected', reply: 'The webhook is switched off.' }] };
    }
    const busyMs = (this.#pausedUntil.get(endpoint.url) ?? 0) - clock();
    if (busyMs > 0) return { busyMs };

    const payload = { type: letter.subject, timestamp: createdAt, data: letter.data };
    // The body of the response is not kept. It may repeat the item's data, which would then survive an erasure.
    const { pauseMs, status, reply } = await this.#call(endpoint, id, payload);
    // If this fails, the next call gets the same answer.
    if (reply.startsWith('410')) await this.#switchOff(address, endpoint).catch(() => {});
    if (pauseMs) this.#pausedUntil.set(endpoint.url, clock() + pauseMs);
    return { recipients: [{ address, status, reply }] };
  }

  /** Makes one call at once, without the queue. If the endpoint accepts it, any pause is ended. */
  async test(endpoint: Endpoint): Promise<Omit<CallResult, 'pauseMs'> & { body: string }> {
    const payload = { type: 'webhook.test', timestamp: new Date(this.#parts.clock()), data: {} };
    const { status, reply, text = '' } = await this.#call(endpoint, newId(), payload);
    if (status === 'sent') this.#pausedUntil.delete(endpoint.url);
    return { status, reply, body: text };
  }

  async close(): Promise<void> {
    this.#http.close();
  }

  /** Standard Webhooks: an endpoint that answers 410 Gone wants no more calls. */
  async #switchOff(name: string, { url }: Endpoint): Promise<void> {
    const { vault } = this.#parts;
    await administer(this.#parts, null, async (work) => {
      const stored = (await findConfiguration(work.trx, WEBHOOK.noun, name))?.doc as Endpoint | undefined;
      if (stored?.url !== url || stored.enabled === false) return;
      await storeConfiguration(work, vault, WEBHOOK, name, { ...withSecretsOpened(vault, stored), enabled: false });
      const detail = `The webhook "${name}" answered 410 Gone, and is switched off. Switch it on again, or remove it.`;
      const incident = { cause: goneCause(name), itemId: null, folder: null, detail };
      const writes = new Writes();
      addIncident(writes, { kind: 'webhook', ...incident, remedy: { retriesItself: true } }, work.now.getTime());
      await writes.commit(work.trx);
    });
  }

  async #call(endpoint: Endpoint, id: string, payload: object): Promise<CallResult & { text?: string }> {
    const { vault, tokens, clock } = this.#parts;
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), TIMEOUT_MS);
    try {
      const { url, secret, previous } = withSecretsOpened(vault, endpoint);
      const secrets = previous && Date.parse(previous.until) > clock() ? [secret, previous.secret] : [secret];
      const body = tokens.mask(JSON.stringify(payload));
      const headers = { ...HEADERS, ...signedHeaders(secrets, id, clock(), body) };
      const answer = await this.#http.post(url, headers, body, limit.signal);
      return { ...resultOf(answer, clock()), text: answer.text };
    } catch (error) {
      if (error instanceof ForbiddenAddress) return { status: 'rejected', reply: error.message };
      if (limit.signal.aborted) {
        return { status: 'deferred', reply: `No answer within ${TIMEOUT_MS / 1000} s.`, pauseMs: DEFAULT_PAUSE_MS };
      }
      // Where a name has several addresses, each has an error of its own.
      const causes: unknown[] = error instanceof AggregateError ? error.errors : [error];
      return { status: 'deferred', reply: `No answer: ${causes.map(messageOf).join('; ')}` };
    } finally {
      clearTimeout(timer);
    }
  }
}
