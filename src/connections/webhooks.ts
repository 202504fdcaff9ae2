import { createHmac, randomBytes } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { STATUS_CODES } from 'node:http';
import { opened } from '../administration/configurations.ts';
import type { Delivery } from '../mail/out/transports/transport.ts';
import type { MailParts } from '../mail/parts.ts';
import type { WebhookLetter } from '../model/letter.ts';
import { WEBHOOK, type Endpoint } from '../model/observer.ts';
import { messageOf } from '../model/problem.ts';
import { newId } from '../runtime/crypto.ts';
import type { OutboxMessage } from '../store/outbox/outbox.ts';
import { Caller, ForbiddenAddress, urlFault, type Answer } from './http-client.ts';

// Standard Webhooks 1.0.0, "Signature scheme" and "Webhook headers".

const PREFIX = 'whsec_';

const keyOf = (secret: string) => Buffer.from(secret.slice(PREFIX.length), 'base64');
const secretOf = (key: Buffer) => PREFIX + key.toString('base64');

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
/** For an endpoint that is overloaded, and does not say for how long. */
export const USUAL_PAUSE_MS = 30_000;

/** The endpoint is gone, or will never take this call. Any other failure may be a deployment or a secret, soon mended. */
const FINAL = [410, 413, 422];
const OVERLOADED = [429, 502, 503, 504];

export interface Verdict {
  status: 'sent' | 'deferred' | 'rejected';
  reply: string;
  /** For how long the endpoint should get no calls at all. */
  pauseMs?: number;
}

/** RFC 9110 §10.2.3: seconds, or a date. */
function waitOf(retryAfter: string, now: number): number | undefined {
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now;
  return Number.isNaN(ms) ? undefined : Math.max(0, Math.min(ms, MAX_PAUSE_MS));
}

/** Standard Webhooks 1.0.0, "Delivery success and failure". */
export function verdictOf({ status, retryAfter = '' }: Omit<Answer, 'text'>, now: number): Verdict {
  const line = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (status >= 200 && status < 300) return { status: 'sent', reply: line };
  const isRedirect = status >= 300 && status < 400;
  const reply = isRedirect ? `${line}: redirects are not followed, so change the URL` : line;
  if (FINAL.includes(status)) return { status: 'rejected', reply };
  const pauseMs = waitOf(retryAfter, now) ?? (OVERLOADED.includes(status) ? USUAL_PAUSE_MS : undefined);
  return { status: 'deferred', reply, pauseMs };
}

/** For all of a call, from the lookup to the end of the answer. */
const CALL_MS = 15_000;
const HEADERS = { 'content-type': 'application/json', 'user-agent': 'Buckslip' };

/** Posts the outbox's webhook calls. */
export class Webhooks {
  readonly #parts: MailParts;
  readonly #networks: string[];
  readonly #caller: Caller;
  /** Until when each URL is left alone. Only a courtesy, so a node need not share or keep it. */
  readonly #pauses = new Map<string, number>();

  /** `privateNetworks`: the private addresses and ranges that an endpoint may be in. */
  constructor(parts: MailParts, privateNetworks: string[]) {
    this.#parts = parts;
    this.#networks = privateNetworks;
    this.#caller = new Caller(privateNetworks, lookup);
  }

  urlFault(url: string): string | undefined {
    return urlFault(url, this.#networks);
  }

  /** Never throws. The id and the body are the same at each attempt. */
  async deliver({ id, createdAt, letter }: OutboxMessage<WebhookLetter>): Promise<Delivery> {
    const { registry, clock } = this.#parts;
    const [address] = letter.to;
    // Another node may have only just added it.
    if (!registry.configured(WEBHOOK).has(address)) await registry.refresh().catch(() => {});
    const endpoint = registry.configured(WEBHOOK).get(address);
    if (!endpoint) return { recipients: [{ address, status: 'rejected', reply: 'There is no such webhook.' }] };
    const busyMs = (this.#pauses.get(endpoint.url) ?? 0) - clock();
    if (busyMs > 0) return { busyMs };

    const payload = { type: letter.subject, timestamp: createdAt, data: letter.data };
    // The body of an answer may repeat the data, and would outlast an erasure in an incident. So it is not kept.
    const { pauseMs, status, reply } = await this.#call(endpoint, id, payload);
    if (pauseMs) this.#pauses.set(endpoint.url, clock() + pauseMs);
    return { recipients: [{ address, status, reply }] };
  }

  /** One call, now, past the queue. If it is taken, a pause is over. */
  async test(endpoint: Endpoint): Promise<Omit<Verdict, 'pauseMs'> & { body: string }> {
    const payload = { type: 'webhook.test', timestamp: new Date(this.#parts.clock()), data: {} };
    const { status, reply, text = '' } = await this.#call(endpoint, newId(), payload);
    if (status === 'sent') this.#pauses.delete(endpoint.url);
    return { status, reply, body: text };
  }

  async close(): Promise<void> {
    this.#caller.close();
  }

  async #call(endpoint: Endpoint, id: string, payload: object): Promise<Verdict & { text?: string }> {
    const { vault, tokens, clock } = this.#parts;
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), CALL_MS);
    try {
      const { url, secret, previous } = opened(vault, endpoint);
      const secrets = previous && Date.parse(previous.until) > clock() ? [secret, previous.secret] : [secret];
      const body = tokens.mask(JSON.stringify(payload));
      const headers = { ...HEADERS, ...signedHeaders(secrets, id, clock(), body) };
      const answer = await this.#caller.post(url, headers, body, limit.signal);
      return { ...verdictOf(answer, clock()), text: answer.text };
    } catch (error) {
      if (error instanceof ForbiddenAddress) return { status: 'rejected', reply: error.message };
      if (limit.signal.aborted) {
        return { status: 'deferred', reply: `No answer within ${CALL_MS / 1000} s.`, pauseMs: USUAL_PAUSE_MS };
      }
      // Where a name has several addresses, each has an error of its own.
      const causes: unknown[] = error instanceof AggregateError ? error.errors : [error];
      return { status: 'deferred', reply: `No answer: ${causes.map(messageOf).join('; ')}` };
    } finally {
      clearTimeout(timer);
    }
  }
}
