import type { OtherItems } from '../engine/context.ts';
import type { ReadingRef } from '../model/attachment.ts';
import type { ItemSummary } from '../model/item.ts';
import type { Json } from '../model/json.ts';
import type { KeyQuery } from '../model/keys.ts';
import type { ListAnswer, ListQuery } from '../model/list.ts';
import { Refusal } from '../model/problem.ts';
import type { DataAnswer, DataLookup } from './protocol.ts';

type Wanted = Parameters<OtherItems['relatives']>[0];

/** What scripts have asked of lists, other items and files. On a miss it asks the main thread, and blocks. */
export class DataCache implements OtherItems {
  readonly #ask: (lookup: DataLookup) => unknown;
  readonly #answers = new Map<string, DataAnswer>();
  readonly #relatives = new Map<string, ItemSummary>();

  constructor(ask: (lookup: DataLookup) => unknown) {
    this.#ask = ask;
  }

  rows(query: ListQuery): ListAnswer {
    return this.#cached({ rows: query });
  }

  withKey(query: KeyQuery): ItemSummary[] {
    return this.#cached({ withKey: query });
  }

  /** Undefined if the file has not been read yet. */
  stored(ref: ReadingRef): { value: Json } | undefined {
    return this.#cached({ reading: ref });
  }

  relatives(wanted: Wanted): ItemSummary[] {
    const keyOf = (one: Wanted[number]) => ('version' in one ? `${one.id} ${one.version}` : one.id);
    const missing = wanted.filter((one) => !this.#relatives.has(keyOf(one)));
    const loaded = missing.length ? valueOf<ItemSummary[]>(this.#ask({ relatives: missing }) as DataAnswer) : [];
    for (const [index, item] of loaded.entries()) this.#relatives.set(keyOf(missing[index]!), item);
    return wanted.map((one) => this.#relatives.get(keyOf(one))!);
  }

  #cached<T>(lookup: DataLookup): T {
    return valueOf(this.#answers.getOrInsertComputed(JSON.stringify(lookup), () => this.#ask(lookup) as DataAnswer));
  }
}

function valueOf<T>(answer: DataAnswer): T {
  if (answer.problem) throw new Refusal(answer.problem.code, answer.problem.detail);
  return answer.value as T;
}
