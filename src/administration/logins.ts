import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { checkLogin, type Login } from '../model/login.ts';
import { messageOf } from '../model/problem.ts';
import type { Clock } from '../runtime/clock.ts';
import { KeyedMutex } from '../runtime/concurrency.ts';
import { sha256, type Vault } from '../runtime/crypto.ts';
import { leaseRefreshToken, releaseRefreshToken } from '../store/site.ts';
import type { Db } from '../store/sql.ts';

export type Credentials = { user: string; pass: string } | { user: string; accessToken: string };

export interface LoginDeps {
  db: Db;
  clock: Clock;
  vault: Vault;
}

const TIMEOUT_SECONDS = 10;
const LEASE_MS = 15_000;
const LEASE_POLL_MS = 250;
/** The lifetime to assume where a provider gives none, as RFC 6749 §5.1 allows. */
const ASSUMED_SECONDS = 300;
/** The part of its lifetime for which a token is used. */
const USED_FRACTION = 0.8;

/** The cache key of a token. It leaves out the user, so that one token serves all the mailboxes of one client. */
const grantOf = ({ tokenUrl, clientId, clientSecret, scope, refreshToken }: Login): string =>
  sha256(JSON.stringify([tokenUrl, clientId, clientSecret, scope, refreshToken]));

async function requestToken({ tokenUrl = '', clientId = '', clientSecret, scope, refreshToken }: Login) {
  const client = await import('openid-client');
  const configuration = new client.Configuration(
    { issuer: tokenUrl, token_endpoint: tokenUrl },
    clientId,
    clientSecret,
  );
  configuration.timeout = TIMEOUT_SECONDS;
  // checkLogin allows http on loopback only.
  if (new URL(tokenUrl).protocol === 'http:') client.allowInsecureRequests(configuration);
  // An ID token is of no use here, and would be refused for naming an issuer that we were never told.
  configuration[client.customFetch] = async (url, options) => {
    const response = await fetch(url, options as RequestInit);
    return response.ok ? Response.json({ ...((await response.json()) as object), id_token: undefined }) : response;
  };
  const parameters: Record<string, string> = scope ? { scope } : {};
  try {
    return await (refreshToken
      ? client.refreshTokenGrant(configuration, refreshToken, parameters)
      : client.clientCredentialsGrant(configuration, parameters));
  } catch (error) {
    const { error: code, error_description: description, cause } = error as Record<string, unknown>;
    const said = [code, description].filter((part) => typeof part === 'string').join(': ');
    const reason =
      said || (cause instanceof Response ? `HTTP ${cause.status}` : messageOf(cause instanceof Error ? cause : error));
    // oxlint-disable-next-line preserve-caught-error -- the cause may hold tokens, and errors are logged
    throw new Error(`${new URL(tokenUrl).host} gave no OAuth2 token (${reason.slice(0, 300)})`);
  }
}

/** Turns decrypted login settings into the credentials for an SMTP or IMAP server. */
export class Logins {
  readonly #deps: LoginDeps;
  readonly #tokens = new LRUCache<string, { accessToken: string; renewAt: number }>({ max: 5000 });
  readonly #mutex = new KeyedMutex();

  constructor(deps: LoginDeps) {
    this.#deps = deps;
  }

  /** Call it for each new connection. Its error names the cause, and holds no secret. */
  async credentials(login: Login): Promise<Credentials> {
    checkLogin(login);
    const { user, password } = login;
    if (password) return { user, pass: password };
    const grant = grantOf(login);
    return { user, accessToken: await this.#mutex.run(grant, () => this.#accessToken(grant, login)) };
  }

  /** Call it when a server refuses the credentials, since a token may be revoked before it expires. */
  forget(login: Login): void {
    this.#tokens.delete(grantOf(login));
  }

  async #accessToken(grant: string, login: Login): Promise<string> {
    const now = this.#deps.clock();
    const known = this.#tokens.get(grant);
    if (known && now < known.renewAt) return known.accessToken;
    const { access_token: accessToken, expires_in: seconds = ASSUMED_SECONDS } = await (login.refreshToken
      ? this.#refresh(login, sha256(login.refreshToken))
      : requestToken(login));
    this.#tokens.set(grant, { accessToken, renewAt: now + seconds * 1000 * USED_FRACTION });
    return accessToken;
  }

  /**
   * Only one node refreshes at a time, since a provider that sees a replaced token again revokes its successors (RFC
   * 9700 §4.14.2).
   */
  async #refresh(login: Login, firstHash: string) {
    const { db, vault } = this.#deps;
    const { sealed } = await this.#lease(firstHash);
    let successor: string | undefined;
    try {
      const answer = await requestToken(sealed ? { ...login, refreshToken: vault.open(sealed) } : login);
      successor = answer.refresh_token && vault.seal(answer.refresh_token);
      return answer;
    } finally {
      await releaseRefreshToken(db, firstHash, successor);
    }
  }

  async #lease(firstHash: string): Promise<{ sealed: string | null }> {
    const { db, clock } = this.#deps;
    for (let waited = 0; waited <= LEASE_MS; waited += LEASE_POLL_MS) {
      const row = await leaseRefreshToken(db, firstHash, new Date(clock()), new Date(clock() + LEASE_MS));
      if (row) return row;
      await sleep(LEASE_POLL_MS);
    }
    throw new Error('another node is still renewing the OAuth2 token');
  }
}
