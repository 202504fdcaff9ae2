import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { seriousFaults, startBrowser, type Browser } from '../support/browser.ts';
import { ADMIN, approvalTable, startSite, type Site } from '../support/site.ts';

const TABLE = {
  fields: { type: 'object', required: ['amount'], properties: { amount: { type: 'number' } } },
  ...approvalTable("{ to: 'manager@example.com' }", {
    name: 'Remind',
    event: 'onTimer',
    state: 'Pending',
    every: '2d',
    action: ['remind()'],
  }),
};

let site: Site;
let browser: Browser;
let page: Page;

const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
const inDialog = (name: string) => page.getByRole('dialog').getByRole('button', { name, exact: true });
const field = (label: string) => page.getByLabel(label, { exact: true });
const tab = (name: string) => page.getByRole('tab', { name }).click();
const see = (text: string | RegExp) => page.getByText(text).first().waitFor();
const published = async (name: string) => (await site.admin.get(`/api/workflows/${name}`)).source;

async function downloaded(name: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent('download'), button(name).click()]);
  return readFileSync(await file.path(), 'utf8');
}

async function open(query = ''): Promise<string> {
  const name = await site.folder(TABLE);
  await page.goto(`/workflows/${name}${query}`);
  return name;
}

beforeAll(async () => {
  site = await startSite();
  browser = await startBrowser(site);
  page = await browser.signedIn(ADMIN);
});
afterEach(() => expect(browser.faults).toEqual([]));
afterAll(async () => {
  await browser.close();
  await site.close();
});

test('a table from a file is edited in all three views, outlives a reload, and is published', async () => {
  await page.goto('/workflows');
  await button('New workflow').click();
  await field('Name').fill('claims');
  await field('Begin with').selectOption('file');
  const buffer = Buffer.from(`\uFEFF// Ours.\r\n${JSON.stringify(TABLE, null, 2).replaceAll('\n', '\r\n')}`);
  await field('File').setInputFiles({ name: 'old.json', mimeType: 'application/json', buffer });
  expect(await seriousFaults(page)).toEqual([]);
  await button('Open in the designer').click();

  await button('Add state').click();
  await page.getByRole('dialog').getByLabel('Name').fill('Parked');
  await inDialog('Add').click();
  await page.getByRole('checkbox', { name: 'Final' }).check();
  await see('No row leads to "Parked"');
  await button('Pending').dragTo(button(/^Parked/), { steps: 4 });
  await field('Only by').pressSequentially('creator, role:clerk');
  await field('Condition').pressSequentially('item.fields.');
  await page.getByRole('option', { name: 'amount' }).click();
  await page.keyboard.type(' <');
  await see('1 error');
  expect(await seriousFaults(page)).toEqual([]);

  await tab('Rows');
  await button('Close the row').click();
  await page
    .getByRole('region', { name: 'Problems' })
    .getByRole('button', { name: /condition/ })
    .click();
  await page.keyboard.press('End');
  await page.keyboard.type(' 5');
  await button('Move Move to Parked up').click();
  await button('Delete the row').click();
  await page.keyboard.press('Control+z');
  expect(await seriousFaults(page)).toEqual([]);

  await tab('JSON');
  await field('The table as JSON').press('Control+End');
  await page.keyboard.press('Backspace');
  await page.keyboard.type(', "desc');
  await page.getByRole('option', { name: 'description' }).click();
  await page.keyboard.type('": "Ours');
  await page.reload();
  await page.getByRole('button', { name: /This is not JSON/ }).click();
  expect(await page.evaluate('document.activeElement.ariaLabel')).toBe('The table as JSON');
  expect(await seriousFaults(page)).toEqual([]);
  await field('The table as JSON').press('Control+End');
  await page.keyboard.type('}');
  expect(await downloaded('Download the draft')).toMatch(/^\/\/ Ours\.\n\{\n {2}"fields"/);

  await button('Publish').click();
  await inDialog('Publish version 1').click();
  await see('Version 1 of claims is published');
  const parking = { name: 'Move to Parked', event: 'onChange', state: 'Pending', manual: true, newState: 'Parked' };
  const row = { ...parking, by: ['creator', 'role:clerk'], condition: 'item.fields.amount < 5' };
  const expected = {
    ...TABLE,
    final: [...TABLE.final, 'Parked'],
    rows: TABLE.rows.toSpliced(-1, 0, row),
    description: 'Ours',
  };
  expect(JSON.stringify(await published('claims'))).toBe(JSON.stringify(expected));
});

test('the simulator shows rows, timers and mail, and its steps make a test that passes', async () => {
  await open('?side=simulator');
  await button('Play').click();
  await see('waits for manager');
  await see('Please write your answer above this line');
  await button(/^Wait for Remind/).click();
  await see(/Timer, Wed.* 6 Mar/);
  await field('Who').selectOption('employee');
  await button('Play').click();
  await see('Refused.');
  await field('Who').selectOption('manager');
  await field('Does what').selectOption('reply');
  await field('They write').fill('Approved, thanks');
  await button('Play').click();
  await button(/The item is here: Approved/).waitFor();
  expect(await seriousFaults(page)).toEqual([]);

  const tests = JSON.parse(await downloaded('Download as a scenario file'));
  const passes = async (table: object) => (await site.admin.ok('POST', '/api/authoring/test', { table, tests })).passed;
  expect(tests.scenarios[0].steps).toHaveLength(4);
  expect([await passes(TABLE), await passes({ ...TABLE, rows: TABLE.rows.slice(0, -1) })]).toEqual([true, false]);
});

test('a renamed state is backtested, published over a rival only by choice, and its items are migrated', async () => {
  const name = await open('?state=Pending');
  const { id } = await site.admin.submit(name, { subject: 'Taxi', fields: { amount: 3 } });
  await field('Name').fill('Waiting');
  await button('Rename').click();
  await tab('Backtest');
  await button('Run the backtest').click();
  await see('Of 1 item, 0 would end the same, 1 differently.');
  expect(await seriousFaults(page)).toEqual([]);

  await button('Publish').click();
  await see('+ Waiting');
  await site.admin.ok('PUT', `/api/workflows/${name}`, { ...TABLE, description: 'Theirs' });
  await inDialog('Publish version 2').click();
  await see('- Theirs');
  expect((await published(name)).description).toBe('Theirs');
  expect(await inDialog('Publish version 3').isDisabled()).toBe(true);
  expect(await seriousFaults(page)).toEqual([]);
  await field('Publish over version 2').check();
  await inDialog('Publish version 3').click();
  await see('Version 3, published by');

  await tab('Migrate');
  await button('Dry run').click();
  await see('1 item cannot');
  await field('Items in Pending go to').selectOption('Waiting');
  await field('Reason').fill('Renamed');
  await field('An open request may move to another state, with its answers').check();
  await button('Dry run').click();
  await see('1 item can go');
  expect((await site.admin.item(id)).state).toBe('Pending');
  expect(await seriousFaults(page)).toEqual([]);
  await button('Migrate').click();
  await inDialog('Migrate').click();
  await see('1 item went');
  expect(await site.admin.item(id)).toMatchObject({ state: 'Waiting', workflow: { version: 3 } });

  await tab('Changes');
  await field('From').selectOption('1');
  await field('To').selectOption('2');
  await see('+ Theirs');
  expect(await seriousFaults(page)).toEqual([]);
});

test('a draft is there on coming back, and one that the browser has no room for is not left unasked', async () => {
  const name = await open('?view=rows');
  const leave = () => page.getByRole('main').getByRole('link', { name: 'Workflows' }).click();
  await field('Description').fill('Kept');
  await leave();
  await page.getByRole('row', { name: 'Unpublished changes' }).getByRole('link', { name }).click();
  expect(await field('Description').inputValue()).toBe('Kept');

  await page.evaluate("localStorage.setItem('other', 'x'.repeat(5 * 2 ** 20 - 10_000))");
  await field('Description').fill('long '.repeat(2000));
  await see('This browser has no room to keep the draft');
  await Promise.all([page.waitForEvent('dialog').then((question) => question.dismiss()), leave()]);
  expect(await field('Description').inputValue()).toHaveLength(10_000);
});

test('a simulation tells the steps before one that cannot be played', async () => {
  const steps = [
    { create: 'Taxi', by: 'a@example.com', fields: { amount: 1 } },
    { wait: '20w' },
    { reply: 'Yes', by: 'a@example.com' },
  ];
  const told = await site.admin.ok('POST', '/api/authoring/simulate', {
    table: TABLE,
    tests: { scenarios: [{ name: 'One', steps }] },
  });
  expect(told).toMatchObject({ halted: expect.stringContaining('no request mail'), item: { state: 'Pending' } });
  expect(told.steps.map(({ eventCount, events }) => [eventCount, events.length])).toEqual([
    [1, 1],
    [70, 20],
  ]);
});

test('signing out asks first, and then leaves no draft in the browser', async () => {
  page.once('dialog', (question) => void question.accept());
  const name = await open('?view=rows');
  await page.evaluate("localStorage.removeItem('other'); sessionStorage.setItem('buckslip.simulation.x', '{}')");
  await field('Description').fill('Private');
  await button('Sign out').click();
  await page.getByRole('dialog').getByText(name).waitFor();
  await Promise.all([page.waitForEvent('load'), inDialog('Discard and sign out').click()]);
  const kept = await page.evaluate('JSON.stringify([localStorage, sessionStorage])');
  expect(kept).not.toMatch(/draft|simulation/);
});
