import { DEFAULT_LIMITS } from '../model/limits.ts';
import { DUTIES } from '../model/node.ts';
import * as types from './setting-types.ts';

// Every command loads this file, so it must not import anything that is slow to load, such as a schema.

export type Environment = Record<string, string | undefined>;

export interface Declaration {
  type: types.SettingType<unknown, unknown>;
  /** As it would be written in the environment. */
  default?: string;
  /** In place of `default`, the words for one that `readSettings` works out, or that is not a value. */
  otherwise?: string;
  help: string;
}

const LOOPBACK = '127.0.0.0/8,::1';
const megabytes = (bytes: number) => `${bytes / 2 ** 20}MB`;

/**
 * Every setting of the server. An entry `smtpUrl` here gives the variable BUCKSLIP_SMTP_URL, the library's option
 * `smtpUrl`, a line of `buckslip serve --help`, and `settings.smtpUrl` in the code.
 */
export const SETTINGS = {
  databaseUrl: {
    type: types.checked('like postgres://user:password@host/database', (text) => /^postgres(ql)?:\/\//.test(text)),
    otherwise: 'an embedded database',
    help: 'a PostgreSQL server',
  },
  data: { type: types.path, default: 'data', help: 'the data folder' },
  secret: {
    type: types.checked('32 or more random characters', (text) => text.length >= 32),
    otherwise: 'random, kept in the data folder',
    help: 'what reply tokens, seals and stored passwords are protected with',
  },
  adminEmail: { type: types.address, otherwise: 'admin@DOMAIN', help: 'the first administrator' },
  adminToken: {
    type: types.checked('16 or more characters, with no spaces', (text) => /^[!-~]{16,}$/.test(text)),
    otherwise: 'random, kept in the data folder',
    help: "the server's own token, which acts as that administrator",
  },
  alertEmail: { type: types.address, otherwise: 'that administrator', help: 'who is told of incidents' },
  duties: { type: types.someOf(...DUTIES), default: DUTIES.join(), help: 'the work of this node' },
  confirmChange: { type: types.text, help: "the code that confirms a change of the site's mail settings" },
  logLevel: {
    type: types.oneOf('debug', 'info', 'warn', 'error', 'silent'),
    default: 'info',
    help: 'how much is logged: debug, info, warn, error or silent',
  },

  host: { type: types.host, default: '127.0.0.1', help: 'the address on which HTTP listens' },
  port: { type: types.port, default: '8025', help: 'the port on which HTTP listens' },
  url: { type: types.publicUrl, otherwise: 'that address and port', help: 'the address that browsers use' },
  tlsCert: { type: types.path, help: 'a certificate for HTTPS, as a PEM file' },
  tlsKey: { type: types.path, help: "that certificate's key, as a PEM file" },
  trustedProxies: { type: types.networks, default: LOOPBACK, help: 'whose X-Forwarded-For is believed' },
  signIn: {
    type: types.someOf('password', 'mail', 'oidc'),
    otherwise: 'password,mail; with a provider, oidc',
    help: 'the ways to sign in',
  },
  sessionHours: { type: types.integer(1, 720), default: '12', help: 'how long a session lasts' },
  oidcIssuer: { type: types.issuerUrl, help: "the OpenID provider's URL" },
  oidcClientId: { type: types.text, help: "Buckslip's id at that provider" },
  oidcClientSecret: { type: types.text, otherwise: 'a public client', help: "Buckslip's secret at that provider" },

  domain: { type: types.mailDomain, default: 'buckslip.localhost', help: "a folder's address is FOLDER@DOMAIN" },
  smtpHost: { type: types.host, default: '127.0.0.1', help: 'the address on which SMTP listens' },
  smtpPort: { type: types.port, default: '2525', help: 'the port on which SMTP listens' },
  smtpTlsCert: { type: types.path, otherwise: 'that of HTTPS', help: 'a certificate for STARTTLS, as a PEM file' },
  smtpTlsKey: { type: types.path, help: "that certificate's key, as a PEM file" },
  smtpProxies: { type: types.ipAddresses, help: 'who begins SMTP connections with a PROXY header' },
  senderAuth: {
    type: types.oneOf('dmarc', 'relay', 'token'),
    otherwise: 'dmarc; in a trial, token',
    help: 'how senders are verified: dmarc, relay or token',
  },
  authservId: { type: types.text, help: 'the name of the relay whose Authentication-Results are believed' },
  microsoftTenant: {
    type: types.checked("the tenant's id", (text) => /^[\da-f-]{36}$/i.test(text)),
    help: 'the Microsoft 365 tenant whose Authentication-Results are believed',
  },
  trustedRelays: { type: types.networks, default: LOOPBACK, help: 'the addresses of that relay or tenant' },
  importRoot: { type: types.path, help: 'the directory that holds all watched folders' },

  smtpUrl: { type: types.smtpUrl, otherwise: 'mail stays in the data folder', help: 'the relay for outgoing mail' },
  retry: { type: types.durations, default: '2m,30m,6h,2d', help: 'the waits between attempts to send' },
  unknownFate: {
    type: types.oneOf('resend', 'hold'),
    default: 'resend',
    help: 'whether to resend or hold mail that may have arrived',
  },
  outboxDays: {
    type: types.integer(1, 36_500),
    default: '90',
    help: 'how many days finished mail that belongs to no item is kept',
  },
  sendmail: { type: types.text, default: '/usr/sbin/sendmail', help: 'the program of sendmail transports' },
  webhookNetworks: { type: types.networks, help: 'the private addresses that webhooks and connections may call' },

  maxMessage: { type: types.size, default: megabytes(DEFAULT_LIMITS.messageBytes), help: 'the largest message' },
  maxFields: {
    type: types.size,
    default: megabytes(DEFAULT_LIMITS.fieldsBytes),
    help: "the largest size of an item's fields, as JSON",
  },
  maxDepth: {
    type: types.integer(8, 500),
    default: String(DEFAULT_LIMITS.jsonDepth),
    help: 'how deeply fields may be nested',
  },
  libreoffice: { type: types.text, otherwise: 'soffice on the PATH', help: 'the program that converts to PDF' },
  tesseract: { type: types.text, otherwise: 'tesseract on the PATH', help: 'the program that reads scans' },
  ocrLanguages: {
    type: types.checked('like eng+deu', (text) => /^\w+(?:\+\w+)*$/.test(text)),
    default: 'eng+deu+fra+spa+nld+ita+por',
    help: 'the languages of scans, of which Tesseract uses those that it has',
  },
  privilegedAuthors: { type: types.addresses, help: 'who may publish privileged tables' },
} satisfies Record<string, Declaration>;

export type SettingKey = keyof typeof SETTINGS;
export const SETTING_KEYS = Object.keys(SETTINGS) as SettingKey[];

/** DATABASE_URL has no prefix, since hosting services set it under that name. */
export const variableOf = (key: SettingKey): string =>
  `${key === 'databaseUrl' ? '' : 'BUCKSLIP_'}${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

/** The names that Buckslip reads, apart from those for scripts. BUCKSLIP_TOKEN is for commands that call the API. */
export const VARIABLES = [...SETTING_KEYS.map(variableOf), 'BUCKSLIP_TOKEN'];

/** A variable and what it means, for each setting. */
export const settingsHelp = (): [variable: string, meaning: string][] =>
  SETTING_KEYS.map((key) => {
    const { help, otherwise, default: fallback = otherwise }: Declaration = SETTINGS[key];
    return [variableOf(key), fallback ? `${help} (default: ${fallback})` : help];
  });
