import type { Knex } from 'knex';
import { normalAddress, normalPrincipal, withNormalAddresses } from '../src/model/address.ts';
import { sameJson } from '../src/model/json.ts';
import { newId } from '../src/runtime/crypto.ts';

// Earlier releases kept a Unicode domain as it was typed, so one mailbox could be stored under several addresses. This
// puts every address in normal form, and opens an incident wherever two have become one.
// The audit trail, and the publishers of tables and scripts, are sealed: they stay, and are converted when read.

interface User {
  email: string;
  name: string;
  roles: string[];
  manager: string | null;
  aliases: string[];
  delegate: { to: string } | null;
  properties: object;
  active: boolean;
}

interface Seat {
  owner: string;
  groups: number[];
  holder: string | null;
  deputies: string[];
}

interface Item {
  id: string;
  folder: string;
  deleted: boolean;
  createdBy: string | null;
  agent: string | null;
  origin: { from: string | null } | null;
  editors: object;
  request: { status: string; seats: Seat[]; answers: { from: string }[]; terms: { except: string[] } } | null;
}

/** Matches every text that holds an address with a Unicode domain, and few others. */
const UNICODE_DOMAIN = '@[^"@ ]*[^\\x01-\\x7f]';

const unique = <T>(values: T[]): T[] => [...new Set(values)];

async function report(knex: Knex, detail: string, item?: Item): Promise<void> {
  const id = newId();
  await knex('incidents').insert({
    id,
    kind: 'address',
    cause: `address ${id}`,
    item_id: item?.id,
    folder: item?.folder,
    detail,
    remedy: JSON.stringify({ unblocks: true }),
    at: knex.fn.now(),
  });
}

/** Updates the rows that may hold a Unicode domain, a few at a time, since any number of them may be large. */
async function rewrite<Row>(
  knex: Knex,
  table: string,
  columns: string[],
  change: (row: Row) => object | Promise<object>,
) {
  await knex.raw(`DECLARE found CURSOR FOR SELECT ctid::text, ?? FROM ?? WHERE concat_ws(' ', ??) ~ ?`, [
    columns,
    table,
    columns,
    UNICODE_DOMAIN,
  ]);
  for (;;) {
    const { rows } = await knex.raw<{ rows: (Row & { ctid: string })[] }>('FETCH 20 FROM found');
    if (rows.length === 0) break;
    for (const row of rows)
      await knex(table)
        .where({ ctid: row.ctid })
        .update(await change(row));
  }
  await knex.raw('CLOSE found');
}

function columnInNormalForm(value: unknown): unknown {
  if (value === null) return null;
  if (typeof value === 'string') return normalPrincipal(value);
  return JSON.stringify(withNormalAddresses(value));
}

/** For columns that each hold an address or a document. */
const rewriteColumns = (knex: Knex, table: string, ...columns: string[]) =>
  rewrite<Record<string, unknown>>(knex, table, columns, (row) =>
    Object.fromEntries(columns.map((column) => [column, columnInNormalForm(row[column])])),
  );

/** For an address that is part of the primary key. Of rows that become one, the first in `order` stays. */
async function rewriteKey(knex: Knex, table: string, column: string, rest: string[], order: string): Promise<void> {
  const typed: string[] = await knex(table).distinct().whereRaw('?? ~ ?', [column, UNICODE_DOMAIN]).pluck(column);
  for (const [address, spellings] of Map.groupBy(typed, normalAddress)) {
    const rows = () => knex(table).whereIn(column, [address, ...spellings]);
    // All rows have one tableoid, which stands in for the address that they are about to share.
    const kept = rows()
      .select('ctid')
      .distinctOn('tableoid', ...rest);
    await rows()
      .whereNotIn('ctid', kept.orderBy(['tableoid', ...rest]).orderByRaw(order))
      .delete();
    await rows().update(column, address);
  }
}

/**
 * Gives each alias to one holder: to the one whose main address it is, or else to the one that had it in normal form,
 * since that is how mail spells it. `holders` has the aliases as they were stored.
 */
async function shareAliases(knex: Knex, noun: string, holders: { name: string; aliases: string[] }[]) {
  const owners = new Map(holders.map(({ name }) => [name, name]));
  const claims = holders.flatMap(({ name, aliases }) => aliases.map((alias) => ({ name, alias })));
  const isRespelt = ({ alias }: { alias: string }) => Number(alias !== normalAddress(alias));
  for (const { name, alias } of claims.toSorted((a, b) => isRespelt(a) - isRespelt(b))) {
    const owner = owners.getOrInsert(normalAddress(alias), name);
    if (owner === name) continue;
    await report(
      knex,
      `The ${noun} ${name} had the alias ${alias}, which is another spelling of an address of ${owner}. ` +
        `The address, and whatever names it, now belongs to ${owner} alone. Check that, then dismiss this.`,
    );
  }
  return (name: string, aliases: string[]) =>
    unique(aliases.map(normalAddress)).filter((alias) => alias !== name && owners.get(alias) === name);
}

/** The first leads a merger, as it gains least by it. */
const byRights = (a: User, b: User): number =>
  Number(b.active) - Number(a.active) ||
  Number(b.roles.includes('admin')) - Number(a.roles.includes('admin')) ||
  b.roles.length - a.roles.length;

/** One mailbox is one person, who keeps what their active accounts had. A deactivated one adds nothing to those. */
function merged(lead: User, accounts: User[]): User {
  const counted = accounts.filter(({ active }) => active === lead.active);
  const user = withNormalAddresses({
    ...lead,
    name: accounts.find(({ name }) => name)?.name ?? '',
    roles: unique(counted.flatMap(({ roles }) => roles)),
    manager: counted.find(({ manager }) => manager)?.manager ?? null,
    properties: counted.reduceRight((all, { properties }) => ({ ...all, ...properties }), {}),
  });
  const delegate = user.delegate?.to === user.email ? null : user.delegate;
  return { ...user, delegate, aliases: counted.flatMap(({ aliases }) => aliases) };
}

/** Moves what signs a person in. It ends where it would gain a role, as someone else may hold a token or session. */
async function moveCredentials(knex: Knex, user: User, accounts: User[]): Promise<void> {
  const emails = accounts.map(({ email }) => email);
  const gains = ({ active, roles }: User) => active !== user.active || roles.length < user.roles.length;
  const ended = accounts.filter(gains).map(({ email }) => email);
  await knex('tokens').whereIn('email', ended).whereNull('revoked_at').update({ revoked_at: knex.fn.now() });
  await knex('sessions').whereIn('email', ended).update({ ended: true });
  await knex('sign_in_links').whereIn('email', ended).delete();
  // The leading account keeps its password in any case, or an administrator could be locked out.
  await knex('passwords').whereIn('email', ended).whereNot({ email: emails[0] }).delete();
  for (const table of ['passwords', 'identities']) {
    const held: string[] = await knex(table).whereIn('email', emails).pluck('email');
    await knex(table)
      .whereIn('email', emails.filter((email) => held.includes(email)).slice(1))
      .delete();
  }
  for (const table of ['tokens', 'sessions', 'sign_in_links', 'passwords', 'identities']) {
    await knex(table).whereIn('email', emails).update({ email: user.email });
  }
  if (accounts.length === 1) return;
  const lost = ended.length
    ? ` The tokens and sessions of ${ended.join(' and ')} have ended, as they would have gained rights.`
    : '';
  await report(
    knex,
    `The accounts ${emails.join(' and ')} were one mailbox, and are now the account ${user.email}, with the items of ` +
      `each, ${user.roles.length ? `the roles ${user.roles.join(', ')}` : 'no role'}, and one password at most.${lost} ` +
      `Check the account, then dismiss this. They were: ${JSON.stringify(accounts)}`,
  );
}

async function rewriteUsers(knex: Knex): Promise<void> {
  if (!(await knex('users').whereRaw('doc::text ~ ?', [UNICODE_DOMAIN]).first('email'))) return;
  const stored: User[] = await knex('users').orderBy('email').pluck('doc');
  const byMailbox = Map.groupBy(stored.toSorted(byRights), ({ email }) => normalAddress(email));
  const people = [...byMailbox.values()].map((accounts) => ({ accounts, user: merged(accounts[0] as User, accounts) }));
  const aliasesOf = await shareAliases(
    knex,
    'account',
    people.map(({ user }) => ({ ...user, name: user.email })),
  );
  for (const { user } of people) user.aliases = aliasesOf(user.email, user.aliases);

  const changed = people.filter(({ user, accounts }) => !sameJson([user], accounts));
  const emailsOf = (accounts: User[]) => accounts.map(({ email }) => email);
  for (const { accounts } of changed) await knex('user_addresses').whereIn('email', emailsOf(accounts)).delete();
  for (const { user, accounts } of changed) {
    const { email, active, roles, aliases } = user;
    await knex('users')
      .insert({ email, active, roles, doc: JSON.stringify(user) })
      .onConflict('email')
      .merge();
    await knex('user_addresses').insert([email, ...aliases].map((address) => ({ address, email })));
    await moveCredentials(knex, user, accounts);
    await knex('users').whereIn('email', emailsOf(accounts)).whereNot({ email }).delete();
  }
}

async function rewriteFolders(knex: Knex): Promise<void> {
  const folders: { name: string; aliases: string[] }[] = await knex('folders').orderBy('name').pluck('doc');
  const aliasesOf = await shareAliases(knex, 'folder', folders);
  await rewrite<{ doc: (typeof folders)[number] }>(knex, 'folders', ['doc'], ({ doc }) => ({
    doc: JSON.stringify({ ...withNormalAddresses(doc), aliases: aliasesOf(doc.name, doc.aliases) }),
  }));
}

/** Two seats with one owner would both be filled by one answer. */
const mergedSeats = (seats: Seat[]): Seat[] =>
  [...Map.groupBy(seats, ({ owner }) => owner).values()].map((same) =>
    same.reduce((seat, other) => ({
      ...(seat.holder ? seat : other),
      groups: unique([...seat.groups, ...other.groups]),
      deputies: unique([...seat.deputies, ...other.deputies]),
    })),
  );

/** Those whom an open request has taken for two people: with two seats, or with a seat and a bar. */
function takenForTwo({ createdBy, agent, origin, editors, request }: Item): string[] {
  if (request?.status !== 'open') return [];
  const { seats, answers, terms } = request;
  const seated = seats.flatMap(({ owner, holder, deputies }) => [owner, holder ?? owner, ...deputies]);
  seated.push(...answers.map(({ from }) => from));
  const barred = [createdBy, agent, origin?.from, ...Object.keys(editors), ...terms.except];
  const spellings = Map.groupBy(unique([...seated, ...barred.filter((one) => typeof one === 'string')]), normalAddress);
  return unique(seated.map(normalAddress)).filter((address) => (spellings.get(address)?.length ?? 0) > 1);
}

/** A name in item_lists is words and addresses. */
const namesInNormalForm = (names: string[]): string[] =>
  unique(names.map((name) => name.split(' ').map(normalPrincipal).join(' ')));

async function rewriteItems(knex: Knex): Promise<void> {
  let isSearchOutdated = false;
  type Row = { doc: Item; audience: string[]; lists: string[] };
  await rewrite<Row>(knex, 'items', ['doc', 'audience', 'lists'], async ({ doc, audience, lists }) => {
    const item = withNormalAddresses(doc);
    if (item.request?.status === 'open') item.request.seats = mergedSeats(item.request.seats);
    const doubled = doc.deleted ? [] : takenForTwo(doc);
    if (doubled.length) {
      const detail =
        `The open request took ${doubled.join(', ')} for two people, under two spellings. One person has one seat ` +
        'now, and cannot answer where barred, but an answer that was already given still counts. ' +
        'Check the answers and whether the request can still be met, then dismiss this.';
      await report(knex, detail, doc);
    }
    isSearchOutdated ||= item.createdBy !== doc.createdBy || !sameJson(item.origin, doc.origin);
    return { doc: JSON.stringify(item), audience: namesInNormalForm(audience), lists: namesInNormalForm(lists) };
  });
  // The index can only be built from the start of the audit trail, which then happens in the background.
  if (isSearchOutdated)
    await knex.raw('DELETE FROM search_items; DELETE FROM audit_blocks; UPDATE search_progress SET seq = 0');
}

export async function up(knex: Knex): Promise<void> {
  await rewriteColumns(knex, 'incidents', 'remedy');
  await rewriteUsers(knex);
  await rewriteFolders(knex);
  await rewriteItems(knex);
  for (const table of ['tokens', 'sessions', 'sign_in_links', 'passwords'])
    await rewriteColumns(knex, table, 'issued_by');
  await rewriteColumns(knex, 'outbox', 'sender', 'queued_by', 'responds_to', 'letter', 'attempts', 'extras');
  await rewriteColumns(knex, 'bounces', 'failures');
  await rewriteColumns(knex, 'legal_holds', 'placed_by');
  await rewriteColumns(knex, 'messages', 'doc');
  await rewrite<{ participants: string[] }>(knex, 'messages', ['participants'], ({ participants }) => ({
    participants: namesInNormalForm(participants),
  }));
  type Configuration = { kind: string; doc: { observes?: { as: string } } };
  await rewrite<Configuration>(knex, 'configurations', ['kind', 'doc'], ({ kind, doc }) => {
    if (kind === 'webhook' && doc.observes) doc.observes.as = normalAddress(doc.observes.as);
    return { doc: JSON.stringify(doc) };
  });
  // An entry that someone added stops more mail than an automatic one.
  await rewriteKey(knex, 'suppressions', 'address', [], 'added_by IS NULL');
  await rewriteColumns(knex, 'suppressions', 'added_by');
  await rewriteKey(knex, 'idempotency', 'email', ['key'], 'created_at DESC');
  await rewriteKey(knex, 'throttles', 'email', ['network', 'name'], 'count DESC');
}

export { down } from './001-initial.ts';
