import { lookup } from 'node:dns/promises';
import type { Delivery } from '../mail/out/transports/transport.ts';
import type { MailParts } from '../mail/parts.ts';
import type { WebhookLetter } from '../model/letter.ts';
import { messageOf } from '../model/problem.ts';
import { WEBHOOK, type Endpoint } from '../model/observer.ts';
import { newId } from '../runtime/crypto.ts';
import { opened } from '../administration/configurations.ts';
import type { OutboxMessage } from '../store/outbox/outbox.ts';
import { Caller } from './caller.ts';
import { ForbiddenAddress, urlFault } from './guard.ts';
import { signedHeaders } from './signature.ts';
import { USUAL_PAUSE_MS, verdictOf, type Verdict } from './verdict.ts';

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
