import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Page } from 'playwright-core';
import { seriousFaults, startBrowser, type Browser } from '../support/browser.ts';
import { ADMIN, startSite, type Client, type Site } from '../support/site.ts';

const [ANN, MAX] = ['ann@example.com', 'max@example.com'];

const account = { type: 'string', choicesFrom: { list: 'accounts', column: 'code', label: 'name' } };
const INVOICES = {
  final: ['Booked', 'Rejected'],
  keys: [['amount']],
  read: ['invoice'],
  fields: {
    type: 'object',
    properties: {
      amount: { type: 'number', title: 'Amount', maximum: 5000 },
      account: { ...account, title: 'Account' },
      urgent: { type: 'boolean', title: 'Urgent' },
      lines: { type: 'array', title: 'Lines', items: { type: 'object', properties: { account } } },
    },
  },
  rows: [
    { event: 'onCreate', newState: 'Coding', action: 'find({ amount: item.fields.amount })' },
    {
      event: 'onEnter',
      state: 'Coding',
      action: `ask({
        to: lookup('approvers', { amount: item.fields.amount }).approver,
        choices: ['done', 'reject'],
        fields: ['amount', 'account', 'urgent', 'lines'],
      })`,
    },
    { event: 'onReceive', state: 'Coding', outcome: 'done', newState: 'Checking' },
    { event: 'onReceive', state: 'Coding', outcome: 'reject', newState: 'Rejected' },
    { event: 'onEnter', state: 'Checking', action: "spawn('checks', { subject: 'Check the goods' })" },
    { event: 'onChild', state: 'Checking', newState: 'Booking' },
    { event: 'onEnter', state: 'Booking', action: "call('ledger', { method: 'POST', path: '/book', body: {} })" },
    { event: 'onResult', state: 'Booking', condition: 'result.ok', newState: 'Booked' },
  ],
};
const CHECKS = {
  final: ['Checked'],
  rows: [
    { event: 'onCreate', newState: 'Open' },
    { name: 'Check', event: 'onChange', state: 'Open', manual: true, newState: 'Checked' },
  ],
};
const UBL = `<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
  xmlns:a="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
  xmlns:b="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
  <b:ID>R-17</b:ID><b:IssueDate>2030-03-01</b:IssueDate><b:DocumentCurrencyCode>EUR</b:DocumentCurrencyCode>
  <a:AccountingSupplierParty><a:Party><a:PartyLegalEntity>
    <b:RegistrationName>&lt;b&gt;Lamps&lt;/b&gt; Ltd</b:RegistrationName>
  </a:PartyLegalEntity></a:Party></a:AccountingSupplierParty>
  <a:LegalMonetaryTotal><b:PayableAmount currencyID="EUR">1190.5</b:PayableAmount></a:LegalMonetaryTotal>
  <a:InvoiceLine><b:InvoicedQuantity>2</b:InvoicedQuantity><a:Item><b:Name>Desk lamp</b:Name></a:Item></a:InvoiceLine>
</Invoice>`;

let site: Site;
let browser: Browser;
let ann: Client;
let admin: Page;
let max: Page;
let invoiceId: string;

const heard: { url?: string; key: unknown; login: unknown }[] = [];
const ledger = createServer(({ url, headers }, response) => {
  heard.push({ url, key: headers['x-key'], login: headers.authorization });
  response.writeHead(url === '/api/missing' ? 404 : 200, { 'content-type': 'application/json' }).end('{"up":true}');
});

const press = (within: Pick<Page, 'getByRole'>, name: string) =>
  within.getByRole('button', { name, exact: true }).click();
const field = (within: Pick<Page, 'getByLabel'>, label: string) => within.getByLabel(label, { exact: true });
const putList = (name: string, body: object) => site.admin.ok('PUT', `/api/lists/${name}`, body);
const rowsOf = async (name: string) => (await site.admin.get(`/api/lists/${name}`)).rows;
const isAccessible = async (page: Page) => expect(await seriousFaults(page)).toEqual([]);

async function downloadCsv(page: Page): Promise<string> {
  await press(page, 'Download');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'CSV' }).click(),
  ]);
  await page.keyboard.press('Escape');
  return (await readFile(await download.path(), 'utf8')).trim();
}

beforeAll(async () => {
  site = await startSite({ BUCKSLIP_WEBHOOK_NETWORKS: '127.0.0.1' });
  browser = await startBrowser(site);
  await new Promise<void>((resolve) => ledger.listen(0, '127.0.0.1', resolve));
  ann = await site.user({}, ANN);
  await site.user({}, MAX);
  await putList('approvers', { rows: [{ 'amount from': 0, 'amount to': null, approver: MAX }] });
  await putList('accounts', {
    rows: [
      { code: '0420', name: 'Furniture' },
      { code: '0999', name: 'Sundries' },
    ],
  });
  await site.folder(CHECKS, {}, 'checks');
  await site.folder(INVOICES, {}, 'invoices');
  [admin, max] = [await browser.signedIn(ADMIN), await browser.signedIn(MAX)];
});
afterEach(() => expect(browser.faults).toEqual([]));
afterAll(async () => {
  await browser.close();
  await site.close();
  ledger.close();
});

test('a connection is added and tested, and keeps its secrets through a change', async () => {
  await admin.goto('/connections?connection=');
  await field(admin, 'Name').fill('ledger');
  await field(admin, 'Address').fill(`http://127.0.0.1:${(ledger.address() as AddressInfo).port}/api`);
  await field(admin, 'Sign in').selectOption('password');
  await field(admin, 'User').fill('books');
  await field(admin, 'Password').fill('open');
  await press(admin, 'Add a header');
  await field(admin, 'Header').fill('X-Key');
  await field(admin, 'Value').fill('sesame');
  await press(admin, 'Add the connection');
  await field(admin, 'Path to test').fill('/missing');
  await press(admin, 'Test');
  await admin.getByText(/The call failed.*404/).waitFor();

  await field(admin, 'Folders that may call it').fill('invoices');
  await press(admin, 'Save changes');
  await admin.getByText('Saved.').waitFor();
  await field(admin, 'Path to test').fill('/ping');
  await press(admin, 'Test');
  await admin.getByText(/It answered.*"up":true/).waitFor();
  expect(heard.at(-1)).toEqual({ url: '/api/ping', key: 'sesame', login: `Basic ${btoa('books:open')}` });
  await isAccessible(admin);
});

test('a task is a form, whose first choice needs every field and whose others need none', async () => {
  const attachments = [{ filename: 'invoice.xml', base64: btoa(UBL) }];
  const fields = { amount: 100, lines: [{ account: '0999' }] };
  invoiceId = (await ann.submit('invoices', { subject: 'Lamps', fields, attachments })).id;
  const twin = await ann.submit('invoices', { subject: 'Twin', fields: { amount: 100 } });
  await putList('accounts', { rows: [{ code: '0420', name: 'Furniture' }] });

  await max.goto('/');
  const card = max.getByRole('article', { name: 'Lamps' });
  const line = card.getByRole('group', { name: 'Lines 1' });
  expect(await line.locator(':checked').innerText()).toBe('0999 (no longer listed)');
  await press(card, 'Done');
  await card.getByText('This is needed.').waitFor();
  await field(card, 'Account').first().selectOption('Furniture');
  await field(card, 'Amount').fill('9000');
  await press(card, 'Done');
  await card.locator('.field', { hasText: 'Amount' }).getByText(/5000/).waitFor();
  await isAccessible(max);
  await field(card, 'Amount').fill('120');
  await press(card, 'Done');
  await card.getByText('You answered “done”').waitFor();
  expect((await ann.item(invoiceId)).fields).toEqual({ ...fields, amount: 120, account: '0420', urgent: false });
  expect(await max.getByRole('link', { name: 'Lists' }).count()).toBe(0);

  await max.goto(`/items/${twin.id}`);
  await field(max, 'Amount').fill('7');
  await isAccessible(max);
  await press(max, 'Reject');
  await max.getByText('Your answer was recorded').waitFor();
  expect(await ann.item(twin.id)).toMatchObject({ state: 'Rejected', fields: { amount: 100 } });
  expect(await max.getByRole('link', { name: 'this one' }).getAttribute('href')).toBe(`/items/${invoiceId}`);
});

test('an item shows its family, its e-invoice, and the rows and calls that it used', async () => {
  await site.admin.move((await ann.item(invoiceId)).children[0].id, 'Check');
  await site.settle();
  await admin.goto(`/items/${invoiceId}`);
  const history = admin.getByRole('list', { name: 'History' });
  await history.getByText('noted that the call to ledger succeeded, with status 200').waitFor();
  await history.getByText('noted that a child in checks is now in Checked').waitFor();
  await history.getByText('Called the connection ledger: POST /book').waitFor();
  await history.getByText(`Used row 1 of the list approvers (version 1). ${ADMIN} last changed that row on`).waitFor();
  await isAccessible(admin);

  await press(admin, 'View invoice.xml');
  const shown = await admin.getByRole('group', { name: 'E-invoice' }).innerText();
  expect(shown).toMatch(/Invoice R-17.*<b>Lamps<\/b> Ltd.*1 Mar 2030.*1,190\.50 EUR.*Desk lamp/s);
  await isAccessible(admin);
  await admin.keyboard.press('Escape');
  await press(admin, 'Erase for good');
  await admin.getByText('Its 1 child is erased too.').waitFor();
  await admin.keyboard.press('Escape');

  await admin.getByRole('region', { name: 'Children' }).getByRole('link', { name: 'Check the goods' }).click();
  await admin.getByText('made it as a child of an item in invoices').waitFor();
  await admin.getByRole('region', { name: 'Parent' }).getByRole('link', { name: 'Lamps' }).click();
  await admin.getByRole('link', { name: 'row 1 of the list approvers' }).click();
  await admin.locator('tr[aria-current]', { hasText: MAX }).waitFor();
});

test('the documents that match are downloaded with the chosen columns', async () => {
  await admin.goto('/documents?folder=invoices&sort=subject');
  await admin.getByText('2 results').waitFor();
  await isAccessible(admin);
  expect(await downloadCsv(admin)).toMatch(/^subject,state,createdAt\r\nLamps,Booked,\S+\r\nTwin,Rejected,\S+$/);
});

test('a schedule is added, and survives another change to its folder', async () => {
  await admin.goto('/folders?folder=checks');
  await press(admin, 'Add a schedule');
  await field(admin, 'When (cron)').fill('now and then');
  await field(admin, 'Subject').fill('Count the stock');
  await field(admin, 'Fields, as JSON').fill('{ "shelf": 4 }');
  await press(admin, 'Save changes');
  await admin.locator('.field', { hasText: 'When (cron)' }).getByRole('alert').waitFor();
  await isAccessible(admin);
  await field(admin, 'When (cron)').fill('0 8 * * *');
  await press(admin, 'Save changes');
  await admin.locator('[data-unsaved=false]').waitFor();
  await field(admin, 'Who may read all items').fill(ANN);
  await press(admin, 'Save changes');
  await admin.locator('[data-unsaved=false]').waitFor();
  expect(await site.admin.get('/api/folders/checks')).toMatchObject({
    readers: [ANN],
    schedules: [{ cron: '0 8 * * *', timeZone: 'UTC', item: { subject: 'Count the stock', fields: { shelf: 4 } } }],
  });
});

describe('a list', () => {
  const save = async (page: Page, version: number) => {
    await press(page, 'Save');
    await page.getByText(`Saved as version ${version}.`).waitFor();
  };

  test('is made by an administrator, and filled by its editor from a file', async () => {
    await admin.goto('/lists');
    await press(admin, 'Add a list');
    await field(admin, 'Name').fill('limits');
    await field(admin, 'Columns').fill('centre, amount from, amount to');
    await press(admin, 'Add the list');
    await admin.getByRole('tab', { name: 'Settings' }).click();
    await field(admin, 'Who may edit the rows').fill(MAX);
    await isAccessible(admin);
    await press(admin, 'Save changes');
    await admin.getByText('Version 2').waitFor();

    await max.goto('/');
    await max.getByRole('link', { name: 'Lists' }).click();
    await max.getByRole('link', { name: 'limits' }).click();
    const buffer = Buffer.from('centre;amount from;amount to\n0420;0;1.000\n0420;1.000;\n');
    await max.locator('[type=file]').setInputFiles({ name: 'limits.csv', mimeType: 'text/csv', buffer });
    await max.getByText('Cell C2 ("1.000")').waitFor();
    await isAccessible(max);
    await field(max, 'A number such as 1.000').selectOption('comma');
    await max.getByText('2 added.').waitFor();
    expect(await rowsOf('limits')).toEqual([]);
    await save(max, 3);
    expect(await downloadCsv(max)).toBe('centre,amount from,amount to\r\n0420,0,1000\r\n0420,1000,');
  });

  test('has its rows added, changed, moved and removed, and keeps the history', async () => {
    await press(max, 'Add a row');
    await field(max, 'centre').fill('0007');
    await press(max, 'Done');
    await press(max, 'Move row 3 up');
    await press(max, 'Remove row 3');
    await press(max, 'Change row 1');
    await field(max, 'amount to').fill('500');
    await isAccessible(max);
    await press(max, 'Done');
    await isAccessible(max);
    await press(max, 'Review and save');
    await max.locator('ins', { hasText: '500' }).waitFor();
    await isAccessible(max);
    await save(max, 4);
    expect(await rowsOf('limits')).toEqual([
      { centre: '0420', 'amount from': 0, 'amount to': 500 },
      { centre: '0007', 'amount from': null, 'amount to': null },
    ]);
    await max.getByRole('tab', { name: 'History' }).click();
    await press(max, 'Version 4');
    await max.locator('ins', { hasText: '500' }).waitFor();

    await admin.goto('/audit?event=list');
    const entry = admin.getByRole('listitem').filter({ hasText: 'saved version 4 of the list limits' });
    await entry.getByRole('button').click();
    await entry.locator('ins', { hasText: '500' }).waitFor();
    await isAccessible(admin);
  });

  test('is not saved over what someone else has changed', async () => {
    await max.goto('/lists/limits');
    await press(max, 'Remove row 1');
    await putList('limits', { rows: [{ centre: 'theirs' }] });
    await press(max, 'Review and save');
    await max.getByText(`${ADMIN} has made version 5 meanwhile`).waitFor();
    expect(await max.getByRole('button', { name: 'Save', exact: true }).isDisabled()).toBe(true);
  });

  test('of 100,000 rows is shown a page at a time, and searched whole', async () => {
    const lines = Array.from({ length: 100_000 }, (_, index) => `S${index},Supplier ${index}\n`);
    await putList('suppliers', Buffer.from(`code,name\n${lines.join('')}`));
    await admin.goto('/lists/suppliers');
    await admin.getByText('1 to 50 of 100,000').waitFor();
    expect(await admin.getByRole('row').count()).toBe(51);
    await field(admin, 'Search the rows').fill('s99999');
    await admin.getByRole('button', { name: 'Change row 100000' }).waitFor();
  });
});

test('the simulator plays a task, a child and a call, with the lists of the site', async () => {
  const play = async (action: string, fill: () => Promise<unknown>, state: string) => {
    await field(admin, 'Does what').selectOption(action);
    await fill();
    await press(admin, 'Play');
    await admin.getByRole('status').getByText(state).waitFor();
  };
  await admin.goto('/workflows/invoices?side=simulator');
  await play('create', () => field(admin, 'Amount').fill('100'), 'Coding');
  await admin.getByText('If it is a task').click();
  const task = JSON.stringify({ amount: 100, account: '0420', urgent: false, lines: [] });
  await field(admin, 'What the answer fills in, as JSON').press('Control+a');
  await admin.keyboard.press('Delete');
  await play('answer:done', () => admin.keyboard.insertText(task), 'Checking');
  await play('child', () => field(admin, 'Its new state').fill('Checked'), 'Booking');
  await play('result', () => isAccessible(admin), 'Booked');
});
