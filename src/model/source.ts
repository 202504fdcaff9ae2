import { Type, type Static } from 'typebox';
import { checkLogin, differInMethod, LoginSchema } from './login.ts';
import { isLoopback } from './address.ts';
import { badValue } from './problem.ts';
import { StringMatching, Name, Nullable, Options, Strict } from './schema.ts';

const MailboxName = StringMatching('the name of a mailbox, on one line', '\\P{Cc}+', 500);

const Settings = Options({
  port: Type.Integer({ minimum: 1, maximum: 65_535, description: 'Default: 993 with implicit TLS, or else 143.' }),
  tls: Type.Enum(['implicit', 'starttls', 'none'], {
    description: 'Default: implicit. On loopback it is none, and elsewhere on port 143 starttls.',
  }),
  ca: Type.String({ maxLength: 100_000, description: 'Certificates in PEM, trusted in place of the usual ones.' }),
  mailbox: MailboxName,
  folder: Nullable(Name),
  since: StringMatching('a date such as 2030-03-04', '\\d{4}-\\d\\d-\\d\\d'),
  after: Type.Enum(['keep', 'markRead', 'move', 'delete'], {
    description: 'What is done to a message at the source once it is stored here. Default: keep.',
  }),
  moveTo: MailboxName,
  trusted: Type.Boolean({
    description:
      'In relay mode, believe the first Authentication-Results header of its mail. Whoever can save or move mail ' +
      'into the mailbox can then write as anyone. Default: false.',
  }),
  idle: Type.Boolean({ description: 'Stay connected, and hear of new mail at once. Default: true.' }),
  pollSeconds: Type.Integer({ minimum: 1, maximum: 86_400, description: 'Default: 60.' }),
  timeoutSeconds: Type.Integer({ minimum: 1, maximum: 600, description: 'For an answer. Default: 60.' }),
  enabled: Type.Boolean({ description: 'Default: true.' }),
});

export const SourceSchema = Strict({
  host: StringMatching(
    'a host name or an IP address, with no port',
    '[\\w-]+(?:\\.[\\w-]+)*|[\\da-fA-F]*:[\\da-fA-F]*:[\\da-fA-F:.]+',
  ),
  login: LoginSchema,
  ...Settings.properties,
});

export const SOURCE = {
  noun: 'source',
  schema: SourceSchema,
  carriesRealMail: () => true,
  changesType: (before: SourceSettings, after: SourceSettings) => differInMethod(before.login, after.login),
};

export type SourceSettings = Static<typeof SourceSchema>;
export type Source = ReturnType<typeof withDefaults>;

const [PLAIN_PORT, TLS_PORT] = [143, 993];

function defaultTls({ host, port, ca }: SourceSettings) {
  if (isLoopback(host) && port !== TLS_PORT && !ca) return 'none';
  return port === PLAIN_PORT ? 'starttls' : 'implicit';
}

/** Defaults are not stored, so that a source which moves off loopback does not take "no TLS" along. */
export function withDefaults(given: SourceSettings) {
  const { tls = defaultTls(given), mailbox = 'INBOX', folder = null, after = 'keep' } = given;
  const {
    port = tls === 'implicit' ? TLS_PORT : PLAIN_PORT,
    idle = true,
    pollSeconds = 60,
    timeoutSeconds = 60,
  } = given;
  return { ...given, tls, port, mailbox, folder, after, idle, pollSeconds, timeoutSeconds };
}

/** RFC 9051 §5.1: only INBOX is blind to case. */
const normalMailbox = (name: string) => name.replace(/^inbox$/i, 'INBOX');

/** Refuses settings that do not go together. */
export function checkSource(given: SourceSettings): void {
  const { login, after, moveTo, mailbox, since, ca, tls } = withDefaults(given);
  checkLogin(login);
  if (after === 'move' && !moveTo) throw badValue('/moveTo', 'is required where "after" is "move"');
  if (after !== 'move' && moveTo) throw badValue('/after', 'must be "move" where there is a "moveTo"');
  if (moveTo && normalMailbox(moveTo) === normalMailbox(mailbox)) {
    throw badValue('/moveTo', 'must not be the mailbox that is polled');
  }
  if (since && new Date(since).toJSON()?.slice(0, 10) !== since) throw badValue('/since', 'is no day of the calendar');
  if (ca !== undefined && !ca.includes('-----BEGIN CERTIFICATE-----')) {
    throw badValue('/ca', 'must be the text of a certificate in PEM, not the name of a file');
  }
  if (ca && tls === 'none') throw badValue('/ca', 'is of no use where "tls" is "none"');
}

/** Why a message is still at the source, and not done with. Only an `untidied` one has been stored here. */
export const LEFTOVER_REASONS = ['tooLarge', 'unrouted', 'unreadable', 'untidied', 'deleted'] as const;

export type LeftoverReason = (typeof LEFTOVER_REASONS)[number];

const Moment = Nullable(Type.String());

export const SourceStatusSchema = Type.Object({
  node: Nullable(Type.String({ description: 'The node that serves it.' })),
  connected: Type.Boolean({ description: 'Without IDLE, only during a poll.' }),
  lastPollAt: Moment,
  failures: Type.Integer({ description: 'In a row. 0 while it works.' }),
  lastError: Nullable(Type.String()),
  lastErrorAt: Moment,
  taken: Type.Integer({ description: 'Messages stored here.' }),
  left: Type.Record(Type.Enum(LEFTOVER_REASONS), Type.Integer(), { description: 'Messages left at the source.' }),
});

export type SourceStatus = Static<typeof SourceStatusSchema>;
