import { keysOf, readsEverything } from '../../engine/rights.ts';
import { withNormalAddresses } from '../../model/address.ts';
import type { Changes, Details } from '../../model/audit.ts';
import { changeOfList, changeOfValue } from '../../model/changes.ts';
import type { Folder } from '../../model/folder.ts';
import { isObject } from '../../model/json.ts';
import type { Limits } from '../../model/limits.ts';
import type { Actor, User } from '../../model/user.ts';
import { inTimeSlices, type Clock } from '../../runtime/clock.ts';
import type { Vault } from '../../runtime/crypto.ts';
import { pagesOfChain, type StoredLink } from '../../store/audit/entries.ts';
import {
  messagesOfItems,
  type ItemHistory,
  type LongHistory,
  administrationOf,
  countHistories,
  pageOfHistories,
  type HistoryFilter,
} from '../../store/items/histories.ts';
import { readBody } from '../../store/bodies.ts';
import { findWorkflow, latestScripts } from '../../store/site.ts';
import type { Db, Period } from '../../store/sql.ts';
import { PastData, type PastDataParts } from './past-data.ts';
import type { Dated } from './past.ts';
import { omitted, type BacktestLine } from './report.ts';
import { runBacktest, type BacktestJob, type DataRequest } from './run.ts';

/** An item's whole history must fit in memory to be replayed. */
const MAX_HISTORY_BYTES = 64 * 2 ** 20;

/** Version 0.1 recorded whole values, however little changed. This keeps only the parts that changed. */
function compactChanges({ fields, attachments, ...parts }: Changes): Changes {
  const changes: Changes = { ...parts, attachments, fields: fields && { ...fields } };
  if (attachments && 'from' in attachments) {
    changes.attachments = changeOfList(attachments.from as unknown[], attachments.to as unknown[]);
  }
  for (const [name, change] of Object.entries(fields ?? {})) {
    if (changes.fields && 'from' in change) changes.fields[name] = changeOfValue(change.from, change.to) ?? change;
  }
  return changes;
}

/** The result no longer matches the entry's hash, which is fine because a replay does not check it. */
function compactEntry(link: StoredLink): StoredLink {
  if (link.details === null) return link;
  const { changes, ownChanges, ...details } = JSON.parse(link.details) as Details;
  const compact = {
    ...details,
    changes: changes && compactChanges(changes),
    ownChanges: ownChanges && compactChanges(ownChanges),
  };
  return { ...link, details: JSON.stringify(compact) };
}

/** Reads a history that is too large for one statement, a page at a time, and keeps only what a replay needs. */
export async function jobForLongHistory(db: Db, { item, text, length, mailBytes }: LongHistory): Promise<BacktestJob> {
  const why = `Its audit trail and mail are larger than ${MAX_HISTORY_BYTES / 2 ** 20} MB.`;
  const skipped = { result: omitted({ type: 'skipped', item: item.id, subject: item.subject, why }) };
  const links: ItemHistory['links'] = [];
  let bytes = mailBytes;
  for await (const page of pagesOfChain(db, item.id, length)) {
    for await (const stored of inTimeSlices(page)) {
      const link = compactEntry(stored);
      if ((bytes += link.details?.length ?? 0) > MAX_HISTORY_BYTES) return skipped;
      links.push(link);
    }
  }
  return { history: { item, text, links, messages: await messagesOfItems(db, [item.id]) } };
}

/** The period selects items by when they were created. */
interface FolderBacktest extends Period {
  folder: Folder;
  draft: unknown;
  /** Only items that this person may read are replayed, so the draft's scripts see no others. */
  reader: Actor;
}

async function versionsOf<T>(db: Db, event: 'user' | 'folder', only?: string): Promise<Dated<T>[]> {
  const versions = [];
  for await (const { at, seq, details } of administrationOf(db, event)) {
    const { subject, value } = JSON.parse(details ?? '{}') as { subject?: string; value?: T };
    if (value && subject === (only ?? subject))
      versions.push({ at: Date.parse(at), seq, value: withNormalAddresses(value) });
  }
  return versions;
}

/** Hides users' old properties. Any table can read the current ones, but the old ones need the whole audit trail. */
function withLatestProperties(users: Dated<User>[]): Dated<User>[] {
  const latest = new Map(users.map(({ value }) => [value.email, value.properties]));
  return users.map((one) => ({ ...one, value: { ...one.value, properties: latest.get(one.value.email) ?? {} } }));
}

/** The next page is read while the worker is busy with this one. */
async function* pagesOf(db: Db, filter: HistoryFilter): AsyncGenerator<BacktestJob[]> {
  for (let page = await pageOfHistories(db, filter); page.length > 0;) {
    const next = pageOfHistories(db, filter, page.at(-1)?.item.id);
    // A failure is thrown by the `await` below. If the run is abandoned first, it must not go unhandled.
    next.catch(() => {});
    yield await Array.fromAsync(page, (history) => ('links' in history ? { history } : jobForLongHistory(db, history)));
    page = await next;
  }
}

/** Replays the stored history of a folder's items through a draft table. It sends nothing and stores nothing. */
export async function* backtestFolder(
  parts: PastDataParts & { clock: Clock; limits: Limits; vault: Vault },
  { folder, draft, reader, since, until }: FolderBacktest,
): AsyncGenerator<BacktestLine> {
  const { db, clock, limits } = parts;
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
  const past = new PastData(parts, reader);
  async function fetchData(request: DataRequest) {
    if ('data' in request) return past.answer(request.data, request.when);
    if ('workflow' in request) return findWorkflow(db, request.workflow.name, request.workflow.version);
    const text = (await readBody(db, request.text)).toString();
    return request.isSealed ? parts.vault.open(text) : text;
  }
  const open = async () => ({ total: await countHistories(db, filter), pages: pagesOf(db, filter), fetchData });
  yield* runBacktest(settings, open);
}
