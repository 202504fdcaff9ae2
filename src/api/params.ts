import { Type, type TSchema } from 'typebox';
import { isAddress, normalAddress } from '../model/address.ts';
import type { Folder } from '../model/folder.ts';
import { Refusal } from '../model/problem.ts';
import {
  checker,
  describeFindings,
  ID_PATTERN,
  Name,
  Nullable,
  StringMatching,
  type Checked,
} from '../model/schema.ts';
import { Moment, parseMoment } from '../model/time.ts';
import type { Registry } from '../sinks/registry.ts';
import type { PageQuery, Period } from '../store/sql.ts';

const IS_ID = new RegExp(`^${ID_PATTERN}$`);
const DEFAULT_LIMIT = 100;
/**
 * The page size of lists that come whole unless they are very large. A page reaches its limit in bytes at about this
 * many rows.
 */
export const LARGE_PAGE_ROWS = 10_000;

export function requireValid<T>({ value, findings }: Checked<T>, what: string): T {
  if (!findings) return value;
  throw new Refusal('bad_request', `${what} is not right: ${describeFindings(findings)}`, { problems: findings });
}

export const notFound = (what: string): Refusal => new Refusal('not_found', `There is no such ${what}.`);

/** Text that is not an id names nothing, so the answer is "not found". */
export function idParam(text: string, what: string): string {
  if (!IS_ID.test(text)) throw notFound(what);
  return text.toLowerCase();
}

export function addressParam(text: string): string {
  if (!isAddress(text)) throw new Refusal('bad_request', `"${text.slice(0, 80)}" is not a mail address.`);
  return normalAddress(text);
}

const checkName = checker(Name);
export const nameParam = (text: string): string => requireValid(checkName(text), 'The name');

const Limit = StringMatching('a number from 1 to 1000', '[1-9][0-9]{0,2}|1000');
const Cursor = (pattern: string) => StringMatching('the "next" of the page before', pattern);

export const pagingById = { limit: Limit, cursor: Cursor(ID_PATTERN) };
export const pagingByNumber = { limit: Limit, cursor: Cursor('[0-9]{1,15}') };
export const pagingByName = { limit: Limit, cursor: Cursor('.+') };
export const period = { since: Moment, until: Moment };

export const pageQuery = (
  { limit, cursor }: { limit?: string; cursor?: string },
  byDefault = DEFAULT_LIMIT,
): PageQuery => ({
  limit: Number(limit ?? byDefault),
  cursor,
});

export const periodQuery = ({ since, until }: { since?: string; until?: string }): Period => ({
  since: since ? parseMoment('since', since) : undefined,
  until: until ? parseMoment('until', until, 'end') : undefined,
});

export const PageOf = (key: string, row: TSchema) =>
  Type.Object({ [key]: Type.Array(row), next: Nullable(Type.String()) });

export async function folderParam(registry: Registry, name: string): Promise<Folder> {
  const folder = await registry.folder(name);
  if (!folder) throw notFound('folder');
  return folder;
}
