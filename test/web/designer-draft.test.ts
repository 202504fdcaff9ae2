import { readdirSync, readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { GIVEN_OBJECTS } from '../../src/engine/scripts.ts';
import { namesAfter } from '../../web/src/screens/designer/code/complete-script.ts';
import { readDeclarations } from '../../web/src/screens/designer/code/script-names.ts';
import { DraftHistory } from '../../web/src/screens/designer/draft/history.ts';
import { moveIn, setAt } from '../../web/src/screens/designer/draft/json-edits.ts';
import { printJson, readJson } from '../../web/src/screens/designer/draft/json-text.ts';
import { outlineOf } from '../../web/src/screens/designer/draft/outline.ts';
import { draftOf } from '../../web/src/screens/designer/draft/storage.ts';
import {
  changeEvent,
  deleteState,
  renameState,
  scriptValue,
} from '../../web/src/screens/designer/draft/table-edits.ts';

const outline = (text: string) => outlineOf(readJson(text).value!);
/** With its keys in their order. */
const meaning = (text: string) => JSON.stringify(readJson(text).value);

const TEXT = `{
  // Ours.
  "final": ["Done", "Lost"],
  "odd": 1.50,
  "rules": [{ "state": "Done", "onlyAfter": [{ "outcome": "Open", "in": ["Open"] }] }],
  "fields": { "state": "Open" },
  "rows": [
    {"newState":"Open",   "event": "ONCREATE"},
    { "name": "Open", "event": "onTimer", "state": ["Open", "Lost"], "after": "1d", "x": 1, "newState": "Done" },
    { "event": "onEnter", "state": "Lost", "action": ["a()", "b()"] },
  ]
}`;

describe('edits', () => {
  test('leave every other character as it is', () => {
    expect(setAt(TEXT, ['rows', 1, 'after'], '2d')).toBe(TEXT.replace('1d', '2d'));
    expect(setAt(TEXT, ['rows', 0, 'name'], 'New')).toBe(TEXT.replace('"ONCREATE"', '"ONCREATE", "name": "New"'));
    expect(setAt(TEXT, ['rows', 1, 'x'], undefined)).toBe(TEXT.replace('"x": 1, ', ''));
    expect(moveIn(moveIn(TEXT, ['rows'], 0, 2), ['rows'], 2, 0)).toBe(TEXT);
  });

  test('do to the text what they would do to the value, however it is laid out', async () => {
    const key = fc.constantFrom('a', 'b', '"/,');
    const layouts = [
      printJson,
      JSON.stringify,
      (value) => JSON.stringify(value, null, '\t').replace(/(?<![[{,])\n/g, ', // x,\n'),
    ];
    const rows = fc.array(fc.dictionary(key, fc.jsonValue({ maxDepth: 1 })), { minLength: 1, maxLength: 4 });
    const value = fc.option(fc.jsonValue({ maxDepth: 2 }), { nil: undefined, freq: 2 });
    const property = fc.property(
      rows,
      fc.nat(),
      key,
      value,
      fc.constantFrom<any>(...layouts),
      (given, n, name, next, print) => {
        const [text, index] = [print({ rows: given }), n % given.length];
        const changed = given.with(index, { ...given[index], [name]: next });
        expect(meaning(setAt(text, ['rows', index, name], next))).toBe(JSON.stringify({ rows: changed }));
        expect(meaning(setAt(text, ['rows', index], undefined))).toBe(
          JSON.stringify({ rows: given.toSpliced(index, 1) }),
        );
        expect(meaning(setAt(text, ['rows', given.length], {}))).toBe(JSON.stringify({ rows: [...given, {}] }));
      },
    );
    await fc.assert(property, { seed: 8, numRuns: 150 });
  });

  test('a state is renamed in rows and rules, and nothing else that is spelt like it', () => {
    const expected = TEXT.replace(/("newState":|"state": \[|"in": \[)"Open"/g, '$1"New"');
    expect(renameState(TEXT, outline(TEXT), 'Open', 'New')).toBe(expected);
  });

  test('a deleted state takes its rows with it, and leaves the rules', () => {
    const { final, rows } = outline(deleteState(TEXT, outline(TEXT), 'Lost'));
    expect([final, rows.map(({ states }) => states)]).toEqual([['Done'], [[], ['Open']]]);
    expect(outline(deleteState(TEXT, outline(TEXT), 'Done')).table.rules).toEqual(outline(TEXT).table.rules);
  });

  test('a new event drops only the keys of the old one', () => {
    const { rows } = outline(changeEvent(TEXT, outline(TEXT).rows[1]!, 'onReceive'));
    expect(Object.keys(rows[1]!.source)).toEqual(['name', 'event', 'state', 'x', 'newState']);
  });

  test('a script keeps its form', () => {
    const forms = [
      scriptValue('a', ['b']),
      scriptValue('a\nb', 'c\nd'),
      scriptValue('a\nb', 'a'),
      scriptValue('', 'a'),
    ];
    expect(forms).toEqual([['a'], 'a\nb', ['a', 'b'], undefined]);
  });
});

test('each sample is printed as it means', () => {
  for (const file of readdirSync('workflows').filter((name) => name.endsWith('.json'))) {
    const table = JSON.parse(readFileSync(`workflows/${file}`, 'utf8'));
    expect(meaning(printJson(table))).toBe(JSON.stringify(table));
  }
});

test.each([
  ['{ "a": 1 "b": 2 }', 'this is not JSON: comma expected'],
  ['[]', 'it must be an object, in { }'],
  ['{ "rows": [{ "by": [], "by": ["anyone"] }] }', '"by" is given twice; remove one'],
])('%s cannot be read', (text, message) => expect(readJson(text).faults).toMatchObject([{ message }]));

test('broken text is kept beside the last that could be read, and undo brings back the version it began from', () => {
  const history = new DraftHistory(draftOf('{ "a": 1 }', { version: 1, text: '{}' }), () => true);
  history.change({ text: '{ "a": ' });
  expect(history.now().draft).toMatchObject({ text: '{ "a": ', readable: '{ "a": 1 }' });
  history.change(draftOf('{ "b": 2 }', { version: 2, text: '{ "b": 2 }' }));
  history.undo();
  expect(history.now().draft).toMatchObject({ text: '{ "a": ', base: { version: 1 } });
});

describe('completion', () => {
  const declarations = readDeclarations(readFileSync('schemas/scripts.d.ts', 'utf8'));
  const table = outlineOf({
    fields: { properties: { amount: {} } },
    script: ['function boss() {', '  const inner = 1;', '}'],
  });
  const after = (script: string) => namesAfter(script, declarations, table).names.map(({ label }) => label);

  test.each([...GIVEN_OBJECTS])('offers what the engine gives as %s', (name, keys) => {
    expect(after(`${name}.`).sort()).toEqual([...keys].sort());
  });

  test('knows fields, options, results and the common script', () => {
    expect(after('1 + previous?.fields.am')).toEqual(['amount']);
    expect(after('user(item.createdBy)?.')).toContain('manager');
    expect(after('ask({ to: boss(), ')).toEqual(expect.arrayContaining(['policy', 'subject']));
    expect(after('ask({ to: b')).toEqual(expect.arrayContaining(['boss', 'item']));
    expect(after('').filter((name) => ['inner', 'store'].includes(name))).toEqual([]);
    expect(after('unknown.')).toEqual([]);
  });
});
