// Makes the calls that scripts have queued for connections.
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { withSecretsOpened } from '../administration/configurations.ts';
import { Logins, type LoginDeps } from '../administration/logins.ts';
import { HIDDEN } from '../model/configuration.ts';
import { CONNECTION, type CallResult, type Connection } from '../model/connection.ts';
import { storableText, storageFault, type Json } from '../model/json.ts';
import type { CallLetter } from '../model/letter.ts';
import type { Limits } from '../model/limits.ts';
import { checkLogin } from '../model/login.ts';
import { badValue } from '../model/problem.ts';
import { pointerStep } from '../model/schema.ts';
import { decodeText } from '../runtime/bytes.ts';
import { newId } from '../runtime/crypto.ts';
import type { Registry } from '../sinks/registry.ts';
import type { OutboxMessage } from '../store/outbox/outbox.ts';
import { ForbiddenAddress, parseRetryAfter, statusLine, whyUnanswered, type HttpClient } from './http-client.ts';

interface CallParts extends LoginDeps {
  registry: Registry;
  limits: Limits;
  /** Mail goes to a folder on this machine, as on a trial site. */
  isLocal: boolean;
  /** Hides reply tokens, which must not leave in a call. */
  tokens: { mask(text: string): string };
}

const LIMITS = { timeoutMs: 30_000, maxBytes: 2 ** 20 };
/** Besides 5xx, these may pass: credentials can be mended, and the others ask for another try. */
const TEMPORARY = [401, 408, 425, 429];
const OUR_HEADERS = ['host', 'content-length', 'transfer-encoding', 'connection', 'idempotency-key'];
/** A header's value of less than this is no secret, and hiding it would garble answers. */
const MIN_SECRET_LENGTH = 8;
const SECRET_HEADER = /auth|key|token|secret|pass|cookie|sign|session|credential/i;

/** In local mode, a connection with this URL stands in for a real service, so that a process can be tried without one. */
const STAND_IN = 'trial:';

/** How one attempt went. */
interface Attempt extends Pick<CallResult, 'status' | 'body'> {
  fate: 'sent' | 'deferred' | 'rejected';
  reply: string;
  pauseMs?: number;
}

const unanswered = (fate: Attempt['fate'], reply: string): Attempt => ({ fate, reply, status: null, body: null });

/** A query in the connection's URL, such as an API version, stays in every call. */
function urlOf(connection: string, path: string): string {
  const url = new URL(connection);
  const [steps = '', ...query] = path.split('?');
  if (steps) url.pathname = `${url.pathname.replace(/\/$/, '')}/${steps.replace(/^\//, '')}`;
  url.search = [url.search.slice(1), query.join('?')].filter(Boolean).join('&');
  return url.href;
}

function parsed(text: string, maxDepth: number): Json {
  try {
    const value = JSON.parse(text) as Json;
    if (!storageFault(value, maxDepth)) return value;
  } catch {
    // It is text, and is given as such.
  }
  return storableText(text) || null;
}

export class Calls {
  readonly #parts: CallParts;
  readonly #http: HttpClient;
  readonly #logins: Logins;
  /** When each service that sent a Retry-After may be called again. */
  readonly #pausedUntil = new Map<string, number>();

  constructor(parts: CallParts, http: HttpClient) {
    this.#parts = parts;
    this.#http = http;
    this.#logins = new Logins(parts);
  }

  /** Refuses settings that cannot work, or are not safe. */
  check({ url, headers = {}, login }: Connection): void {
    for (const [path, given] of [
      ['/url', url],
      ['/login/tokenUrl', login?.tokenUrl],
    ] as const) {
      const fault =
        given === undefined || (given === STAND_IN && this.#parts.isLocal) ? undefined : this.#http.urlFault(given);
      if (fault) throw badValue(path, `is not allowed. ${fault.replace(/\.$/, '')}`);
    }
    if (login) checkLogin(login);
    if (login?.password && !login.user) throw badValue('/login/user', 'is required with a password');
    for (const [name, value] of Object.entries(headers)) {
      const path = `/headers${pointerStep(name)}`;
      const isOurs = OUR_HEADERS.includes(name.toLowerCase()) || (login && name.toLowerCase() === 'authorization');
      if (isOurs) throw badValue(path, 'is set by Buckslip itself; remove it');
      try {
        validateHeaderName(name);
        validateHeaderValue(name, value);
      } catch {
        throw badValue(path, 'is no HTTP header; use a name without spaces, and a value of plain letters on one line');
      }
    }
  }

  /** This never throws. Every attempt has the same Idempotency-Key and body, so the service can recognise a repeat. */
  async deliver({ id, folder, letter }: OutboxMessage<CallLetter>) {
    const { registry, clock } = this.#parts;
    const [address] = letter.to;
    // Another node may have only just added it, or changed it.
    await registry.refresh().catch(() => {});
    const connection = registry.configured(CONNECTION).get(address);
    const busyMs = (this.#pausedUntil.get(address) ?? 0) - clock();
    if (busyMs > 0) return { busyMs };
    const { fate, reply, pauseMs, status, body } = connection?.folders.includes(folder ?? '')
      ? await this.#attempt(connection, id, letter)
      : unanswered('rejected', `The folder ${folder} no longer has this connection.`);
    if (pauseMs) this.#pausedUntil.set(address, clock() + pauseMs);
    return { recipients: [{ address, status: fate, reply }], answer: { status, body } };
  }

  /** Makes one GET at once, without the queue. */
  async test(connection: Connection, path: string) {
    const { fate, reply, status, body } = await this.#attempt(connection, newId(), { method: 'GET', path, data: null });
    return { ok: fate === 'sent', status, reply, body };
  }

  async #attempt(stored: Connection, id: string, call: Pick<CallLetter, 'method' | 'path' | 'data'>): Promise<Attempt> {
    const { vault, tokens, clock, limits, isLocal } = this.#parts;
    if (stored.url === STAND_IN) {
      if (!isLocal) return unanswered('rejected', 'The connection is a stand-in for trials. Give it the real URL.');
      return { fate: 'sent', reply: statusLine(201), status: 201, body: { id: `TRIAL-${id.slice(-6).toUpperCase()}` } };
    }
    try {
      const connection = withSecretsOpened(vault, stored);
      const own = await this.#headersOf(connection);
      const type = own['content-type'] ?? 'application/json';
      const { method, path, data } = call;
      const body =
        data === null
          ? undefined
          : tokens.mask(typeof data === 'string' && !type.includes('json') ? data : JSON.stringify(data));
      const content =
        body === undefined ? undefined : { 'content-type': type, 'content-length': String(Buffer.byteLength(body)) };
      const headers = {
        'user-agent': 'Buckslip',
        accept: 'application/json',
        ...own,
        ...content,
        'idempotency-key': id,
      };
      const url = urlOf(connection.url, tokens.mask(path));
      const { status, retryAfter, bytes, ending } = await this.#http.send({ method, url, headers, body, ...LIMITS });

      if (status === 401 && connection.login) this.#logins.forget({ user: '', ...connection.login });
      const line = statusLine(status);
      const mayPass = status >= 500 || TEMPORARY.includes(status);
      if (ending === 'broken') return { ...unanswered('deferred', `${line}, but the answer broke off.`), status };
      if (ending === 'cut') {
        const reply = `${line}, with an answer of more than ${LIMITS.maxBytes / 2 ** 20} MB, which is not read.`;
        return { ...unanswered(mayPass ? 'deferred' : 'rejected', reply), status };
      }
      // A service may repeat a credential in its answer, and scripts must not get to see it.
      const secrets = Object.entries(own).flatMap(([name, value]) =>
        SECRET_HEADER.test(name) ? [value, ...value.split(' ').slice(1)] : [],
      );
      const text = [...secrets, connection.login?.password ?? '']
        .filter(({ length }) => length >= MIN_SECRET_LENGTH)
        .reduce((shown, secret) => shown.replaceAll(secret, HIDDEN), decodeText(bytes));
      const fate = status >= 200 && status < 300 ? 'sent' : mayPass ? 'deferred' : 'rejected';
      const pauseMs = mayPass ? parseRetryAfter(retryAfter, clock()) : undefined;
      return { fate, reply: line, status, body: parsed(text, limits.jsonDepth), pauseMs };
    } catch (error) {
      return unanswered(error instanceof ForbiddenAddress ? 'rejected' : 'deferred', whyUnanswered(error));
    }
  }

  async #headersOf({ headers = {}, login }: Connection): Promise<Record<string, string>> {
    const own = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
    if (!login) return own;
    const given = await this.#logins.credentials({ user: '', ...login });
    const authorization =
      'pass' in given
        ? `Basic ${Buffer.from(`${given.user}:${given.pass}`).toBase64()}`
        : `Bearer ${given.accessToken}`;
    return { ...own, authorization };
  }
}
