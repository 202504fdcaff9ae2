import { type Company, samples, startCompany, tables } from './company.ts';
import { documents } from './documents.ts';
import { expenses } from './expenses.ts';
import { helpdesk } from './helpdesk.ts';
import { invoices } from './invoices.ts';
import { leave } from './leave.ts';
import { poll } from './poll.ts';
import { renewals } from './renewals.ts';

// Renewals move the clock by a year, so they come before other samples leave items with reminders running.
const scenarios = { renewals, expenses, documents, invoices, helpdesk, leave, poll };

let company: Company;
beforeAll(async () => {
  company = await startCompany();
});
afterAll(() => company.site.close());

async function rowsFiredIn(folder: string): Promise<string[]> {
  const { entries, next } = await company.site.admin.get(`/api/audit?folder=${folder}&result=applied&limit=1000`);
  expect(next).toBeNull();
  return entries.map((entry) => entry.row);
}

test('every table has a folder of its name, and scenarios', () => {
  const names = Object.keys(tables).sort();
  expect(Object.keys(scenarios).sort()).toEqual(names);
  expect(Object.keys(samples.folders).sort()).toEqual(names);
  expect(names.map((name) => samples.folders[name].workflow)).toEqual(names);
});

describe.each(Object.entries(scenarios))('%s', (name, scenario) => {
  test('publishes with no warnings', () => expect(company.published[name].warnings).toEqual([]));

  scenario(() => company);

  test('every named row has fired', async () => {
    const fired = await rowsFiredIn(name);
    expect(tables[name].rows.filter((row) => row.name && !fired.includes(row.name))).toEqual([]);
  });
});

test('nothing has stalled but the mail that was turned away, and the audit trail is whole', async () => {
  const { incidents } = await company.site.admin.get('/api/incidents');
  expect(incidents.filter(({ detail }) => !detail.includes('An unverified sender may not submit'))).toEqual([]);
  expect(await company.site.admin.get('/api/audit/verify')).toMatchObject({ ok: true });
});
