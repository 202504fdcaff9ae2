import { Type, type Static } from 'typebox';
import type { Environment } from './settings.ts';
import { DUTIES } from '../model/node.ts';
import { StartError } from '../model/problem.ts';
import { checker, describeFindings, Options } from '../model/schema.ts';
import { SIGN_IN_METHODS } from '../model/user.ts';

const Text = Type.String();
const Texts = Type.Array(Text);
const Whole = Type.Integer();
const Size = Type.Union([Whole, Text]);

const SettingsSchema = Options({
  data: Text,
  databaseUrl: Text,
  url: Text,
  host: Text,
  port: Whole,
  smtpHost: Text,
  smtpPort: Whole,
  smtpUrl: Text,
  domain: Text,
  adminEmail: Text,
  adminToken: Text,
  secret: Text,
  senderAuth: Type.Enum(['dmarc', 'relay', 'token']),
  authservId: Text,
  microsoftTenant: Text,
  trustedRelays: Texts,
  trustedProxies: Texts,
  signIn: Type.Array(Type.Enum(SIGN_IN_METHODS), { minItems: 1 }),
  sessionHours: Whole,
  oidcIssuer: Text,
  oidcClientId: Text,
  oidcClientSecret: Text,
  privilegedAuthors: Texts,
  retry: Texts,
  unknownFate: Type.Enum(['resend', 'hold']),
  outboxDays: Whole,
  alertEmail: Text,
  webhookNetworks: Texts,
  sendmail: Text,
  libreoffice: Text,
  importRoot: Text,
  duties: Type.Array(Type.Enum(DUTIES)),
  tlsCert: Text,
  tlsKey: Text,
  smtpTlsCert: Text,
  smtpTlsKey: Text,
  smtpProxies: Texts,
  maxMessage: Size,
  maxFields: Size,
  maxDepth: Whole,
  logLevel: Type.Enum(['debug', 'info', 'warn', 'error', 'silent']),
});
const checkSettings = checker(SettingsSchema);

/** The server's settings: `smtpUrl` is BUCKSLIP_SMTP_URL. A port is opened only if `port` or `smtpPort` is given. */
export type Settings = Static<typeof SettingsSchema>;

const variableOf = (key: string) =>
  `${key === 'databaseUrl' ? '' : 'BUCKSLIP_'}${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

/** The same checks and defaults then hold as for `buckslip serve`. */
export function environmentOf(given: Settings): Environment {
  const { value: settings, findings } = checkSettings(given);
  if (findings) throw new StartError(`The settings are not right: ${describeFindings(findings)}`);
  // An empty variable means the default, which for a list of the trusted is not "nobody".
  const empty = (['trustedRelays', 'trustedProxies', 'retry', 'duties'] as const).find(
    (key) => settings[key]?.length === 0,
  );
  if (empty) throw new StartError(`${empty} cannot be empty. Leave it out for the default.`);
  // A trial, which believes every sender, is known by its loopback listeners. They say nothing of a host's own.
  const senderAuth = settings.senderAuth ?? (settings.url ? 'dmarc' : undefined);
  const entries = Object.entries({ ...settings, senderAuth });
  return Object.fromEntries(entries.map(([key, value]) => [variableOf(key), value?.toString()]));
}

/** A message about environment variables, reworded to name the keys that stand for them. */
export function inKeys(message: string): string {
  const keys = new Map(Object.keys(SettingsSchema.properties).map((key) => [variableOf(key), key]));
  return message.replace(/\b(?:BUCKSLIP|DATABASE)_\w+/g, (variable) => keys.get(variable) ?? variable);
}
