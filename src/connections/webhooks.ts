// Signs and posts webhook calls, following Standard Webhooks 1.0.0.
import { createHmac, randomBytes } from 'node:crypto';
import { administer, type AdminParts } from '../administration/administer.ts';
import { storeConfiguration, withSecretsOpened } from '../administration/configurations.ts';
import type { WebhookLetter } from '../model/letter.ts';
import { WEBHOOK, type Endpoint } from '../model/observer.ts';
import { newId, type Vault } from '../runtime/crypto.ts';
import { addIncident } from '../sinks/recorder.ts';
import { Writes } from '../store/commit.ts';
import type { OutboxMessage } from '../store/outbox/outbox.ts';
import { findConfiguration } from '../store/site.ts';
import {
  ForbiddenAddress,
  parseRetryAfter,
  statusLine,
  TimedOut,
  whyUnanswered,
  type HttpClient,
  type HttpResponse,
} from './http-client.ts';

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

/** Standard Webhooks 1.0.0, "Delivery success and failure". */
export function resultOf({ status, retryAfter }: Pick<HttpResponse, 'status' | 'retryAfter'>, now: number): CallResult {
  const reply = statusLine(status);
  if (status >= 200 && status < 300) return { status: 'sent', reply };
  if (PERMANENT.includes(status)) return { status: 'rejected', reply };
  const pauseMs = parseRetryAfter(retryAfter, now) ?? (OVERLOADED.includes(status) ? DEFAULT_PAUSE_MS : undefined);
  return { status: 'deferred', reply, pauseMs };
}

/** Only the status matters, and the start of the body is read for a test alone. */
const LIMITS = { timeoutMs: 15_000, maxBytes: 4096 };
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
  readonly #http: HttpClient;
  /**
   * When each paused URL may be called again. A pause is only a courtesy, so it is not stored or shared between nodes.
   */
  readonly #pausedUntil = new Map<string, number>();

  constructor(parts: WebhookParts, http: HttpClient) {
    this.#parts = parts;
    this.#http = http;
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
    try {
      const { url, secret, previous } = withSecretsOpened(vault, endpoint);
      const secrets = previous && Date.parse(previous.until) > clock() ? [secret, previous.secret] : [secret];
      const body = tokens.mask(JSON.stringify(payload));
      const headers = { ...HEADERS, ...signedHeaders(secrets, id, clock(), body) };
      const answer = await this.#http.send({ method: 'POST', url, headers, body, ...LIMITS });
      return { ...resultOf(answer, clock()), text: answer.bytes.toString() };
    } catch (error) {
      const status = error instanceof ForbiddenAddress ? 'rejected' : 'deferred';
      return { status, reply: whyUnanswered(error), pauseMs: error instanceof TimedOut ? DEFAULT_PAUSE_MS : undefined };
    }
  }
}
