import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { exportRows } from '../../../src/authoring/csv/export-rows.ts';
import { importRows } from '../../../src/authoring/csv/import-rows.ts';
import { diffTables } from '../../../src/authoring/diff/diff-tables.ts';
import { checkTable } from '../../../src/engine/check/check.ts';
import { blocksOf, textOf } from '../../docs/pages.ts';

const EXCHANGE = readFileSync(new URL('exchange.csv', import.meta.url), 'utf8');
const errorsOf = (csv: string) => importRows(csv).findings.filter(({ severity }) => severity === 'error');
const sheetOf = (...rows: Record<string, string>[]) => {
  const all = [{ EventType: 'OnCreate', NewState: 'A', Condition: 'TRUE' }, ...rows] as Record<string, string>[];
  const columns = [...new Set(all.flatMap(Object.keys))];
  const lines = [columns, ...all.map((row) => columns.map((key) => `"${(row[key] ?? '').replaceAll('"', '""')}"`))];
  return lines.join('\n');
};
const change = { EventType: 'OnChange', State: 'A', NewState: 'B', Condition: 'item.fields.ok === true' };

describe('export, then import', () => {
  test.each(['invoices', 'helpdesk', 'renewals', 'poll', 'privileged/purchases'])('keeps %s', (name) => {
    const source = JSON.parse(textOf(`workflows/${name}.json`));
    const { table, findings } = importRows(exportRows(source), { ...source, rows: [] });
    expect(diffTables({ source }, { source: table }).same).toBe(true);
    expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
    expect(importRows(exportRows(source), source).table).toEqual(source);
  });

  test('keeps any text and any list, and writes no formula', async () => {
    const unit = fc.constantFrom(...`'"=+-@[], ;\t\na1é`.split(''), 'true');
    const text = fc.string({ unit, minLength: 1, maxLength: 5 });
    const row = fc.record({
      event: fc.constant('onChange'),
      name: text,
      state: fc.oneof(text, fc.array(text, { minLength: 2, maxLength: 3 })),
      edits: fc.array(text, { maxLength: 2 }),
      by: fc.subarray(['creator', 'role:a b', '+x@example.com']),
      manual: fc.boolean(),
      condition: fc.constantFrom('-1 < item.fields.n', "'a' === item.state", 'true', ' true '),
      action: fc.constantFrom('', '++item.fields.n', ['  audit("a,b");', '', '  remind(); ']),
    });
    const property = fc.property(row, (one) => {
      const csv = exportRows({ rows: [one] });
      expect(importRows(csv).table.rows).toEqual([one]);
      expect(parse(csv, { bom: true })[1].filter((cell) => /^[=+\-@\s]/.test(cell))).toEqual([]);
    });
    await fc.assert(property, { seed: 5, numRuns: 200 });
  });
});

describe("Exchange's tables", () => {
  test('become rows, in their evaluation order', () => {
    expect(importRows(EXCHANGE).table).toEqual({
      final: ['Rejected', 'Approved'],
      rows: [
        {
          name: 'Approve',
          event: 'onChange',
          state: 'Pending',
          newState: 'Approved',
          condition: "item.fields.verdict === 'yes'",
        },
        {
          name: 'Reject',
          event: 'onChange',
          state: 'Pending',
          newState: 'Rejected',
          condition: "item.fields.verdict === 'no'",
        },
        { name: 'Submit', event: 'onCreate', newState: 'Pending' },
        { event: 'onEnter', state: 'Pending', action: "audit('waiting, still');" },
        { name: 'Lapse', event: 'onTimer', state: 'Pending', newState: 'Rejected', after: '90m' },
        { event: 'onExit', state: 'Pending', action: "audit('left');" },
      ],
    });
    expect(errorsOf(EXCHANGE)).toEqual([]);
  });

  test.each([
    ['Condition', 'Amount > 5 And Ok', 'not JavaScript'],
    ['Condition', 'x = 1', 'compares'],
    ['Condition', '(a = 1) && b()', 'compares'],
    ['Condition', 'ok() == True', '"True"'],
    ['Condition', 'Not (ok())', '"Not"'],
    ['Condition', 'IsValid', 'bare name'],
    ['Condition', '', 'empty condition'],
    ['Action', 'SendMail "a", "b"', 'not JavaScript'],
    ['Action', 'NotifyManager', 'bare name'],
    ['Action', 'audit("a" & b)', 'joins texts'],
    ['Flags', '2', 'COM object'],
    ['TransitionACL', 'O:BAG:BA', 'who may fire'],
  ])('%s of %j is reported, and cannot be published', (column, cell, reason) => {
    const csv = sheetOf({ ...change, [column]: cell });
    expect(errorsOf(csv)).toEqual([expect.objectContaining({ line: 3, message: expect.stringContaining(reason) })]);
    expect(checkTable(importRows(csv).table).errors).not.toEqual([]);
  });

  test('TRUE does not let any edit move an item', () => {
    expect(errorsOf(sheetOf({ ...change, Condition: 'TRUE' }))[0].message).toContain('any edit would move');
  });

  test('a function of the old common script is named, until the table has it', () => {
    const csv = sheetOf({ ...change, Condition: 'IsValid()' });
    const needs = (script: string) =>
      importRows(csv, { script, rows: [] }).findings.filter((one) => /IsValid/.test(one.message));
    expect(needs('')[0]).toMatchObject({ line: 3, path: '/rows/1/condition' });
    expect(needs('const IsValid = () => true;')).toEqual([]);
  });

  const expiry = { EventType: 'OnExpiry', State: 'A', Condition: 'TRUE' };
  const enter = { EventType: 'OnEnter', NewState: 'A', Condition: 'TRUE', ExpiryInterval: '15 minutes' };
  test.each([
    [[enter, expiry], '15m'],
    [[{ ...expiry, ExpiryInterval: '1440' }], '24h'],
    [[enter, { ...expiry, ExpiryInterval: '20' }], 'TO CONVERT: 20m or 15m'],
    [[{ ...enter, Condition: 'item.fields.urgent' }, expiry], 'TO CONVERT: 15m'],
  ])('intervals %#', (rows, after) => {
    expect(importRows(sheetOf(...rows)).table.rows.at(-1).after).toBe(after);
  });
});

test.each<[string, (csv: string) => string]>([
  ['a BOM and CRLF', (csv) => `\uFEFF${csv.replaceAll('\n', '\r\n')}`],
  ['semicolons', (csv) => csv.replace("audit('left');", '"$&"').replace(/,(?! )/g, ';')],
  ['tabs', (csv) => csv.replace(/,(?! )/g, '\t')],
  ['a title and empty rows', (csv) => `Claims,,\n\n${csv.replace('\n', '\n,,,\n')}`],
  ['a column of remarks', (csv) => csv.replaceAll('\n', ',Remarks\n')],
  ['other letter case', (csv) => csv.replace(/^.*|On[A-Z]\w+/g, (text) => text.toUpperCase())],
])('a file with %s reads the same', (_, vary) => {
  expect(importRows(vary(EXCHANGE)).table).toEqual(importRows(EXCHANGE).table);
});

test.each([
  ['event,condtion\nonCreate,x', 'did you mean "condition"?'],
  ['event,name,Caption\nonCreate,a,b', 'twice'],
  ['event,action\nonCreate,f(a,b)', 'Line 2: cell 3 has no heading'],
  ['event,name\nonCreate,"a\nb"\nonChnage,"c\nd"', 'Line 4: no event "onChnage"'],
  ['event,manual\nonChange,maybe', 'neither yes nor no'],
  ['event,by\nonChange,[1]', 'JSON list'],
  ['EventType,ExpiryInterval\nOnExpiry,"1,440"', 'no whole number'],
  ['event,name\nonCreate,"a', 'Quote Not Closed'],
  ['event', 'no rows'],
  ['a,b', 'header row'],
])('%j is refused', (csv, reason) => {
  expect(() => importRows(csv)).toThrow(reason);
});

test("the manual's example", () => {
  const [[csv], [json]] = ['csv', 'json'].map((language) =>
    blocksOf('docs/reference/authoring.md#spreadsheets', language),
  );
  expect(importRows(csv.code).table).toEqual(JSON.parse(json.code));
});
