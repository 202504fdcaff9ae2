import type { Json, JsonObject } from '../model/json.ts';
import {
  ANY_VALUE,
  boundOf,
  comparable,
  endsOf,
  rangesIn,
  type Bound,
  type List,
  type ListAnswer,
  type ListQuery,
  type ListStamp,
  type Range,
} from '../model/list.ts';
import { scriptError } from '../model/problem.ts';
import { suggest } from '../model/schema.ts';

const MAX_ROWS_GIVEN = 10_000;

interface ColumnIndex {
  values: string[];
  /** The rows that have each value, in order. */
  rowsWith: Map<string, number[]>;
}

interface RangeIndex {
  /** Undefined if all its ends are open. */
  kind: Bound['kind'] | undefined;
  from: Float64Array;
  to: Float64Array;
}

/** One part of a query. No row fits it that is not among its `candidates`, if it has any. */
interface Test {
  fits(row: number): boolean;
  candidates?: number[][];
}

const countOf = ({ candidates }: Test) => candidates?.reduce((sum, { length }) => sum + length, 0) ?? Infinity;

/** Answers `lookup` and `lookupAll` for one version of a list. A column is indexed when it is first asked about. */
export class ListIndex {
  readonly list: List;
  readonly #stampOf: (version: number) => ListStamp;
  readonly #names: string[];
  readonly #ranges: Range[];
  readonly #columnIndexes = new Map<number, ColumnIndex>();
  readonly #rangeIndexes = new Map<Range, RangeIndex>();

  /** `stamps` are those of the list's earlier versions. */
  constructor(list: List, stamps: ListStamp[] = []) {
    const byVersion = new Map(stamps.map((stamp) => [stamp.version, stamp]));
    this.list = list;
    this.#stampOf = (version) => byVersion.get(version) ?? { version, by: list.by, at: list.at };
    this.#names = list.columns.map(comparable);
    this.#ranges = rangesIn(list.columns);
  }

  /** Throws a `script_error` for a query that the list cannot answer. */
  answer({ values, all }: ListQuery): ListAnswer {
    const { name, version, columns, rows, since } = this.list;
    // A list that has never had rows has no columns yet.
    const found = columns.length ? this.#rowsFitting(values, all ? MAX_ROWS_GIVEN + 1 : 1) : [];
    if (found.length > MAX_ROWS_GIVEN) throw scriptError(`more than ${MAX_ROWS_GIVEN} rows of "${name}" fit`);
    const described = found.map((row) => ({ number: row + 1, cells: rows[row]!, changed: this.#stampOf(since[row]!) }));
    return { ...this.#stampOf(version), columns, rows: described };
  }

  #rowsFitting(values: JsonObject, limit: number): number[] {
    const tests = Object.entries(values).map(([key, value]) => this.#testOf(key, value));
    const candidates = tests.toSorted((a, b) => countOf(a) - countOf(b))[0]?.candidates;
    const rows = candidates && Uint32Array.from(candidates[0]!.concat(candidates[1]!)).sort();
    const count = (rows ?? this.list.rows).length;
    const found: number[] = [];
    next: for (let at = 0; at < count && found.length < limit; at++) {
      const row = rows ? rows[at]! : at;
      for (let i = 0; i < tests.length; i++) if (!tests[i]!.fits(row)) continue next;
      found.push(row);
    }
    return found;
  }

  #testOf(key: string, value: Json): Test {
    const { name, columns } = this.list;
    if (typeof value === 'object' && value !== null) throw scriptError(`"${key}" must be a text, a number or a date`);
    const range = this.#ranges.find((one) => one.key === comparable(key));
    if (range) return this.#rangeTest(range, value);
    const column = this.#names.indexOf(comparable(key));
    if (column < 0) {
      const known = [...columns, ...this.#ranges.map((one) => one.key)];
      throw scriptError(`the list "${name}" has no column "${key}"; ${suggest(key, known)}`);
    }
    const { values, rowsWith } = this.#columnIndexes.getOrInsertComputed(column, () => this.#indexColumn(column));
    const wanted = comparable(value) || ANY_VALUE;
    return {
      fits: (row) => values[row] === wanted || values[row] === ANY_VALUE,
      candidates: [(wanted !== ANY_VALUE && rowsWith.get(wanted)) || [], rowsWith.get(ANY_VALUE) ?? []],
    };
  }

  #rangeTest(range: Range, given: Exclude<Json, object>): Test {
    const { kind, from, to } = this.#rangeIndexes.getOrInsertComputed(range, () => this.#indexRange(range));
    // A missing amount must not pass for a small one.
    if (comparable(given) === '') return { fits: (row) => from[row] === -Infinity && to[row] === Infinity };
    const bound = boundOf(given);
    if (!bound || bound.kind !== (kind ?? bound.kind)) {
      const fault = `${JSON.stringify(given).slice(0, 100)} is no clear ${kind ?? 'number or date'}`;
      throw scriptError(`"${range.key}" is a range in the list "${this.list.name}", and ${fault}`);
    }
    const { value } = bound;
    return { fits: (row) => from[row]! <= value && value < to[row]! };
  }

  #indexColumn(column: number): ColumnIndex {
    const values = this.list.rows.map((cells) => comparable(cells[column]));
    return { values, rowsWith: Map.groupBy(values.keys(), (row) => values[row]!) };
  }

  #indexRange(range: Range): RangeIndex {
    const { rows } = this.list;
    const ends = rows.map((cells) => endsOf(cells, range));
    const bounds = rows.values().flatMap((cells) => [cells[range.from] ?? null, cells[range.to] ?? null].map(boundOf));
    return {
      kind: bounds.find(Boolean)?.kind,
      from: Float64Array.from(ends, ([from]) => from),
      to: Float64Array.from(ends, ([, to]) => to),
    };
  }
}

export const noSuchList = (name: string, known: string[]) =>
  scriptError(
    `there is no list "${name.slice(0, 100)}"; ${known.length ? suggest(name, known) : 'have an administrator make it'}`,
  );
