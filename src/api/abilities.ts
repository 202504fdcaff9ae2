import { Type, type Static } from 'typebox';
import { standingOf } from '../engine/requests/standing.ts';
import { admits, mayChange, mayManage, whyClosed } from '../engine/rights.ts';
import type { Table } from '../engine/table/compile.ts';
import type { Folder } from '../model/folder.ts';
import type { ItemSummary } from '../model/item.ts';
import { Nullable } from '../model/schema.ts';
import type { Row } from '../model/table.ts';
import type { Actor, User } from '../model/user.ts';
import type { ApiParts } from './route.ts';

const Text = Type.String();
const Settable = Nullable(
  Type.Array(Text, { description: 'What the caller may set. Null: all that is not protected.' }),
);

export const Abilities = Type.Object(
  {
    edit: Type.Boolean(),
    editFields: Settable,
    delete: Type.Boolean(),
    answer: Type.Boolean(),
    answerFor: Nullable(
      Type.String({ description: 'Whose seat an answer would fill: their own, or that of another.' }),
    ),
    manage: Type.Boolean({ description: 'Reassign a seat, and download the receipt.' }),
    transitions: Type.Array(Type.Object({ name: Text, newState: Nullable(Text), fields: Settable })),
    protected: Type.Array(Text, { description: 'The fields that the caller may never set.' }),
  },
  { description: "What is open to the caller now. No script is run for it, so a row's condition may still refuse." },
);
export type Abilities = Static<typeof Abilities>;

export const NO_ABILITIES: Abilities = {
  edit: false,
  editFields: [],
  delete: false,
  answer: false,
  answerFor: null,
  manage: false,
  transitions: [],
  protected: [],
};

type Site = Pick<ApiParts, 'registry' | 'clock'>;

/** The engine's own judgement. That waits for nothing, so it is made again until all whom it looks up are at hand. */
async function seatOwner({ registry, clock }: Site, actor: Actor, item: ItemSummary): Promise<string | null> {
  const { request, asked } = item;
  if (request?.status !== 'open' || ![actor.email, ...actor.aliases].some((one) => asked.includes(one))) return null;
  const users = new Map<string, User | null>();
  const roles = new Map<string, string[]>();
  for (;;) {
    const missing = { users: new Set<string>(), roles: new Set<string>() };
    const people = {
      user(address: string) {
        if (!users.has(address)) missing.users.add(address);
        return users.get(address) ?? null;
      },
      members(role: string) {
        if (!roles.has(role)) missing.roles.add(role);
        return roles.get(role) ?? [];
      },
    };
    const { seat } = standingOf({ item, situation: { people, now: clock() } }, request, actor.email);
    if (missing.users.size + missing.roles.size === 0) return seat?.owner ?? null;
    for (const address of missing.users) users.set(address, await registry.user(address));
    for (const role of missing.roles)
      roles.set(
        role,
        (await registry.members(role)).map(({ email }) => email),
      );
  }
}

function underTable(
  actor: Actor,
  item: ItemSummary,
  folder: Folder,
  table: Table,
): Omit<Abilities, 'answer' | 'answerFor' | 'manage'> {
  const isOpen = (row: Row) => !whyClosed(row, actor, item, folder, []);
  const open = table.rowsFor('onChange', item.state).filter(isOpen);
  const barred = [...table.protect].filter(([, allowed]) => !admits(allowed, actor, item)).map(([name]) => name);
  const setsAll = mayChange(actor, item, folder);
  const settableBy = (rows: Row[]) =>
    setsAll && rows.length
      ? null
      : [...new Set(rows.flatMap((row) => row.edits))].filter((one) => !barred.includes(one));

  const plain = open.filter((row) => !row.manual);
  const names = new Set(open.filter((row) => row.manual).map((row) => row.label));
  const transitions = Array.from(names, (name) => {
    const rows = open.filter((row) => row.label === name);
    // Rows of one name may lead to different states, and only their conditions tell which.
    const newState = rows.every((row) => row.newState === rows[0]?.newState) ? rows[0]?.newState : undefined;
    return { name, newState: newState ?? null, fields: settableBy(rows) };
  });
  const deletes = table.rowsFor('onDelete', item.state).some(isOpen);
  return { edit: plain.length > 0, editFields: settableBy(plain), delete: deletes, transitions, protected: barred };
}

export async function abilitiesOf(site: Site, actor: Actor, item: ItemSummary, table?: Table): Promise<Abilities> {
  const folder = item.deleted ? undefined : await site.registry.folder(item.folder);
  if (!folder) return NO_ABILITIES;
  const manage = mayManage(actor, folder);
  const answerFor = await seatOwner(site, actor, item);
  if (table) return { manage, answer: answerFor !== null, answerFor, ...underTable(actor, item, folder, table) };
  return mayChange(actor, item, folder)
    ? { ...NO_ABILITIES, edit: true, editFields: null, delete: true, manage }
    : { ...NO_ABILITIES, manage };
}
