import { Type, type Static } from 'typebox';
import type { ConfigurationKind, Configured } from './configuration.ts';
import { Address, Name, Nullable, Strict } from './schema.ts';

const ITEM_EVENT_TYPES = [
  'item.created',
  'item.transitioned',
  'item.updated',
  'item.moved',
  'item.deleted',
  'item.erased',
  'item.refused',
] as const;
const MAIL_EVENT_TYPES = ['mail.sent', 'mail.failed'] as const;

/** What an observer can ask to hear of. */
export const EVENT_PATTERNS = [...ITEM_EVENT_TYPES, ...MAIL_EVENT_TYPES, 'item.*', 'mail.*'] as const;
type EventPattern = (typeof EVENT_PATTERNS)[number];

const Text = Type.String();

/** Nothing that people wrote is in an event, so there is nothing in one to erase or to mask. */
export const ObservedEvent = Type.Union([
  Type.Object({
    type: Type.Enum(ITEM_EVENT_TYPES),
    timestamp: Text,
    data: Type.Object({
      itemId: Text,
      folder: Text,
      seq: Type.Integer({ description: 'Of its entry in the audit trail.' }),
      event: Text,
      row: Nullable(Text),
      from: Nullable(Text),
      to: Nullable(Text),
      actor: Nullable(Text),
    }),
  }),
  Type.Object({
    type: Type.Enum(MAIL_EVENT_TYPES),
    timestamp: Text,
    data: Type.Object({ outboxId: Text, itemId: Nullable(Text), folder: Nullable(Text) }),
  }),
]);
export type ObservedEvent = Static<typeof ObservedEvent>;

/** Selects events. A key that is left out matches every event. */
export interface EventFilter {
  events?: readonly EventPattern[];
  folders?: readonly string[];
  item?: string;
}

export function matchesFilter({ type, data }: ObservedEvent, { events, folders, item }: EventFilter): boolean {
  if (item !== undefined && data.itemId !== item) return false;
  if (folders && !folders.some((folder) => folder === data.folder)) return false;
  return !events || events.some((pattern) => type.startsWith(pattern.replace('*', '')));
}

/** How far an observer has come in each of the two records that events are read from. */
export interface Position {
  audit: number;
  mail: number;
}

export const POSITION_PATTERN = '[0-9]{1,15}-[0-9]{1,15}';

export const positionText = ({ audit, mail }: Position): string => `${audit}-${mail}`;

export function parsePosition(text: string): Position {
  const [audit = 0, mail = 0] = text.split('-').map(Number);
  return { audit, mail };
}

export const isBehind = (one: Position, other: Position): boolean => one.audit < other.audit || one.mail < other.mail;

export const furthest = (one: Position, other: Position): Position => ({
  audit: Math.max(one.audit, other.audit),
  mail: Math.max(one.mail, other.mail),
});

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
  enabled: Type.Optional(Type.Boolean({ description: 'Default: true. An answer of 410 Gone sets it to false.' })),
});

/** Where webhook calls go. Tables and letters know an endpoint only by its name. */
export const WEBHOOK = { noun: 'webhook', schema: Endpoint } satisfies ConfigurationKind;
export type Endpoint = Configured<typeof WEBHOOK>;
export type Subscription = NonNullable<Endpoint['observes']>;
