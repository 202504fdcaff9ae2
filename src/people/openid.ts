import type { Configuration } from 'openid-client';
import { normalAddress } from '../model/address.ts';
import { messageOf, Refusal } from '../model/problem.ts';
import { sha256 } from '../runtime/crypto.ts';
import type { Log } from '../runtime/log.ts';
import { isPinnedTo, pinIdentity, type Identity } from '../store/credentials.ts';
import type { Db } from '../store/sql.ts';
import { findUsers } from '../store/users.ts';
import type { ProviderSettings, SignInProof } from './sessions.ts';

export const CALLBACK_PATH = '/api/sign-in/oidc/callback';
const TIMEOUT_SECONDS = 10;

/**
 * All three values derive from one secret in the browser's cookie, so any node can finish a sign-in that another began.
 */
const checksOf = (secret: string) => ({
  expectedState: sha256(`state ${secret}`),
  expectedNonce: sha256(`nonce ${secret}`),
  pkceCodeVerifier: sha256(`verifier ${secret}`),
});

/** An OpenID provider. It is first contacted when someone signs in, so the server starts without it. */
export class OpenIdProvider {
  readonly #settings: ProviderSettings;
  readonly #callback: string;
  readonly #log: Log;
  #configuration: Configuration | undefined;

  constructor(settings: ProviderSettings, url: string, log: Log) {
    this.#settings = settings;
    this.#callback = url + CALLBACK_PATH;
    this.#log = log;
  }

  async authorizationUrl(secret: string): Promise<string> {
    const { client, configuration } = await this.#discover();
    const { expectedState, expectedNonce, pkceCodeVerifier } = checksOf(secret);
    return client.buildAuthorizationUrl(configuration, {
      redirect_uri: this.#callback,
      scope: 'openid email',
      state: expectedState,
      nonce: expectedNonce,
      code_challenge: await client.calculatePKCECodeChallenge(pkceCodeVerifier),
      code_challenge_method: 'S256',
    }).href;
  }

  /** Trades the code in the callback's query for who the provider says this is. The email is a verified one. */
  async identify(secret: string, search: string): Promise<Identity & { email: string | undefined }> {
    const { client, configuration } = await this.#discover();
    try {
      const tokens = await client.authorizationCodeGrant(
        configuration,
        new URL(this.#callback + search),
        checksOf(secret),
      );
      const claims = tokens.claims();
      if (!claims) throw new Error('there is no ID token');
      // A provider may give the email at its UserInfo endpoint alone (OpenID Connect Core §5.4).
      const { email, email_verified: isVerified } =
        'email_verified' in claims
          ? claims
          : await client.fetchUserInfo(configuration, tokens.access_token, claims.sub);
      const verified = isVerified === true && typeof email === 'string' ? normalAddress(email) : undefined;
      return { issuer: claims.iss, subject: claims.sub, email: verified };
    } catch (error) {
      // Only the message is logged, since the error's cause may hold the tokens.
      const { error: code, cause } = error as { error?: string; cause?: unknown };
      const reason = messageOf(cause instanceof Error ? cause : error);
      this.#log.warn({ reason, code }, 'a sign-in through the OpenID provider failed');
      throw new Refusal('unauthorized', 'The provider did not confirm the sign-in. Start again.');
    }
  }

  async #discover() {
    const client = await import('openid-client');
    const { issuer, clientId, clientSecret } = this.#settings;
    const server = new URL(issuer);
    const authentication = clientSecret ? client.ClientSecretBasic(clientSecret) : client.None();
    // The settings allow http on loopback only.
    const execute = [
      client.enableNonRepudiationChecks,
      ...(server.protocol === 'http:' ? [client.allowInsecureRequests] : []),
    ];
    try {
      const options = { execute, timeout: TIMEOUT_SECONDS };
      this.#configuration ??= await client.discovery(server, clientId, undefined, authentication, options);
      return { client, configuration: this.#configuration };
    } catch (error) {
      this.#log.error({ issuer, reason: messageOf(error) }, 'the OpenID provider could not be discovered');
      throw new Refusal('unavailable', "The OpenID provider is out of reach. The server's log has the details.");
    }
  }
}

/**
 * The first sign-in pins the account to its identity, so that whoever later gets the address at the provider does not
 * get the account.
 */
export async function providerProof(
  db: Db,
  { email, ...identity }: Identity & { email?: string },
): Promise<SignInProof> {
  if (!email) throw new Refusal('unauthorized', 'The provider gave no verified mail address.');
  const user = (await findUsers(db, [email])).get(email);
  if (user?.email !== email || !user.active) {
    throw new Refusal('unauthorized', `${email} is not the main address of an active account here.`);
  }
  const redeem: SignInProof['redeem'] = async ({ trx, audit }) => {
    if (await isPinnedTo(trx, email, identity)) return;
    if (!(await pinIdentity(trx, email, identity))) {
      const advice = 'An administrator can release it.';
      throw new Refusal('unauthorized', `${email}, or your identity at the provider, is pinned to another. ${advice}`);
    }
    audit('identity', email, identity);
  };
  return { user, method: 'oidc', issuedBy: email, redeem };
}
