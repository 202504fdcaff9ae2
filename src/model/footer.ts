import { Type } from 'typebox';
import type { ConfigurationKind } from './configuration.ts';
import { Strict } from './schema.ts';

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
