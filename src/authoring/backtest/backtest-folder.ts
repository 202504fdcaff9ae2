import { keysOf, readsEverything } from '../../engine/rights.ts';
import { withNormalAddresses } from '../../model/address.ts';
import type { Folder } from '../../model/folder.ts';
import { isObject } from '../../model/json.ts';
import type { Limits } from '../../model/limits.ts';
import type { Actor, User } from '../../model/user.ts';
import type { Clock } from '../../runtime/clock.ts';
import { readBody } from '../../store/items/bodies.ts';
import { administrationOf, countHistories, pageOfHistories, type HistoryFilter } from '../../store/audit/histories.ts';
import { latestScripts } from '../../store/site/scripts.ts';
import type { Db, Period } from '../../store/sql.ts';
import { findWorkflow } from '../../store/site/workflows.ts';
import { jobForLongHistory } from './long-history.ts';
import type { Version } from './past.ts';
import type { Job, Want } from './protocol.ts';
import type { BacktestLine } from './report.ts';
import { runBacktest } from './run.ts';

/** The period is that in which the items were created. */
export interface FolderBacktest extends Period {
  folder: Folder;
  draft: unknown;
  /** Only the items that they may read are replayed, so the draft's scripts see no others. */
  reader: Actor;
}

async function versionsOf<T>(db: Db, event: 'user' | 'folder', only?: string): Promise<Version<T>[]> {
  const versions = [];
  for await (const { at, seq, details } of administrationOf(db, event)) {
    const { subject, value } = JSON.parse(details ?? '{}') as { subject?: string; value?: T };
    if (value && subject === (only ?? subject))
      versions.push({ at: Date.parse(at), seq, value: withNormalAddresses(value) });
  }
  return versions;
}

/** Any table can read a person's properties. What they once were is for those who may read the whole audit trail. */
function withLatestProperties(users: Version<User>[]): Version<User>[] {
  const latest = new Map(users.map(({ value }) => [value.email, value.properties]));
  return users.map((one) => ({ ...one, value: { ...one.value, properties: latest.get(one.value.email) ?? {} } }));
}

/** The next page is read while the worker is busy with this one. */
async function* pagesOf(db: Db, filter: HistoryFilter): AsyncGenerator<Job[]> {
  for (let page = await pageOfHistories(db, filter); page.length > 0;) {
    const next = pageOfHistories(db, filter, page.at(-1)?.item.id);
    // Its failure is thrown below, unless the run has been given up.
    next.catch(() => {});
    yield await Array.fromAsync(page, (history) => ('links' in history ? { history } : jobForLongHistory(db, history)));
    page = await next;
  }
}

/** Replays the stored history of a folder's items through a draft table. It sends nothing and stores nothing. */
export async function* backtestFolder(
  { db, clock, limits }: { db: Db; clock: Clock; limits: Limits },
  { folder, draft, reader, since, until }: FolderBacktest,
): AsyncGenerator<BacktestLine> {
  const keys = readsEverything(reader) ? null : keysOf(reader, [folder]);
  const filter = { folder: folder.name, keys, since, until };
  const users = await versionsOf<User>(db, 'user');
  const settings = {
    draft: { source: draft, scripts: isObject(draft) && draft.use ? await latestScripts(db) : [] },
    users: keys ? withLatestProperties(users) : users,
    folder,
    folderVersions: await versionsOf<Folder>(db, 'folder', folder.name),
    limits,
    now: clock(),
  };
  const informant = async (want: Want) =>
    'text' in want
      ? (await readBody(db, want.text)).toString()
      : findWorkflow(db, want.workflow.name, want.workflow.version);
  yield* runBacktest(settings, async () => {
    return { total: await countHistories(db, filter), pages: pagesOf(db, filter), informant };
  });
}
