import { withChanges, NO_CONTENT } from '../audit/item-hashes.ts';
import type { OtherItems } from '../engine/context.ts';
import type { ListIndex } from '../engine/list-index.ts';
import type { Details } from '../model/audit.ts';
import { isStillAs, type ItemSummary } from '../model/item.ts';
import { FOLDER_KEYS, hasKey, keyText, type KeyQuery } from '../model/keys.ts';
import { MAX_BATCH_BYTES, MAX_PAGE_BYTES } from '../model/limits.ts';
import { Refusal, scriptError } from '../model/problem.ts';
import type { DataAnswer, DataLookup, Lookup } from '../sandbox/protocol.ts';
import type { LookupSource } from '../sandbox/sandbox.ts';
import { pagesOfChain } from '../store/audit/entries.ts';
import { loadPage } from '../store/items/items.ts';
import { idsWithKey, keyHash } from '../store/items/keys.ts';
import { findReading } from '../store/readings.ts';
import type { Db } from '../store/sql.ts';
import type { Registry } from './registry.ts';

/** Sends a refusal to the worker as a value. An error would fail the whole group. */
export async function dataAnswer(work: Promise<unknown>): Promise<DataAnswer> {
  try {
    return { value: await work };
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.problem };
    throw error;
  }
}

/** Rebuilds from the audit trail what an item said, and its state, after the last entry that `isWanted`. */
export async function itemAsItWas(
  db: Db,
  item: ItemSummary,
  isWanted: (entry: { seq: number; version: number }) => boolean,
): Promise<ItemSummary | undefined> {
  let [content, last] = [NO_CONTENT, undefined as { state: string | null; version: number } | undefined];
  for await (const links of pagesOfChain(db, item.id)) {
    for (const { seq, to, details } of links) {
      const { changes, version } = JSON.parse(details ?? '{}') as Details;
      if (version === undefined || !isWanted({ seq, version })) continue;
      [content, last] = [withChanges(content, changes ?? {}), { state: to, version }];
    }
  }
  return (
    last && {
      ...item,
      ...content,
      ...last,
      deleted: last.state === null && item.deleted && last.version === item.version,
    }
  );
}

/** Answers what the worker asks while it decides one group. */
export class GroupLookups implements LookupSource {
  /** For each key that a script looked for, the last turn that was taken on it. */
  readonly turns = new Map<string, number>();
  readonly #db: Db;
  readonly #registry: Registry;
  readonly #lists = new Map<string, Promise<ListIndex>>();

  constructor(db: Db, registry: Registry) {
    this.#db = db;
    this.#registry = registry;
  }

  get version(): number {
    return this.#registry.version;
  }

  lookUp(lookup: Lookup | DataLookup): Promise<unknown> {
    if ('rows' in lookup) {
      const list = this.#lists.getOrInsertComputed(lookup.rows.list, (name) => this.#registry.list(name));
      return dataAnswer(list.then((index) => index.answer(lookup.rows)));
    }
    if ('withKey' in lookup) return dataAnswer(this.#withKey(lookup.withKey));
    if ('relatives' in lookup) return dataAnswer(this.#relatives(lookup.relatives));
    return 'reading' in lookup ? dataAnswer(findReading(this.#db, lookup.reading)) : this.#registry.lookUp(lookup);
  }

  async #withKey({ folder, names, text }: KeyQuery): Promise<ItemSummary[]> {
    const isIndexed = () => hasKey(this.#registry.configured(FOLDER_KEYS).get(folder)?.keys ?? [], names);
    if (!isIndexed()) await this.#registry.refresh();
    if (!isIndexed())
      throw scriptError(`the folder ${folder} has no such key; give it this version of the table first`);
    const key = keyHash(folder, text);
    const { ids, turn } = await idsWithKey(this.#db, key);
    this.turns.set(key, turn);
    const items = await this.#load(ids, 'items that were found');
    return items.filter(({ deleted, fields }) => !deleted && keyText(names, fields) === text);
  }

  async #load(ids: string[], noun: string): Promise<ItemSummary[]> {
    const items: ItemSummary[] = [];
    for (let pages = 0; items.length < ids.length; pages++) {
      if (pages * MAX_PAGE_BYTES >= MAX_BATCH_BYTES) {
        throw new Refusal('script_limit', `The ${noun} are larger than ${MAX_BATCH_BYTES / 2 ** 20} MB in all.`);
      }
      items.push(...(await loadPage(this.#db, ids.slice(items.length))));
    }
    return items;
  }

  async #relatives(wanted: Parameters<OtherItems['relatives']>[0]): Promise<ItemSummary[]> {
    const items = await this.#load(
      wanted.map(({ id }) => id),
      'children',
    );
    // One that has moved on is shown as it was, so that "Approved" never comes with fields that were edited since.
    for (const [index, told] of wanted.entries()) {
      const item = items[index]!;
      if (isStillAs(item, told) || !('version' in told)) continue;
      items[index] = (await itemAsItWas(this.#db, item, ({ version }) => version <= told.version)) ?? item;
    }
    return items;
  }
}
