import { isIP } from 'node:net';
import { resolve } from 'node:path';
import type { SignInSettings } from '../api/people/settings.ts';
import { parseDuration, roughMs } from '../engine/time/duration.ts';
import type { SenderPolicy } from '../mail/in/senders/policy.ts';
import { isAddress, normalAddress } from '../model/address.ts';
import type { JsonObject } from '../model/json.ts';
import { DEFAULT_LIMITS, type Limits } from '../model/limits.ts';
import { isLoopback } from '../model/loopback.ts';
import { DUTIES, type DutyName } from '../model/node.ts';
import { StartError } from '../model/problem.ts';
import type { CertificateFiles } from '../operations/certificate.ts';
import { DEFAULTS } from './addresses.ts';
import { commaList, isUrl, PREFIX, Reader, type Environment } from './settings-reader.ts';
import { networksOf, senderPolicyOf, signInOf } from './trust-settings.ts';

export type { Environment };

interface Listening {
  host: string;
  port: number;
  tls: CertificateFiles | undefined;
}

export interface Settings {
  databaseUrl: string | undefined;
  dataDir: string;
  duties: DutyName[];
  http: Listening;
  /** `proxies` begin their connections with a PROXY header, which says whom they speak for. */
  smtp: Listening & { proxies: string[] | undefined };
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
  /** It believes every sender, and nobody chose that. */
  isTrial: boolean;
  signIn: SignInSettings;
  privilegedAuthors: string[];
  retryMs: number[];
  /** What becomes of outgoing mail that may or may not have arrived. */
  whenUnknown: 'resend' | 'hold';
  /** How long finished mail that belongs to no item is kept. Undefined: for ever. */
  outboxDays: number | undefined;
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

const isHost = (text: string) => isIP(text) !== 0 || /^[\w-]+(\.[\w-]+)*$/.test(text);

function addressList(text: string): string[] | undefined {
  const addresses = commaList(text).filter(Boolean);
  return addresses.every(isAddress) ? addresses.map(normalAddress) : undefined;
}

function retryWaits(text: string): number[] | undefined {
  const waits = commaList(text).map((one) => parseDuration(one));
  return waits.every((wait) => wait !== null) ? waits.map((wait) => roughMs(wait)) : undefined;
}

function certificateOf(settings: Reader, stem: string): CertificateFiles | undefined {
  const [cert, key, prefix] = [settings.text(`${stem}CERT`), settings.text(`${stem}KEY`), PREFIX + stem];
  if (cert && key) return { cert: resolve(cert), key: resolve(key), prefix };
  if (cert || key) throw new StartError(`TLS needs both ${prefix}CERT and ${prefix}KEY.`);
  return undefined;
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
    tls: certificateOf(settings, `${prefix}TLS_`),
  });
  const [http, smtp] = [listener('', DEFAULTS.port), listener('SMTP_', DEFAULTS.smtpPort)];
  const proxies = settings.read('SMTP_PROXIES', 'IP addresses with commas between', (text) =>
    commaList(text).every((one) => isIP(one)) ? commaList(text) : undefined,
  );
  const isDomain = (text: string) => isHost(text) && isIP(text) === 0;
  const domain = settings.text('DOMAIN', 'a mail domain in ASCII', isDomain)?.toLowerCase() ?? 'buckslip.localhost';
  const smtpUrl = settings.text('SMTP_URL', 'like smtp://user:password@host:587', isUrl(['smtp:', 'smtps:']));
  const address = (name: string) => settings.text(name, 'a mail address', isAddress);
  const adminEmail = normalAddress(address('ADMIN_EMAIL') ?? `admin@${domain}`);
  const importRoot = settings.text('IMPORT_ROOT');
  const senderAuth = settings.oneOf('SENDER_AUTH', ['dmarc', 'relay', 'token']);
  const isTrial = !senderAuth && !smtpUrl && isLoopback(http.host) && isLoopback(smtp.host);
  const waits = 'durations with commas between, such as 2m,30m,6h,2d';

  const all: Settings = {
    databaseUrl,
    dataDir: resolve(settings.text('DATA') ?? DEFAULTS.dataDir),
    duties: settings.someOf('DUTIES', DUTIES) ?? [...DUTIES],
    http,
    smtp: { ...smtp, tls: smtp.tls ?? http.tls, proxies },
    url: settings.text('URL', 'like https://flow.example.com', isUrl(['http:', 'https:']))?.replace(/\/+$/, ''),
    domain,
    smtpUrl,
    adminEmail,
    adminToken: settings.text('ADMIN_TOKEN', '16 or more characters, with no spaces', (text) =>
      /^[!-~]{16,}$/.test(text),
    ),
    secret: settings.text('SECRET', '32 or more random characters', (text) => text.length >= 32),
    senderPolicy: senderPolicyOf(settings, senderAuth ?? (isTrial ? 'token' : 'dmarc')),
    isTrial,
    signIn: signInOf(settings),
    privilegedAuthors: settings.read('PRIVILEGED_AUTHORS', 'addresses with commas between', addressList) ?? [],
    retryMs: settings.read('RETRY', waits, retryWaits) ?? retryWaits('2m,30m,6h,2d') ?? [],
    whenUnknown: settings.oneOf('UNKNOWN_FATE', ['resend', 'hold']) ?? 'resend',
    outboxDays: settings.integer('OUTBOX_DAYS', 1, 36_500),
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
