import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkTable } from '../../src/engine/check/check.ts';
import { Calendar } from '../../src/engine/calendar.ts';
import { addDuration, parseDuration } from '../../src/engine/duration.ts';
import { INCIDENT_KINDS } from '../../src/model/incident.ts';
import { DUTIES } from '../../src/model/node.ts';
import { CalendarSchema, RowSchema, TableSchema } from '../../src/model/table.ts';
import { SETTING_KEYS, variableOf } from '../../src/server/setting-list.ts';
import { blocksOf, headingsOf, pages, proseOf, ROOT, textOf } from './pages.ts';

const tables = pages.flatMap((page) => blocksOf(page, 'json')).filter(({ code }) => /"rows"\s*:/.test(code));

test.each(tables)('the table at $place has no errors or warnings', ({ code }) => {
  expect(checkTable(JSON.parse(code))).toEqual({ errors: [], warnings: [] });
});

const anchorsOf = (page: string) => headingsOf(page).map(({ anchor }) => anchor);

test.each(pages)('no two headings in %s have one anchor', (page) => {
  expect(anchorsOf(page)).toEqual([...new Set(anchorsOf(page))]);
});

test('the index names every page', () => {
  const others = pages.filter((page) => page.startsWith('docs/') && page !== 'docs/README.md');
  expect(others.filter((page) => !proseOf('docs/README.md').includes(`(${page.slice('docs/'.length)})`))).toEqual([]);
});

test('operations.md names every setting, duty and metric', () => {
  const metrics = textOf('src/operations/metrics.ts').matchAll(/'((?:buckslip|process)_\w+)'|this\.#counter\('(\w+)'/g);
  const names = [
    ...SETTING_KEYS.map(variableOf),
    ...DUTIES,
    ...Array.from(metrics, ([, name, counter]) => name ?? `buckslip_${counter}_total`),
  ];
  expect(names).toEqual(expect.arrayContaining(['BUCKSLIP_SMTP_TLS_KEY', 'buckslip_events_total']));
  expect(names.filter((name) => !proseOf('docs/operations.md').includes(`\`${name}\``))).toEqual([]);
});

test('operations.md names every kind of incident', () => {
  expect(INCIDENT_KINDS.filter((kind) => !proseOf('docs/operations.md#incidents').includes(`\`${kind}\``))).toEqual([]);
});

test.each(pages)('the relative links in %s resolve', (page) => {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, '');
  const links = [...prose.matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g)].map(([, link]) => link);
  const broken = links.filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) return true;
    return anchor !== undefined && target.endsWith('.md') && !anchorsOf(target).includes(anchor);
  });
  expect(broken).toEqual([]);
});

describe('tables.md', () => {
  const manual = proseOf('docs/tables.md');

  test('names every key', () => {
    const keys = [TableSchema, RowSchema, CalendarSchema].flatMap(({ properties }) => Object.keys(properties));
    expect(keys.filter((key) => !manual.includes(`\`${key}\``))).toEqual([]);
  });

  const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
  const sums = [...manual.matchAll(/^\| (\w+day) (\d\d:\d\d) +\| `(\w+)` +\| (\w+day \d\d:\d\d) +\|$/gm)];

  test.each(sums.map((match) => match.slice(1)))('%s %s and %s is %s', (day, time, duration, expected) => {
    // 1 April 2030 is a Monday.
    const from = Date.parse(`2030-04-0${DAYS.indexOf(day) + 1}T${time}Z`);
    const due = new Date(addDuration(from, parseDuration(duration)!, new Calendar()));
    expect(`${DAYS.at(due.getUTCDay() - 1)} ${due.toISOString().slice(11, 16)}`).toBe(expected);
  });
});
