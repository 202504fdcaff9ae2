// Answers what a replayed script asks of lists, other items and files, as they were at the time.
import { mayRead } from '../../engine/rights.ts';
import type { Folder } from '../../model/folder.ts';
import { isStillAs, type ItemSummary } from '../../model/item.ts';
import { keyText, MAX_FOUND, type KeyQuery } from '../../model/keys.ts';
import type { ListQuery } from '../../model/list.ts';
import type { Actor } from '../../model/user.ts';
import type { DataLookup } from '../../sandbox/protocol.ts';
import { dataAnswer, itemAsItWas } from '../../sinks/lookups.ts';
import type { CommitParts } from '../../sinks/parts.ts';
import { readBody } from '../../store/bodies.ts';
import { loadSummary } from '../../store/items/items.ts';
import { pageOfFields } from '../../store/items/keys.ts';
import { versionsOfList, type ListVersion } from '../../store/lists.ts';
import { findReading } from '../../store/readings.ts';
import { allPages } from '../../store/sql.ts';
import type { RecordedMoment } from './past.ts';

export type PastDataParts = Pick<CommitParts, 'db' | 'registry' | 'reader'>;

export class PastData {
  readonly #parts: PastDataParts;
  readonly #reader: Actor;
  readonly #versions = new Map<string, Promise<ListVersion[]>>();
  readonly #byKey = new Map<string, Promise<Map<string | undefined, string[]>>>();

  /** Scripts are shown nothing of an item that `reader` may not read. */
  constructor(parts: PastDataParts, reader: Actor) {
    this.#parts = parts;
    this.#reader = reader;
  }

  answer(lookup: DataLookup, when: RecordedMoment) {
    if ('rows' in lookup) return dataAnswer(this.#rows(lookup.rows, when));
    if ('withKey' in lookup) return dataAnswer(this.#withKey(lookup.withKey, when));
    if ('relatives' in lookup)
      return dataAnswer(Array.fromAsync(lookup.relatives, (told) => this.#relative(told, when)));
    const { db, reader } = this.#parts;
    const read = async () => ({ value: await reader.read(lookup.reading, (hash) => readBody(db, hash)) });
    return dataAnswer(findReading(db, lookup.reading).then((stored) => stored ?? read()));
  }

  /** A list that has been made since is taken as it is now, since trying that is the point of the backtest. */
  async #rows(query: ListQuery, { at, lists = [] }: RecordedMoment) {
    const { db, registry } = this.#parts;
    const versions = await this.#versions.getOrInsertComputed(query.list, (name) => versionsOfList(db, name));
    const used = lists.find(({ list }) => list === query.list)?.version;
    const then = versions.find((one) => (used ? one.version === used : Date.parse(one.at) <= at));
    return (await registry.list(query.list, then && (used ?? then.size) ? then : versions[0])).answer(query);
  }

  /** The draft may have a key that was never indexed. Items that have lost the key since are known from the entry. */
  async #withKey({ folder, names, text }: KeyQuery, { seq, found = [] }: RecordedMoment): Promise<ItemSummary[]> {
    const index = await this.#byKey.getOrInsertComputed(names.toSorted().join('\n'), () => this.#index(folder, names));
    const ids = new Set([...found.map(({ id }) => id), ...(index.get(text) ?? []).slice(0, MAX_FOUND + 1)]);
    const items: ItemSummary[] = [];
    for (const id of [...ids].sort()) {
      const item = await this.#itemAt(id, (entry) => entry.seq < seq);
      if (item && !item.deleted && this.#isReadable(item) && keyText(names, item.fields) === text) items.push(item);
    }
    return items;
  }

  async #index(folder: string, names: string[]) {
    const index = new Map<string | undefined, string[]>();
    for await (const items of allPages((cursor) => pageOfFields(this.#parts.db, folder, cursor, true))) {
      for (const { id, fields } of items) index.getOrInsert(keyText(names, fields), []).push(id);
    }
    return index;
  }

  async #relative(told: Parameters<typeof isStillAs>[1], { seq }: RecordedMoment): Promise<ItemSummary> {
    let item = await this.#itemAt(told.id, (entry) => entry.seq < seq || entry.version === 1);
    if (item && !isStillAs(item, told) && 'version' in told)
      item = await this.#itemAt(told.id, ({ version }) => version <= told.version);
    item ??= (await loadSummary(this.#parts.db, told.id))!;
    return this.#isReadable(item) ? item : { ...item, subject: '', fields: {} };
  }

  async #itemAt(id: string, isWanted: Parameters<typeof itemAsItWas>[2]): Promise<ItemSummary | undefined> {
    const { db, registry } = this.#parts;
    const present = await loadSummary(db, id);
    const item = present && (await itemAsItWas(db, present, isWanted));
    const final = item?.workflow && (await registry.table(item.workflow)).final;
    return item && { ...item, open: !item.deleted && !final?.has(item.state ?? '') };
  }

  #isReadable(item: ItemSummary): boolean {
    return mayRead(this.#reader, item, this.#parts.registry.knownFolder(item.folder) as Folder);
  }
}
