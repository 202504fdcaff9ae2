import type { SenderPolicy } from '../mail/in/senders/policy.ts';
import { isLoopback, normalAddress } from '../model/address.ts';
import { SCRIPT_SETTINGS } from '../model/limits.ts';
import { StartError } from '../model/problem.ts';
import { didYouMean } from '../model/schema.ts';
import type { CertificateFiles } from '../operations/certificate.ts';
import type { ProviderSettings, SignInSettings } from '../people/sessions.ts';
import {
  SETTING_KEYS,
  SETTINGS,
  variableOf,
  VARIABLES,
  type Declaration,
  type Environment,
  type SettingKey,
} from './setting-list.ts';

type ValueOf<Setting extends Declaration> =
  NonNullable<ReturnType<Setting['type']['parse']>> | (Setting extends { default: string } ? never : undefined);

/** Each setting by itself, checked and with its default. */
type Values = { [Key in SettingKey]: ValueOf<(typeof SETTINGS)[Key]> };

export type { Environment };
export type ServerSettings = ReturnType<typeof readSettings>;

/** Checks every setting, and adds what follows from several together. A wrong one is a `StartError` that names it. */
export function readSettings(environment: Environment) {
  refuseMisspeltNames(environment);
  const values = Object.fromEntries(SETTING_KEYS.map((key) => [key, readValue(environment, key)])) as Values;
  const adminEmail = values.adminEmail ?? normalAddress(`admin@${values.domain}`);
  const tls = certificateOf('BUCKSLIP_TLS_', values.tlsCert, values.tlsKey);
  const smtpTls = certificateOf('BUCKSLIP_SMTP_TLS_', values.smtpTlsCert, values.smtpTlsKey) ?? tls;
  const isTrial = !values.senderAuth && !values.smtpUrl && isLoopback(values.host) && isLoopback(values.smtpHost);
  return {
    ...values,
    adminEmail,
    alertEmail: values.alertEmail ?? adminEmail,
    privilegedAuthors: values.privilegedAuthors ?? [],
    webhookNetworks: values.webhookNetworks ?? [],
    http: { host: values.host, port: values.port, tls },
    smtp: { host: values.smtpHost, port: values.smtpPort, tls: smtpTls },
    /** Whether the site believes every sender although nobody chose that. */
    isTrial,
    senderPolicy: senderPolicyOf(values, isTrial),
    signIn: signInOf(values),
    limits: { messageBytes: values.maxMessage, fieldsBytes: values.maxFields, jsonDepth: values.maxDepth },
    scriptVariables: Object.fromEntries(
      Object.entries(environment).filter(([name]) => name.startsWith(SCRIPT_SETTINGS)),
    ),
  };
}

/** A wrong value is never shown, since it may be a secret. An empty one means the default. */
function readValue(environment: Environment, key: SettingKey): unknown {
  const { type, default: fallback }: Declaration = SETTINGS[key];
  const text = environment[variableOf(key)]?.trim() || fallback;
  if (text === undefined) return undefined;
  const value = type.parse(text);
  if (value === undefined) throw new StartError(`${variableOf(key)} must be ${type.expected}.`);
  return value;
}

/** A "did you mean" for a name. The prefix is left out of the comparison, or any two names would look alike. */
export function suggestVariable(name: string): string | undefined {
  const stemOf = (variable: string) => variable.replace(/^(?!DATABASE_)[^_]*_/i, '');
  const stems = VARIABLES.map(stemOf);
  const advice = didYouMean(stemOf(name), stems);
  return advice?.replace(/(?<=")\w+/, (stem) => VARIABLES[stems.indexOf(stem)] ?? stem);
}

/**
 * A misspelt name would leave a default in force without a word. Other unknown names are let through here, though not
 * in `.env`, because Kubernetes sets the likes of BUCKSLIP_SERVICE_HOST by itself.
 */
function refuseMisspeltNames(environment: Environment): void {
  for (const name of Object.keys(environment)) {
    if (!name.startsWith('BUCKSLIP_') || name.startsWith(SCRIPT_SETTINGS) || VARIABLES.includes(name)) continue;
    const advice = suggestVariable(name);
    if (advice) throw new StartError(`${name} is no setting; ${advice}`);
  }
}

function certificateOf(prefix: string, cert?: string, key?: string): CertificateFiles | undefined {
  if (cert && key) return { cert, key, prefix };
  if (cert || key) throw new StartError(`TLS needs both ${prefix}CERT and ${prefix}KEY.`);
  return undefined;
}

function senderPolicyOf(values: Values, isTrial: boolean): SenderPolicy {
  const { senderAuth: mode = isTrial ? 'token' : 'dmarc', authservId, microsoftTenant, trustedRelays } = values;
  if (mode !== 'relay') return { mode };
  if (authservId || microsoftTenant) return { mode, authservId, microsoftTenant, trustedRelays };
  throw new StartError('BUCKSLIP_SENDER_AUTH=relay needs BUCKSLIP_AUTHSERV_ID, or BUCKSLIP_MICROSOFT_TENANT.');
}

function providerOf(values: Values): ProviderSettings | undefined {
  const { oidcIssuer: issuer, oidcClientId: clientId, oidcClientSecret: clientSecret } = values;
  if (issuer && clientId) return { issuer, clientId, clientSecret };
  if (!issuer && !clientId && !clientSecret) return undefined;
  throw new StartError('OpenID Connect needs both BUCKSLIP_OIDC_ISSUER and BUCKSLIP_OIDC_CLIENT_ID.');
}

function signInOf(values: Values): SignInSettings {
  const provider = providerOf(values);
  // Other ways in would get round the provider's second factor, so beside it they must be asked for.
  const methods = values.signIn ?? (provider ? ['oidc'] : ['password', 'mail']);
  if (methods.includes('oidc') && !provider) throw new StartError('BUCKSLIP_SIGN_IN=oidc needs BUCKSLIP_OIDC_ISSUER.');
  return {
    methods,
    sessionMs: values.sessionHours * 3600_000,
    trustedProxies: values.trustedProxies,
    provider: methods.includes('oidc') ? provider : undefined,
  };
}
