import { Type, type Static } from 'typebox';
import type { ConfigurationKind } from './configuration.ts';
import { StringMatching, Name, Nullable, Options, Strict } from './schema.ts';

const Pattern = Type.String({ minLength: 1, maxLength: 300 });
const Patterns = (description: string) =>
  Type.Union([Pattern, Type.Array(Pattern, { minItems: 1, maxItems: 100 })], { description });

/** RFC 5322 §3.6.8. */
export const HeaderName = StringMatching('the name of a header, without its colon', '[!-9;-~]+', 100);

const Conditions = Options({
  envelopeTo: Patterns('The envelope recipient. For polled mail: any address in Delivered-To and its like, To or Cc.'),
  envelopeFrom: Patterns('The envelope sender, or else the Return-Path.'),
  from: Patterns('An address in From.'),
  subject: Patterns('The subject.'),
  headers: Type.Record(Type.String(), Patterns('Any value of this header.'), {
    propertyNames: HeaderName,
    maxProperties: 20,
  }),
  source: Patterns('The name of the source that polled it.'),
});

const RuleSchema = Strict(
  { name: Type.Optional(Type.String({ minLength: 1, maxLength: 100 })), ...Conditions.properties, folder: Name },
  { description: 'All its conditions must hold. In a pattern, * is any text and ? is any character.' },
);

export const RoutingSchema = Options({
  mode: Type.Enum(['first', 'all'], { description: 'Which of the matching rules get the mail. Default: first.' }),
  rules: Type.Array(RuleSchema, { maxItems: 1000 }),
  catchAll: Nullable(Name),
});

export type RoutingRule = Static<typeof RuleSchema>;
export type Routing = Static<typeof RoutingSchema>;

/** A site has one set of rules, under the name `SITE_ROUTING`. */
export const ROUTING = { noun: 'routing', schema: RoutingSchema };
export const SITE_ROUTING = 'site';

/** A text that a mail gateway adds to replies, below them or as a banner above. It is not the sender's words. */
export const FOOTER = {
  noun: 'footer',
  schema: Strict({
    text: Type.String({
      pattern: '\\S',
      maxLength: 10_000,
      description: 'Each paragraph is recognised by itself, whatever its case, wrapping, punctuation and links.',
    }),
  }),
} satisfies ConfigurationKind;
