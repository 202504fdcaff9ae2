import { Type, type Static } from 'typebox';
import { ADDRESS_PATTERN } from './address.ts';
import { CALL_METHODS } from './connection.ts';
import type { Json } from './json.ts';
import { StringMatching, OneOrMany, Options, Principal, ROLE_PATTERN, Strict, AnyObject } from './schema.ts';

const { Optional } = Type;

const Recipients = OneOrMany(StringMatching('an address or "role:NAME"', `role:${ROLE_PATTERN}|${ADDRESS_PATTERN}`));
const Choice = Type.String({ minLength: 1, maxLength: 100 });
const Policy = Type.Union([
  Type.String({ enum: ['all', 'any', 'most'] }),
  Strict({ quorum: Type.Integer({ minimum: 1 }) }),
]);

/** A script can pass on, rename and describe only files that it was shown. */
const AttachmentRefs = Type.Array(
  Type.Object({ hash: Type.String(), filename: Type.String({ maxLength: 1000 }), fields: Optional(AnyObject) }),
);
export type AttachmentRefs = Static<typeof AttachmentRefs>;

const mailParts = { subject: Type.String(), text: Type.String(), html: Type.String(), attachments: AttachmentRefs };

export const AskSchema = Options({
  to: Recipients,
  policy: Policy,
  groups: Type.Array(Strict({ to: Recipients, policy: Optional(Policy) }), { minItems: 1, maxItems: 100 }),
  choices: Type.Array(Choice, { minItems: 1, maxItems: 50 }),
  decisive: OneOrMany(Choice),
  inOrder: Type.Boolean(),
  covers: OneOrMany(Type.String()),
  fields: Type.Array(Type.String(), { minItems: 1, maxItems: 200, uniqueItems: true }),
  except: Recipients,
  self: Type.Boolean(),
  receipt: Type.Boolean(),
  ...mailParts,
});
export type AskOptions = Static<typeof AskSchema>;

export const EscalateSchema = Strict({ to: Recipients });

export const MailSchema = Options({
  to: Recipients,
  cc: Recipients,
  bcc: Recipients,
  delay: Type.String(),
  digest: Type.String(),
  personal: Type.Boolean(),
  ...mailParts,
});
export type MailOptions = Static<typeof MailSchema>;

export const SpawnSchema = Options({
  subject: Type.String(),
  text: Type.String(),
  fields: AnyObject,
  attachments: AttachmentRefs,
});
export type SpawnOptions = Static<typeof SpawnSchema>;

export const CallSchema = Options({
  method: Type.String({ enum: [...CALL_METHODS] }),
  path: Type.String({ maxLength: 2000 }),
  body: Type.Unsafe<Json>({}),
});
export type CallOptions = Static<typeof CallSchema>;

/** The parts of an item that scripts may write. */
export const WritableSchema = Type.Object({
  subject: Type.String(),
  fields: AnyObject,
  readers: Type.Array(Principal),
  authors: Type.Array(Principal),
  attachments: AttachmentRefs,
});

/** The most people that one mail or one request may go to. */
export const MAX_RECIPIENTS = 1000;
