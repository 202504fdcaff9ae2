import { Type, type Static } from 'typebox';
import { normalAddress, normalPrincipal } from './address.ts';
import { MAX_SUBJECT } from './limits.ts';
import { Address, AnyObject, Name, Nullable, Options, Principal, PrincipalOrFolder, Strict } from './schema.ts';
import type { WorkflowRef } from './table.ts';

const ScheduleSchema = Strict({
  cron: Type.String({ maxLength: 200, description: 'Five fields, such as "0 8 1 * *", or six with seconds first.' }),
  timeZone: Type.Optional(Type.String({ maxLength: 100, description: 'Such as "Europe/Berlin". Default: UTC.' })),
  item: Options({ subject: Type.String({ maxLength: MAX_SUBJECT }), text: Type.String(), fields: AnyObject }),
});
export type Schedule = Static<typeof ScheduleSchema>;

export const FolderSchema = Options({
  workflow: Nullable(Name),
  adhoc: Type.Enum(['forbid', 'allow', 'require'], { description: 'Whether an item may bring its own table.' }),
  managers: Type.Array(Principal, { description: 'Read, change and delete its items.' }),
  readers: Type.Array(Principal, { description: 'Read its items.' }),
  submitters: Type.Array(PrincipalOrFolder, { description: 'Create items. Default: anyone.' }),
  from: Nullable(Address),
  aliases: Type.Array(Address, { description: 'Other addresses at which it takes mail.' }),
  schedules: Type.Array(ScheduleSchema, { maxItems: 100, description: 'Each submits its item at every turn.' }),
});

export interface Folder {
  name: string;
  /** The latest version of the table that new items start on. Null for a folder without a table. */
  workflow: WorkflowRef | null;
  adhoc: 'forbid' | 'allow' | 'require';
  managers: string[];
  readers: string[];
  submitters: string[];
  /** The From address of its mail, where that is not its own address. */
  from: string | null;
  aliases: string[];
  schedules?: Schedule[];
}

export type FolderSettings = Omit<Folder, 'workflow'> & { workflow: string | null };

/** A folder's settings in normal form, with the defaults filled in. */
export function newFolder(name: string, given: Static<typeof FolderSchema>): FolderSettings {
  const { workflow = null, managers = [], readers = [], submitters = ['anyone'], from, aliases = [] } = given;
  return {
    name,
    workflow,
    adhoc: given.adhoc ?? 'forbid',
    managers: managers.map(normalPrincipal),
    readers: readers.map(normalPrincipal),
    submitters: submitters.map(normalPrincipal),
    from: from ? normalAddress(from) : null,
    aliases: [...new Set(aliases.map(normalAddress))],
    ...(given.schedules?.length && { schedules: given.schedules }),
  };
}

/** An item at the other end of a `moveTo`, `copyTo` or `spawn`. */
export const HopSchema = Type.Object({
  itemId: Type.String(),
  folder: Type.String(),
  how: Type.Enum(['move', 'copy', 'spawn']),
});
export type Hop = Static<typeof HopSchema>;

/** Where a routed item came from. */
export interface Provenance extends Hop {
  /** The state in which the event left the item there. */
  state: string | null;
  /** Everyone who submitted, edited or routed the item. Null stands for an unverified sender. */
  hands: (string | null)[];
}

/** An item's parent or child, as it was when it last changed state. */
export interface Relative {
  id: string;
  folder: string;
  /** Null once it is deleted or moved, and in a folder without a table. */
  state: string | null;
  open: boolean;
  version: number;
}

/** In `submitters` and `protect`, it admits whatever that folder's table routes. */
export const folderPrincipal = (name: string): string => `folder:${name}`;
