import { Type } from 'typebox';
import type { AdminParts } from '../../administration/administer.ts';
import { csvOf } from '../../documents/table-file.ts';
import { countsOf, RowChange, RowSchema } from '../../lists/changes.ts';
import { fromCsv, fromObjects } from '../../lists/content.ts';
import { changesIn, editList, mayEditList, removeList } from '../../lists/versions.ts';
import { LIST_LIMITS, rowObject, type List } from '../../model/list.ts';
import { Options, Principal, StringMatching } from '../../model/schema.ts';
import type { Actor } from '../../model/user.ts';
import { latestLists, latestListVersion, versionsOfList, type ListVersion } from '../../store/lists.ts';
import { nameParam, notFound } from '../params.ts';
import { route, type Route, type RouteCall } from '../route.ts';
import { SheetFormat, sheetReply } from '../spreadsheets.ts';
import { readsTables, versionsAllowed } from '../submit.ts';

const Text = Type.String();
const Count = (description: string) => ({ ...StringMatching('a whole number', '[0-9]{1,9}'), description });
const Ignored = Type.Unknown({ description: 'Ignored, so that what was read can be put back.' });

const MAX_CHANGES_SHOWN = 1000;

const head = {
  name: Text,
  version: Type.Integer(),
  changedBy: Text,
  changedAt: Text,
  editors: Type.Array(Text, { description: 'They may replace the rows.' }),
  overlaps: Type.Boolean({ description: 'Whether its ranges may overlap.' }),
  columns: Type.Array(Text),
  size: Type.Integer({ description: 'How many rows it has.' }),
  mayEdit: Type.Boolean(),
};
const Counts = Type.Object({
  added: Type.Integer(),
  changed: Type.Integer(),
  moved: Type.Integer(),
  removed: Type.Integer(),
});
const Changes = Type.Array(RowChange, { description: `The first ${MAX_CHANGES_SHOWN}. The audit trail has them all.` });

function headOf(actor: Actor, list: List | ListVersion) {
  const { name, version, by: changedBy, at: changedAt, editors, overlaps, columns } = list;
  const size = 'rows' in list ? list.rows.length : list.size;
  return { name, version, changedBy, changedAt, editors, overlaps, columns, size, mayEdit: mayEditList(actor, list) };
}

/** Whoever may read tables may read lists, since a table can show any of them. */
const mayRead = (actor: Actor, list: ListVersion) => readsTables(actor) || mayEditList(actor, list);

async function readableList({ db }: AdminParts, { actor, params }: RouteCall<'name'>): Promise<ListVersion> {
  const latest = await latestListVersion(db, params.name);
  if (!latest || latest.isRemoved || !mayRead(actor, latest)) throw notFound('list');
  return latest;
}

async function versionNamed(parts: AdminParts, latest: ListVersion, wanted: string | undefined): Promise<ListVersion> {
  const all = wanted === undefined ? [latest] : await versionsOfList(parts.db, latest.name);
  const found = all.find(({ version }) => version === Number(wanted ?? version));
  if (!found) throw notFound('version');
  return found;
}

export const listRoutes = (parts: AdminParts): Route[] => [
  route({
    method: 'get',
    path: '/api/lists',
    summary: 'List the lists that you may read, without their rows.',
    response: Type.Object({ lists: Type.Array(Type.Object(head)) }),
    async handle({ actor }) {
      const lists = (await latestLists(parts.db)).filter((list) => mayRead(actor, list));
      return { body: { lists: lists.map((list) => headOf(actor, list)) } };
    },
  }),
  route({
    method: 'get',
    path: '/api/lists/:name',
    summary: 'Read or download a list: its latest version, unless you name one.',
    query: Options({ version: Count('Default: the latest.'), format: SheetFormat }),
    response: Type.Object({ ...head, rows: Type.Array(RowSchema) }),
    async handle(call) {
      const latest = await readableList(parts, call);
      const { list } = await parts.registry.list(latest.name, await versionNamed(parts, latest, call.query.version));
      const { name, version, columns, rows } = list;
      if (call.query.format) return sheetReply(call.query.format, name, columns, [rows]);
      const body = { ...headOf(call.actor, list), mayEdit: mayEditList(call.actor, latest) };
      return {
        headers: { etag: `"${version}"` },
        body: { ...body, rows: rows.map((cells) => rowObject(columns, cells)) },
      };
    },
  }),
  route({
    method: 'put',
    path: '/api/lists/:name',
    summary: 'Make a list, or change it. A body of CSV or XLSX replaces the rows alone. It honours If-Match.',
    takes: 'sheet',
    query: Options({
      dryRun: Type.Enum(['true', 'false'], { description: 'Store nothing, and answer with what would change.' }),
      decimal: Type.Enum(['point', 'comma'], { description: 'How to read a number such as 1.000 in a range.' }),
      dates: Type.Enum(['dmy', 'mdy'], { description: 'How to read a date such as 01/02/2027 in a range.' }),
    }),
    body: Options({
      ...Object.fromEntries(Object.keys(head).map((key) => [key, Ignored])),
      rows: Type.Array(RowSchema),
      editors: Type.Array(Principal, { maxItems: 1000 }),
      overlaps: head.overlaps,
    }),
    response: Type.Object({ ...head, counts: Counts, changes: Changes, warnings: Type.Array(Text) }),
    async handle({ actor, params, query, headers, body }) {
      const name = nameParam(params.name);
      const latest = await latestListVersion(parts.db, name);
      if (!(latest ? mayRead(actor, latest) : readsTables(actor))) throw notFound('list');
      const given = Buffer.isBuffer(body)
        ? { rows: fromCsv(await csvOf(body, LIST_LIMITS.bytes / 2 ** 20), latest?.columns) }
        : {
            editors: body.editors,
            overlaps: body.overlaps,
            rows: body.rows && fromObjects(body.rows, latest?.columns),
          };
      const edit = { ...given, ...query, dryRun: query.dryRun === 'true', ifVersion: versionsAllowed(headers) };
      const { list, changes, warnings } = await editList(parts, actor, name, latest, edit);
      const shown = changes.slice(0, MAX_CHANGES_SHOWN);
      return { body: { ...headOf(actor, list), counts: countsOf(changes), changes: shown, warnings } };
    },
  }),
  route({
    method: 'delete',
    path: '/api/lists/:name',
    summary: 'Remove a list. A script that still looks it up fails.',
    roles: ['admin'],
    status: 204,
    async handle(call) {
      await removeList(parts, call.actor, await readableList(parts, call));
      return {};
    },
  }),
  route({
    method: 'get',
    path: '/api/lists/:name/versions',
    summary: 'List the versions of a list, newest first.',
    response: Type.Object({
      versions: Type.Array(Type.Object({ ...head, counts: Counts, isRemoved: Type.Boolean() })),
    }),
    async handle(call) {
      const versions = await versionsOfList(parts.db, (await readableList(parts, call)).name);
      return {
        body: {
          versions: versions.map((one) => ({
            ...headOf(call.actor, one),
            counts: one.counts,
            isRemoved: one.isRemoved,
          })),
        },
      };
    },
  }),
  route({
    method: 'get',
    path: '/api/lists/:name/versions/:version',
    summary: 'See what a version of a list changed, row by row.',
    response: Type.Object({ counts: Counts, changes: Changes }),
    async handle(call) {
      const { name, version, counts } = await versionNamed(parts, await readableList(parts, call), call.params.version);
      return { body: { counts, changes: (await changesIn(parts, name, version)).slice(0, MAX_CHANGES_SHOWN) } };
    },
  }),
];
