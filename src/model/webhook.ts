import { Type } from 'typebox';
import type { ConfigurationKind, Configured } from './configuration.ts';
import { EVENT_PATTERNS } from './observed.ts';
import { Address, Name, Strict } from './schema.ts';

const Subscription = Strict({
  as: Type.Unsafe<string>({ ...Address, description: 'The endpoint hears only of what this user may see.' }),
  events: Type.Array(Type.Enum(EVENT_PATTERNS), { minItems: 1, maxItems: EVENT_PATTERNS.length }),
  folders: Type.Optional(Type.Array(Name, { minItems: 1, maxItems: 1000, description: 'Default: all.' })),
});

const Endpoint = Strict({
  url: Type.String({ maxLength: 2000 }),
  secret: Type.String({ maxLength: 200 }),
  previous: Type.Optional(
    Strict({ secret: Type.String(), until: Type.String() }, { description: 'After a rotation, this signs too.' }),
  ),
  observes: Type.Optional(Subscription),
});

/** Where webhook calls go. Tables and letters know an endpoint only by its name. */
export const WEBHOOK = { noun: 'webhook', schema: Endpoint } satisfies ConfigurationKind;
export type Endpoint = Configured<typeof WEBHOOK>;
export type Subscription = NonNullable<Endpoint['observes']>;
