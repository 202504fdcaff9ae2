// Outgoing HTTP, and the guard that keeps it away from private addresses (server-side request forgery).
import type { LookupAddress, LookupOptions } from 'node:dns';
import { once } from 'node:events';
import http, { STATUS_CODES, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { messageOf } from '../model/problem.ts';
import { isWithin } from '../runtime/networks.ts';

/** The only part of IPv6 that is given out for the internet (RFC 4291 §2.4, RFC 3587). */
const GLOBAL_UNICAST = ['2000::/3'];
/** Azure's machines reach their host at this address, which is in no special range. */
const PLATFORM_ADDRESSES = ['168.63.129.16'];
const REMEDY = 'To allow it, name it in BUCKSLIP_WEBHOOK_NETWORKS.';

export class ForbiddenAddress extends Error {}

function isPublic(ip: string): boolean {
  const address = ipaddr.process(ip);
  if (address.range() !== 'unicast' || isWithin(ip, PLATFORM_ADDRESSES)) return false;
  return address.kind() === 'ipv4' || isWithin(ip, GLOBAL_UNICAST);
}

/** Returns why a call to this address is not allowed, or undefined if it is. */
export function addressFault(ip: string, protocol: string, networks: string[]): string | undefined {
  if (isWithin(ip, networks)) return undefined;
  if (!isPublic(ip)) return `${ip} is not a public address. ${REMEDY}`;
  return protocol === 'https:' ? undefined : `Plain http to ${ip} is not allowed. Use https.`;
}

/** Returns why a URL is not allowed, as far as that can be known without resolving its host name. */
export function urlFault(text: string, networks: string[]): string | undefined {
  if (!URL.canParse(text)) return 'It must be a whole URL, such as https://example.com/hook.';
  const { protocol, username, password, hostname } = new URL(text);
  if (protocol !== 'https:' && protocol !== 'http:') return 'It must begin with https://.';
  if (username || password) return 'It cannot hold a name or a password.';
  // Node.js connects to an IP address without a lookup, so `guardedLookup` would never see it.
  const host = hostname.replace(/^\[|\]$/g, '');
  if (isIP(host)) return addressFault(host, protocol, networks);
  return protocol === 'http:' && networks.length === 0 ? 'Plain http is not allowed. Use https.' : undefined;
}

type Resolve = (host: string, options: LookupOptions & { all: true }) => Promise<LookupAddress[]>;

/**
 * A DNS lookup that gives the socket only allowed addresses. Checking inside the lookup means that a name cannot
 * resolve differently between the check and the connection.
 */
export function guardedLookup(resolve: Resolve, protocol: string, networks: string[]): LookupFunction {
  async function allowed(host: string, options: LookupOptions): Promise<[LookupAddress, ...LookupAddress[]]> {
    const found = await resolve(host, { ...options, all: true });
    const faults = found.map(({ address }) => addressFault(address, protocol, networks));
    const [first, ...others] = found.filter((_, index) => !faults[index]);
    if (!first) throw new ForbiddenAddress(`${host}: ${faults[0]}`);
    return [first, ...others];
  }
  return (host, options, done) => {
    allowed(host, options).then(
      (all) => (options.all ? done(null, all) : done(null, all[0].address, all[0].family)),
      (error: Error) => done(error, []),
    );
  };
}

/** This is below the 5 s after which many servers close an idle connection. */
const IDLE_MS = 4000;

export interface HttpResponse {
  status: number;
  retryAfter: string | undefined;
  /** The start of the body. */
  bytes: Buffer;
  /** `cut`: it is longer than was wanted. `broken`: the connection was lost before its end. */
  ending: 'whole' | 'cut' | 'broken';
}

export interface HttpRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
  /** How much of the answer's body is read. */
  maxBytes: number;
  /** The limit for the whole call, from the DNS lookup to the end of the answer. */
  timeoutMs: number;
}

export class TimedOut extends Error {}

/** A long body is cut off by closing the connection. */
async function readBody(response: IncomingMessage, maxBytes: number): Promise<Pick<HttpResponse, 'bytes' | 'ending'>> {
  const chunks: Buffer[] = [];
  let length = 0;
  response.on('error', () => {});
  response.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    if ((length += chunk.length) > maxBytes) response.destroy();
  });
  await new Promise((resolve) => response.on('close', resolve));
  const ending = length > maxBytes ? 'cut' : response.complete ? 'whole' : 'broken';
  return { bytes: Buffer.concat(chunks, Math.min(length, maxBytes)), ending };
}

/** Why no answer came, for an error of `send`. */
export function whyUnanswered(error: unknown): string {
  if (error instanceof ForbiddenAddress || error instanceof TimedOut) return error.message;
  // Where a name has several addresses, each has an error of its own.
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [error];
  return `No answer: ${causes.map(messageOf).join('; ')}`;
}

const MAX_PAUSE_MS = 3600_000;

/** RFC 9110 §10.2.3: seconds, or a date. */
export function parseRetryAfter(retryAfter: string | undefined = '', now: number): number | undefined {
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now;
  return Number.isNaN(ms) ? undefined : Math.max(0, Math.min(ms, MAX_PAUSE_MS));
}

export function statusLine(status: number): string {
  const line = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  return status >= 300 && status < 400 ? `${line}: redirects are not followed, so change the URL` : line;
}

/** Sends to the addresses that the guard allows. It follows no redirect, and uses no proxy. */
export class HttpClient {
  readonly #networks: string[];
  readonly #agents: { plain: http.Agent; secure: https.Agent };

  constructor(networks: string[], resolve: Resolve) {
    const options = (protocol: string) => ({
      keepAlive: true,
      timeout: IDLE_MS,
      lookup: guardedLookup(resolve, protocol, networks),
    });
    this.#networks = networks;
    this.#agents = { plain: new http.Agent(options('http:')), secure: new https.Agent(options('https:')) };
  }

  urlFault(url: string): string | undefined {
    return urlFault(url, this.#networks);
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), request.timeoutMs);
    try {
      return await this.#exchange(request, limit.signal);
    } catch (error) {
      throw limit.signal.aborted ? new TimedOut(`No answer within ${request.timeoutMs / 1000} s.`) : error;
    } finally {
      clearTimeout(timer);
    }
  }

  async #exchange(given: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    const { method, url, headers, body, maxBytes } = given;
    const fault = this.urlFault(url);
    if (fault) throw new ForbiddenAddress(fault);
    const target = new URL(url);
    const [{ request }, agent] =
      target.protocol === 'https:' ? [https, this.#agents.secure] : [http, this.#agents.plain];
    const sent = request(target, { method, headers, agent, signal }).on('error', () => {});
    // A 101 response raises no "response" event, so without this the call would wait for ever.
    sent.on('upgrade', (_response, socket) => {
      socket.destroy();
      sent.emit('error', new Error('it tried to switch protocols'));
    });
    try {
      const [response] = (await once(sent.end(body), 'response')) as [IncomingMessage];
      return {
        status: response.statusCode ?? 0,
        retryAfter: response.headers['retry-after'],
        ...(await readBody(response, maxBytes)),
      };
    } catch (error) {
      // If the other side closed an idle connection just as it was reused, the request is sent again.
      const wasStale = sent.reusedSocket && (error as NodeJS.ErrnoException).code === 'ECONNRESET';
      if (wasStale && !signal.aborted) return this.#exchange(given, signal);
      throw error;
    }
  }

  async close(): Promise<void> {
    for (const agent of Object.values(this.#agents)) agent.destroy();
  }
}
