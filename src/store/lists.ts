import type { List, ListStamp } from '../model/list.ts';
import { isoText, query, queryOne, type Db } from './sql.ts';

/** What can be told of a version without loading its rows. The counts compare it with the version before. */
export interface ListSummary extends Pick<List, 'editors' | 'overlaps' | 'columns'> {
  size: number;
  counts: Record<'added' | 'changed' | 'moved' | 'removed', number>;
}

export type ListVersion = ListStamp & ListSummary & { name: string; isRemoved: boolean };

const STAMP = `version, changed_by AS "by", ${isoText('changed_at')} AS at`;
const VERSIONS = `name, ${STAMP}, summary, content IS NULL AS "isRemoved" FROM lists`;

type VersionRow = Omit<ListVersion, keyof ListSummary> & { summary: ListSummary };
const versionOf = ({ summary, ...row }: VersionRow): ListVersion => ({ ...row, ...summary });

/** The latest version of each list that has not been removed. */
export async function latestLists(db: Db): Promise<ListVersion[]> {
  const rows = await query<VersionRow>(db, `SELECT DISTINCT ON (name) ${VERSIONS} ORDER BY name, version DESC`);
  return rows.filter(({ isRemoved }) => !isRemoved).map(versionOf);
}

export async function latestListVersion(db: Db, name: string): Promise<ListVersion | undefined> {
  const sql = `SELECT ${VERSIONS} WHERE name = ? ORDER BY version DESC LIMIT 1`;
  const row = await queryOne<VersionRow>(db, sql, [name], 'latest-list');
  return row && versionOf(row);
}

/** Newest first. */
export async function versionsOfList(db: Db, name: string): Promise<ListVersion[]> {
  return (await query<VersionRow>(db, `SELECT ${VERSIONS} WHERE name = ? ORDER BY version DESC`, [name])).map(
    versionOf,
  );
}

export async function loadList(db: Db, name: string, version: number): Promise<List | undefined> {
  type Row = ListStamp & { summary: ListSummary; content: Pick<List, 'rows' | 'since'> };
  const sql = `SELECT ${STAMP}, summary, content FROM lists WHERE name = ? AND version = ? AND content IS NOT NULL`;
  const row = await queryOne<Row>(db, sql, [name, version]);
  if (!row) return undefined;
  const { columns, editors, overlaps } = row.summary;
  return { name, version, by: row.by, at: row.at, columns, editors, overlaps, ...row.content };
}

export async function saveList(trx: Db, list: List, counts: ListSummary['counts'], isRemoved = false): Promise<void> {
  const { name, version, by, at, columns, editors, overlaps, rows, since } = list;
  const summary: ListSummary = { columns, editors, overlaps, size: rows.length, counts };
  const content = isRemoved ? null : JSON.stringify({ rows, since });
  await trx('lists').insert({
    name,
    version,
    changed_by: by,
    changed_at: at,
    summary: JSON.stringify(summary),
    content,
  });
}
