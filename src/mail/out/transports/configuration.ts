import { Type, type Static } from 'typebox';
import { differInMethod, LoginSchema } from '../../../model/login.ts';
import { Name, OneOrMany, Options, Strict, StringMatching } from '../../../model/schema.ts';

/** The transport that all mail is handed to. */
export const DEFAULT = 'default';
/** BUCKSLIP_SMTP_URL, or the Maildir of local mode. It takes all mail while there is no `default`. */
export const BUILT_IN = 'builtin';

export const PERIOD_MS = { second: 1000, minute: 60_000, hour: 3_600_000, day: 86_400_000 };
export const DNS_NAME = '[a-z0-9_](?:[a-z0-9_-]|\\.(?=[a-z0-9_]))*';

const Patterns = (description: string) => {
  const Pattern = Type.String({ minLength: 1, maxLength: 300 });
  return Type.Union([Pattern, Type.Array(Pattern, { minItems: 1, maxItems: 500 })], { description });
};

const Conditions = Options({
  from: Patterns('The sender. `*` stands for any text, and `?` for one character.'),
  to: Patterns('The recipient. Each recipient of a message is classified alone.'),
  folder: Patterns('The folder that the mail comes from. Mail from no folder matches none.'),
  minBytes: Type.Integer({ minimum: 0, description: 'The size of the whole message, at least.' }),
  maxBytes: Type.Integer({ minimum: 0, description: 'The size of the whole message, at most.' }),
  urgent: Type.Boolean({ description: 'Someone is waiting for it: a request, or a sign-in link.' }),
});

const RuleSchema = Strict({
  ...Conditions.properties,
  use: OneOrMany(Name, { description: 'A transport, or several, of which the first that works takes the mail.' }),
});

const DkimKey = Strict({
  selector: StringMatching('a DNS label in lower case, such as "buckslip1"', DNS_NAME, 63),
  privateKey: Type.Optional(
    Type.String({ maxLength: 10_000, description: "RSA, as PEM. Left out, this selector's is kept, or one is made." }),
  ),
});

const Settings = Options({
  description: Type.String({ maxLength: 1000 }),
  host: StringMatching('a host name or an IP address', '[\\w.:-]+'),
  port: Type.Integer({ minimum: 1, maximum: 65_535 }),
  tls: Type.Enum(['implicit', 'starttls', 'none'], {
    description: 'Default: implicit on port 465, none on loopback, and otherwise starttls, which is then required.',
  }),
  ca: Type.String({ maxLength: 100_000, description: "Certificates as PEM, trusted in place of the system's." }),
  login: LoginSchema,
  connections: Type.Integer({ minimum: 1, maximum: 32, description: 'Messages at once, on each node. Default: 8.' }),
  rate: Strict(
    { messages: Type.Integer({ minimum: 1, maximum: 100_000 }), per: Type.Enum(['second', 'minute', 'hour', 'day']) },
    { description: 'The most that each node sends in any such period.' },
  ),
  dkim: Type.Record(Type.String(), DkimKey, { maxProperties: 20, description: 'Signing keys, by domain.' }),
  rules: Type.Array(RuleSchema, { minItems: 1, maxItems: 200, description: 'The first that matches is used.' }),
});

const TransportSchema = Strict({
  type: Type.Enum(['smtp', 'sendmail', 'maildir', 'discard', 'classifier']),
  ...Settings.properties,
});

export const TRANSPORT = {
  noun: 'transport',
  schema: TransportSchema,
  carriesRealMail: ({ type }: { type?: unknown }) => type === 'smtp' || type === 'sendmail',
  changesType: (before: TransportDoc, after: TransportDoc) =>
    before.type !== after.type || differInMethod(before.login, after.login),
};

export type TransportDoc = Static<typeof TransportSchema>;
export type TransportRule = Static<typeof RuleSchema>;
export type DkimKeys = NonNullable<TransportDoc['dkim']>;
