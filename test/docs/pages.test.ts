import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkTable } from '../../src/engine/table/check.ts';
import { Calendar } from '../../src/engine/time/calendar.ts';
import { addDuration, parseDuration } from '../../src/engine/time/duration.ts';
import { CalendarSchema, RowSchema, TableSchema } from '../../src/model/table.ts';
import { blocksOf, pages, proseOf, ROOT } from './pages.ts';

const tables = pages.flatMap((page) => blocksOf(page, 'json')).filter(({ code }) => /"rows"\s*:/.test(code));

test.each(tables)('the table at $place has no errors or warnings', ({ code }) => {
  expect(checkTable(JSON.parse(code))).toEqual({ errors: [], warnings: [] });
});

/** As GitHub makes them from headings. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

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
