// Who may change a list, and how a change becomes a version and its audit entries.
import { administer, type AdminParts, type AdminWork } from '../administration/administer.ts';
import { admits, isAdmin } from '../engine/rights.ts';
import { normalPrincipal } from '../model/address.ts';
import { sameJson } from '../model/json.ts';
import type { List, ListContent } from '../model/list.ts';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import { latestListVersion, loadList, saveList, type ListVersion } from '../store/lists.ts';
import { compareLists, countsOf, type RowChange } from './changes.ts';
import { checkedContent, numberWarnings, type GivenRows, type ReadingOptions } from './content.ts';

const CHANGES_IN_ENTRY = 500;
const EMPTY = { columns: [], rows: [], since: [], editors: [], overlaps: false };

export const mayEditList = (actor: Actor, { editors }: Pick<List, 'editors'>): boolean =>
  isAdmin(actor) || admits(editors, actor, null);

/** What is left out stays as it is. */
export interface ListEdit extends ReadingOptions {
  rows?: GivenRows;
  editors?: string[];
  /** The edit is refused unless the list is at one of these versions. */
  ifVersion?: number[];
  dryRun?: boolean;
}

const changedMeanwhile = ({ by, version }: Pick<ListVersion, 'by' | 'version'>) =>
  new Refusal('version_conflict', `The list was not changed: ${by} has made version ${version} meanwhile.`);

async function store(work: AdminWork, list: List, changes: RowChange[], isRemoved: boolean): Promise<void> {
  const { name, version, editors, overlaps, columns } = list;
  const latest = await latestListVersion(work.trx, name);
  if (latest && latest.version !== version - 1) throw changedMeanwhile(latest);
  const counts = countsOf(changes);
  await saveList(work.trx, { ...list, at: work.now.toISOString() }, counts, isRemoved);
  const head = isRemoved ? { removed: true } : { editors, overlaps, columns, counts };
  for (let start = 0; start === 0 || start < changes.length; start += CHANGES_IN_ENTRY) {
    work.audit('list', name, {
      version,
      ...(start === 0 && head),
      changes: changes.slice(start, start + CHANGES_IN_ENTRY),
    });
  }
}

/** Makes a new version, unless nothing would change. `latest` is the version that the edit is based on, if there is any. */
export async function editList(
  parts: AdminParts,
  actor: Actor,
  name: string,
  latest: ListVersion | undefined,
  edit: ListEdit,
) {
  const present = latest?.isRemoved === false ? (await parts.registry.list(name, latest)).list : undefined;
  const before: Omit<List, 'name' | 'version' | 'by' | 'at'> = present ?? EMPTY;
  const settings = {
    editors: edit.editors?.map(normalPrincipal) ?? before.editors,
    overlaps: edit.overlaps ?? before.overlaps,
  };
  const keepsSettings = sameJson(settings, { editors: before.editors, overlaps: before.overlaps });
  if (!isAdmin(actor) && !(present && mayEditList(actor, present) && keepsSettings)) {
    throw new Refusal('forbidden', 'Administrators make lists and choose their editors. Editors may replace the rows.');
  }
  if (edit.ifVersion && !edit.ifVersion.includes(present?.version ?? 0)) {
    throw latest ? changedMeanwhile(latest) : new Refusal('version_conflict', 'There is no such list yet.');
  }

  const content: ListContent = edit.rows ? checkedContent(edit.rows, { ...edit, ...settings }) : before;
  const { changes, kept } = compareLists(before, content);
  const warnings = edit.rows ? [...edit.rows.warnings, ...numberWarnings(edit.rows)] : [];
  if (present && keepsSettings && changes.length === 0 && sameJson(content.columns, present.columns)) {
    return { list: present, changes, warnings };
  }
  const version = (latest?.version ?? 0) + 1;
  const since = kept.map((row) => (row === undefined ? version : before.since[row]!));
  const stamp = { version, by: actor.email, at: new Date(parts.clock()).toISOString() };
  const list = { name, ...stamp, ...settings, columns: content.columns, rows: content.rows, since };
  if (!edit.dryRun) await administer(parts, actor, (work) => store(work, list, changes, false));
  return { list, changes, warnings };
}

/** Its versions stay, since audit entries name them. */
export function removeList(parts: AdminParts, actor: Actor, { name, version }: ListVersion): Promise<void> {
  const removal = { ...EMPTY, name, version: version + 1, by: actor.email, at: '' };
  return administer(parts, actor, (work) => store(work, removal, [], true));
}

export async function changesIn({ db }: AdminParts, name: string, version: number): Promise<RowChange[]> {
  const [before = EMPTY, after = EMPTY] = [await loadList(db, name, version - 1), await loadList(db, name, version)];
  return compareLists(before, after).changes;
}
