import { isIP } from 'node:net';
import { resolve } from 'node:path';
import type { ProviderSettings, SignInSettings } from '../api/people/settings.ts';
import { parseDuration, roughMs } from '../engine/time/duration.ts';
import { trustedRelaysFault } from '../mail/in/senders/networks.ts';
import type { SenderPolicy } from '../mail/in/senders/policy.ts';
import { isAddress, normalAddress } from '../model/address.ts';
import type { JsonObject } from '../model/json.ts';
import { DEFAULT_LIMITS, SCRIPT_SETTINGS, type Limits } from '../model/limits.ts';
import { StartError } from '../model/problem.ts';
import { didYouMean } from '../model/schema.ts';
import { DEFAULTS } from './defaults.ts';
import { SIGN_IN_METHODS, type SignInMethod } from '../model/user.ts';

export type Environment = Record<string, string | undefined>;

export interface Settings {
  databaseUrl: string | undefined;
  dataDir: string;
  http: { host: string; port: number };
  smtp: { host: string; port: number };
  /** Undefined: the address that the server listens on. */
  url: string | undefined;
  domain: string;
  /** Undefined: local mode. */
  smtpUrl: string | undefined;
  adminEmail: string;
  /** Undefined: the one kept in the data folder. */
  adminToken: string | undefined;
  /** Undefined: the one kept in the data folder. */
  secret: string | undefined;
  senderPolicy: SenderPolicy;
  signIn: SignInSettings;
  privilegedAuthors: string[];
  retryMs: number[];
  /** What becomes of outgoing mail that may or may not have arrived. */
  whenUnknown: 'resend' | 'hold';
  alertEmail: string;
  sendmail: string;
  /** Undefined: `soffice`, if that is on the PATH. */
  office: string | undefined;
  /** Watched folders must be below it. Undefined: there can be none. */
  importRoot: string | undefined;
  /** The private addresses and ranges that webhooks may go to. */
  webhookNetworks: string[];
  limits: Limits;
  logLevel: string;
}

const PREFIX = 'BUCKSLIP_';
const LOOPBACK = '127.0.0.0/8, ::1';
const BYTES_IN: Record<string, number> = { '': 1, kb: 2 ** 10, mb: 2 ** 20 };
/** As base64, a larger message would pass the longest string that Node.js can hold. */
const MOST_BYTES = 200 * 2 ** 20;

/** Reads settings by name, and remembers which names there are. */
class Reader {
  /** The commands that are clients of the API read TOKEN. */
  readonly #known = ['TOKEN'];
  readonly #environment: Environment;

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  /** `parse` gives undefined for a wrong value. That is never shown, since it may be a secret. */
  read<T>(name: string, expected: string, parse: (text: string) => T | undefined): T | undefined {
    this.#known.push(name);
    const text = this.#environment[PREFIX + name]?.trim();
    if (!text) return undefined;
    const value = parse(text);
    if (value === undefined) throw new StartError(`${PREFIX}${name} must be ${expected}.`);
    return value;
  }

  text(name: string, expected = '', isRight: (text: string) => boolean = () => true): string | undefined {
    return this.read(name, expected, (text) => (isRight(text) ? text : undefined));
  }

  oneOf<T extends string>(name: string, values: T[]): T | undefined {
    return this.read(name, `one of ${values.join(', ')}`, (text) => values.find((one) => one === text.toLowerCase()));
  }

  integer(name: string, least: number, most: number): number | undefined {
    const fits = (text: string) => /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most;
    return this.read(name, `a number from ${least} to ${most}`, (text) => (fits(text) ? Number(text) : undefined));
  }

  size(name: string): number | undefined {
    return this.read(name, 'a size from 1KB to 200MB, such as 50MB', (text) => {
      const [, count, unit = ''] = /^(\d+) ?([km]b)?$/.exec(text.toLowerCase()) ?? [];
      const bytes = Number(count) * (BYTES_IN[unit] ?? 1);
      return bytes >= 1024 && bytes <= MOST_BYTES ? bytes : undefined;
    });
  }

  /** A misspelt name would leave a default in force without a word. */
  refuseNearMisses(): void {
    for (const name of Object.keys(this.#environment).filter((one) => one.startsWith(PREFIX))) {
      const stem = name.slice(PREFIX.length);
      const advice =
        this.#known.includes(stem) || name.startsWith(SCRIPT_SETTINGS) ? undefined : didYouMean(stem, this.#known);
      if (advice) throw new StartError(`${name} is no setting; ${advice.replace('"', `"${PREFIX}`)}`);
    }
  }
}

const isUrl = (schemes: string[]) => (text: string) => URL.canParse(text) && schemes.includes(new URL(text).protocol);
const isHost = (text: string) => isIP(text) !== 0 || /^[\w-]+(\.[\w-]+)*$/.test(text);
const isLoopback = (host: string) =>
  host === 'localhost' || host === '::1' || (isIP(host) === 4 && host.startsWith('127.'));
const commaList = (text: string) => text.split(',').map((one) => one.trim());

function addressList(text: string): string[] | undefined {
  const addresses = commaList(text).filter(Boolean);
  return addresses.every(isAddress) ? addresses.map(normalAddress) : undefined;
}

function retryWaits(text: string): number[] | undefined {
  const waits = commaList(text).map((one) => parseDuration(one));
  return waits.every((wait) => wait !== null) ? waits.map((wait) => roughMs(wait)) : undefined;
}

function networksOf(settings: Reader, name: string): string[] | undefined {
  const expected = 'IP addresses or ranges such as 192.0.2.0/24, with commas between';
  return settings.read(name, expected, (text) => (trustedRelaysFault(commaList(text)) ? undefined : commaList(text)));
}

function senderPolicyOf(settings: Reader, isTrial: boolean): SenderPolicy {
  const mode = settings.oneOf('SENDER_AUTH', ['dmarc', 'relay', 'token']) ?? (isTrial ? 'token' : 'dmarc');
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

function methodList(text: string): SignInMethod[] | undefined {
  const named = new Set(commaList(text.toLowerCase()));
  const methods = SIGN_IN_METHODS.filter((method) => named.has(method));
  return methods.length === named.size ? methods : undefined;
}

function signInOf(settings: Reader): SignInSettings {
  const provider = providerOf(settings);
  const chosen = settings.read('SIGN_IN', `some of ${SIGN_IN_METHODS.join(', ')}, with commas between`, methodList);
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

/** Checks every setting. A wrong one is a `StartError` that names it. */
export function readSettings(environment: Environment): Settings {
  const settings = new Reader(environment);
  const databaseUrl = environment.DATABASE_URL?.trim() || undefined;
  if (databaseUrl && !/^postgres(ql)?:\/\//.test(databaseUrl)) {
    throw new StartError('DATABASE_URL must be like postgres://user:password@host/database.');
  }
  const listener = (prefix: string, port: number) => ({
    host: settings.text(`${prefix}HOST`, 'a host name or an IP address', isHost) ?? DEFAULTS.host,
    port: settings.integer(`${prefix}PORT`, 0, 65_535) ?? port,
  });
  const [http, smtp] = [listener('', DEFAULTS.port), listener('SMTP_', DEFAULTS.smtpPort)];
  const isDomain = (text: string) => isHost(text) && isIP(text) === 0;
  const domain = settings.text('DOMAIN', 'a mail domain in ASCII', isDomain)?.toLowerCase() ?? 'buckslip.localhost';
  const smtpUrl = settings.text('SMTP_URL', 'like smtp://user:password@host:587', isUrl(['smtp:', 'smtps:']));
  const address = (name: string) => settings.text(name, 'a mail address', isAddress);
  const adminEmail = normalAddress(address('ADMIN_EMAIL') ?? `admin@${domain}`);
  const importRoot = settings.text('IMPORT_ROOT');
  const waits = 'durations with commas between, such as 2m,30m,6h,2d';

  const all: Settings = {
    databaseUrl,
    dataDir: resolve(settings.text('DATA') ?? DEFAULTS.dataDir),
    http,
    smtp,
    url: settings.text('URL', 'like https://flow.example.com', isUrl(['http:', 'https:']))?.replace(/\/+$/, ''),
    domain,
    smtpUrl,
    adminEmail,
    adminToken: settings.text('ADMIN_TOKEN', '16 or more characters, with no spaces', (text) =>
      /^[!-~]{16,}$/.test(text),
    ),
    secret: settings.text('SECRET', '32 or more random characters', (text) => text.length >= 32),
    senderPolicy: senderPolicyOf(settings, !smtpUrl && isLoopback(http.host) && isLoopback(smtp.host)),
    signIn: signInOf(settings),
    privilegedAuthors: settings.read('PRIVILEGED_AUTHORS', 'addresses with commas between', addressList) ?? [],
    retryMs: settings.read('RETRY', waits, retryWaits) ?? retryWaits('2m,30m,6h,2d') ?? [],
    whenUnknown: settings.oneOf('UNKNOWN_FATE', ['resend', 'hold']) ?? 'resend',
    alertEmail: normalAddress(address('ALERT_EMAIL') ?? adminEmail),
    sendmail: settings.text('SENDMAIL') ?? '/usr/sbin/sendmail',
    office: settings.text('LIBREOFFICE'),
    importRoot: importRoot && resolve(importRoot),
    webhookNetworks: networksOf(settings, 'WEBHOOK_NETWORKS') ?? [],
    limits: {
      messageBytes: settings.size('MAX_MESSAGE') ?? DEFAULT_LIMITS.messageBytes,
      fieldsBytes: settings.size('MAX_FIELDS') ?? DEFAULT_LIMITS.fieldsBytes,
      jsonDepth: settings.integer('MAX_DEPTH', 8, 500) ?? DEFAULT_LIMITS.jsonDepth,
    },
    logLevel: settings.oneOf('LOG_LEVEL', ['debug', 'info', 'warn', 'error', 'silent']) ?? 'info',
  };
  settings.refuseNearMisses();
  return all;
}

/** The settings that bear on whom Buckslip trusts, without their secrets. A change to them goes into the audit trail. */
export function auditedSettings(settings: Settings): JsonObject {
  const { domain, adminEmail, senderPolicy, limits, privilegedAuthors } = settings;
  const { provider } = settings.signIn;
  const signIn = { ...settings.signIn, provider: provider && { ...provider, clientSecret: undefined } };
  return JSON.parse(
    JSON.stringify({ domain, adminEmail, senderPolicy, limits, privilegedAuthors, signIn }),
  ) as JsonObject;
}
