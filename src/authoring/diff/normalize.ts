import { scriptText } from '../../engine/table/rows.ts';
import { parseDuration } from '../../engine/duration.ts';
import { normalPrincipal } from '../../model/address.ts';
import { isObject, type Json } from '../../model/json.ts';
import { eventNamed } from '../../model/row.ts';
import { listOf, pointerStep } from '../../model/schema.ts';
import type { RowSource, SharedScript, TableSource } from '../../model/table.ts';

/** The keys of a row or table, each in its canonical spelling. Keys that have their default value are left out. */
export type Normalized = Map<string, Json>;

const asSet = (names: string[]) => [...new Set(names)].sort();
const unlessEmpty = (names: string[]) => (names.length ? asSet(names) : undefined);
const principals = (names: string[]) => asSet(names.map(normalPrincipal));

/** JavaScript treats all line endings alike, even in template literals. */
const script = (source: string | string[] | undefined) => scriptText(source)?.replace(/\r\n?/g, '\n').trim();

const definedKeys = (keys: object): Normalized =>
  new Map(Object.entries(keys).filter(([, value]) => value !== undefined));

export const normalizeRow = (row: RowSource): Normalized =>
  definedKeys({
    ...row,
    event: eventNamed(row.event) ?? row.event,
    state: unlessEmpty(listOf(row.state)),
    condition: script(row.condition),
    action: script(row.action),
    compensate: script(row.compensate),
    at: script(row.at),
    manual: row.manual || undefined,
    by: row.by && principals(row.by),
    edits: unlessEmpty(row.edits ?? []),
  });

const under = <T>(key: string, parts: Record<string, T>, spell: (part: T) => unknown = (part) => part) =>
  Object.fromEntries(Object.entries(parts).map(([name, part]) => [key + pointerStep(name), spell(part)]));

export function normalizeTable(source: TableSource, uses: readonly SharedScript[]): Normalized {
  const { rows: _rows, $schema: _schema, protect = {}, calendar: fullCalendar = {}, ...rest } = source;
  const { holidays = [], ...calendar } = fullCalendar;
  return definedKeys({
    ...rest,
    mode: source.mode ?? 'restricted',
    script: script(source.script) || undefined,
    use: source.use?.length ? source.use : undefined,
    final: unlessEmpty(source.final ?? []),
    ...under('protect', protect, principals),
    ...under('calendar', { ...calendar, holidays: unlessEmpty(holidays) }),
    ...under('use', Object.fromEntries(uses.map(({ name, source: text }) => [name, script(text)]))),
  });
}

/** JSON with the keys of its objects in one order. */
export const sortedJson = (value: unknown, indent = 0): string =>
  JSON.stringify(
    value,
    (_key, part: unknown) =>
      isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
    indent,
  );

/** Values that mean the same have the same fingerprint: "90m" and "PT1H30M" do, but "24h" and "1d" do not. */
export function fingerprint(key: string, value: Json | undefined): string {
  const duration = (key === 'after' || key === 'every') && typeof value === 'string' && parseDuration(value);
  return sortedJson(duration || (value ?? null));
}

export const rowFingerprint = (row: Normalized, keys = [...row.keys()].sort()): string =>
  keys.map((key) => `${key} ${fingerprint(key, row.get(key))}`).join('\n');
