import type { ProviderSettings, SignInSettings } from '../api/people/settings.ts';
import { trustedRelaysFault } from '../mail/in/senders/networks.ts';
import type { SenderPolicy } from '../mail/in/senders/policy.ts';
import { isLoopback } from '../model/loopback.ts';
import { StartError } from '../model/problem.ts';
import { SIGN_IN_METHODS } from '../model/user.ts';
import { commaList, isUrl, PREFIX, type Reader } from './settings-reader.ts';

// Whom the server believes: the senders of mail, and those who sign in.

const LOOPBACK = '127.0.0.0/8, ::1';

export function networksOf(settings: Reader, name: string): string[] | undefined {
  const expected = 'IP addresses or ranges such as 192.0.2.0/24, with commas between';
  return settings.read(name, expected, (text) => (trustedRelaysFault(commaList(text)) ? undefined : commaList(text)));
}

export function senderPolicyOf(settings: Reader, mode: SenderPolicy['mode']): SenderPolicy {
  const authservId = settings.text('AUTHSERV_ID');
  const microsoftTenant = settings.text('MICROSOFT_TENANT', "the tenant's id", (text) => /^[\da-f-]{36}$/i.test(text));
  const trustedRelays = commaList(settings.text('TRUSTED_RELAYS') ?? LOOPBACK);
  if (mode !== 'relay') return { mode };
  if (!authservId && !microsoftTenant) {
    throw new StartError(`${PREFIX}SENDER_AUTH=relay needs ${PREFIX}AUTHSERV_ID, or ${PREFIX}MICROSOFT_TENANT.`);
  }
  const fault = trustedRelaysFault(trustedRelays);
  if (fault) throw new StartError(`${PREFIX}TRUSTED_RELAYS: ${fault}`);
  return { mode, authservId, microsoftTenant, trustedRelays };
}

/** Over plain http, anyone on the way could pose as the provider. */
function isIssuer(text: string): boolean {
  return isUrl(['https:'])(text) || (isUrl(['http:'])(text) && isLoopback(new URL(text).hostname));
}

function providerOf(settings: Reader): ProviderSettings | undefined {
  const issuer = settings.text('OIDC_ISSUER', 'like https://login.example.com', isIssuer);
  const [clientId, clientSecret] = [settings.text('OIDC_CLIENT_ID'), settings.text('OIDC_CLIENT_SECRET')];
  if (issuer && clientId) return { issuer, clientId, clientSecret };
  if (!issuer && !clientId && !clientSecret) return undefined;
  throw new StartError(`OpenID Connect needs both ${PREFIX}OIDC_ISSUER and ${PREFIX}OIDC_CLIENT_ID.`);
}

export function signInOf(settings: Reader): SignInSettings {
  const provider = providerOf(settings);
  const chosen = settings.someOf('SIGN_IN', SIGN_IN_METHODS);
  // Other ways in would get round the provider's second factor, so beside it they must be asked for.
  const methods = chosen ?? (provider ? ['oidc'] : ['password', 'mail']);
  if (methods.includes('oidc') && !provider) throw new StartError(`${PREFIX}SIGN_IN=oidc needs ${PREFIX}OIDC_ISSUER.`);
  return {
    methods,
    sessionMs: (settings.integer('SESSION_HOURS', 1, 720) ?? 12) * 3600_000,
    trustedProxies: networksOf(settings, 'TRUSTED_PROXIES') ?? commaList(LOOPBACK),
    provider: methods.includes('oidc') ? provider : undefined,
  };
}
