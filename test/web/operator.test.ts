import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTcpServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { seriousFaults, startBrowser, type Browser } from '../support/browser.ts';
import { ADMIN, DOMAIN, startSite, type Site } from '../support/site.ts';

const importRoot = mkdtempSync(join(tmpdir(), 'buckslip-console-'));
const endpoint = createServer((_request, response) => response.end('Thanks'));
const closedImap = createTcpServer((socket) => socket.on('error', () => {}).end('* BYE Closed for repairs\r\n'));
const portOf = (server) => String((server.address() as AddressInfo).port);

let site: Site;
let browser: Browser;
let page: Page;

const dialog = () => page.getByRole('dialog');
const field = (label: string, within: Page | Locator = page) => within.getByLabel(label, { exact: true });
const press = (name: string, within: Page | Locator = page) =>
  within.getByRole('button', { name, exact: true }).click();
const follow = (name: string) => page.getByRole('link', { name, exact: true }).click();
const see = (text: string | RegExp) => page.getByText(text).first().waitFor();
const isAccessible = async () => expect(await seriousFaults(page)).toEqual([]);

async function fill(values: Record<string, string>, within: Page | Locator = page) {
  for (const [label, value] of Object.entries(values)) await field(label, within).fill(value);
}

async function submit(name: string, within: Page | Locator = page) {
  await Promise.all([page.waitForResponse((response) => response.request().method() !== 'GET'), press(name, within)]);
}

async function confirm(name: string) {
  await press(name);
  await press(name, dialog());
  await dialog().waitFor({ state: 'detached' });
}

beforeAll(async () => {
  mkdirSync(join(importRoot, 'scans'));
  await Promise.all([endpoint, closedImap].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  site = await startSite({
    BUCKSLIP_WEBHOOK_NETWORKS: '127.0.0.1',
    BUCKSLIP_IMPORT_ROOT: importRoot,
    BUCKSLIP_UNKNOWN_FATE: 'hold',
  });
  for (const name of ['invoices', 'helpdesk']) await site.folder(undefined, {}, name);
  browser = await startBrowser(site);
  page = await browser.signedIn(ADMIN);
});
afterEach(() => expect(browser.faults).toEqual([]));
afterAll(async () => {
  await browser.close();
  await site.close();
  for (const server of [endpoint, closedImap]) server.close();
  rmSync(importRoot, { recursive: true });
});

test('an incident leads to its message, which is readdressed for those who did not get it', async () => {
  site.sink.refuse('anm@example.com');
  await site.admin.ok('POST', '/api/outbox', {
    messages: [{ to: ['anm@example.com', 'bo@example.com'], subject: 'Statement', html: '<b>You owe 12.</b>' }],
  });
  await site.settle();
  await page.goto('/incidents');
  await page.getByRole('link', { name: 'Incidents 1' }).waitFor();
  await see('Outgoing mail needs attention');
  await isAccessible();
  await follow('Open the message');
  await see(/550 No such user/);
  await page.frameLocator('iframe').getByText('You owe 12.').waitFor();
  await isAccessible();

  await press('Readdress');
  await press('Remove anm@example.com');
  await fill({ To: 'ann@example.com' }, dialog());
  await submit('Send', dialog());
  expect(await site.mailTo('ann@example.com')).toHaveLength(1);
  expect(await site.mailTo('bo@example.com')).toHaveLength(1);
  expect(await site.admin.get('/api/incidents/count')).toEqual({ open: 0 });
});

test('mail of unknown fate is shown as such, and its incident can be dismissed', async () => {
  site.sink.cutAfterData('cut@example.com');
  await site.admin.ok('POST', '/api/outbox', { messages: [{ to: 'cut@example.com', subject: 'In doubt' }] });
  await site.settle();
  await page.goto('/outbox?status=held');
  await see('May have arrived');
  await follow('Suppression list');
  await see('anm@example.com');
  await confirm('Remove');
  await see('No address is suppressed');
  await isAccessible();
  await page.getByRole('link', { name: /^Incidents/ }).click();
  await confirm('Dismiss');
  await see('Nothing needs you');
});

test('all that match are cancelled, but not mail that was queued after the person looked', async () => {
  const queue = (length: number) =>
    site.admin.ok('POST', '/api/outbox', {
      held: true,
      messages: Array.from({ length }, () => ({ to: 'many@example.com', subject: 'Offer' })),
    });
  await queue(52);
  await page.goto('/outbox?status=held&recipient=many@example.com');
  await field('Select all').check();
  await press('Select all 52');
  await isAccessible();
  await site.wait('1s');
  await queue(1);
  await confirm('Cancel sending');
  expect(await site.admin.get('/api/outbox/counts?recipient=many@example.com')).toMatchObject({
    cancelled: 52,
    held: 1,
  });
});

test('a mailbox is added, tested and changed, and keeps its password only for the same server', async () => {
  await follow('Sources');
  await follow('Add a mailbox');
  await fill({ Name: 'payables', Host: '127.0.0.1', Port: portOf(closedImap), User: 'pay', Password: 'hush' });
  await field('Fetch mail').uncheck();
  await submit('Add the mailbox');
  await press('Test');
  await page.getByRole('alert').waitFor();
  await isAccessible();
  expect((await site.admin.get('/api/sources/payables')).trusted).not.toBe(true);

  await field('Put it in').selectOption('invoices');
  await field('Believe what its host says of senders').check();
  await submit('Save changes');
  expect(await site.admin.get('/api/sources/payables')).toMatchObject({
    folder: 'invoices',
    trusted: true,
    enabled: false,
    login: { password: '(hidden)' },
  });
  await see('Saved.');
  await field('Encryption').selectOption('starttls');
  await submit('Save changes');
  await see('Must be given again');
  expect(await field('Encryption').inputValue()).toBe('starttls');
});

test('the unsaved mailbox is left only after a question, and a watched folder is added', async () => {
  await Promise.all([
    page.waitForEvent('dialog').then((question) => question.accept()),
    page.getByRole('main').getByRole('link', { name: 'Sources' }).click(),
  ]);
  await follow('Add a watched folder');
  await fill({ Name: 'scanner', 'Directory to watch': 'scans', 'Submit them as': ADMIN });
  await field('Put them in').selectOption('helpdesk');
  await submit('Add the watched folder');
  expect(await site.admin.get('/api/watches/scanner')).toMatchObject({ path: 'scans', folder: 'helpdesk', as: ADMIN });
});

test('a transport shows its DKIM record and keeps its key, and a classifier sends by it', async () => {
  await follow('Transports');
  await follow('Add a transport');
  await fill({ Name: 'relay', Host: '127.0.0.1', Port: String(site.sink.port) });
  await field('Sign in').selectOption('none');
  await press('Add a domain');
  await fill({ Domain: 'example.com' });
  await submit('Add the transport');
  await see('buckslip1._domainkey.example.com');
  const { dkimRecords } = await site.admin.get('/api/transports/relay/status');
  await fill({ 'Most messages': '30' });
  await field('Encryption').selectOption('none');
  await submit('Save changes');
  expect(await site.admin.get('/api/transports/relay')).toMatchObject({
    rate: { messages: 30, per: 'minute' },
    status: { dkimRecords },
  });
  await isAccessible();
  await field('Mail goes to').selectOption('classifier');
  await fill({ 'Send all other mail by': 'builtin' });
  await submit('Save changes');
  await page.reload();
  await field('Mail goes to').selectOption('smtp');
  await submit('Save changes');
  expect(await site.admin.get('/api/transports/relay')).toMatchObject({
    port: site.sink.port,
    status: { dkimRecords },
  });

  await page.goto('/transports?transport=');
  await fill({ Name: 'relay' });
  await field('Mail goes to').selectOption('classifier');
  await press('Add a rule');
  await fill({ Recipient: '*@example.org', 'Send it by': 'builtin', 'Send all other mail by': 'builtin' });
  await press('Add the transport');
  await see('This is in use already.');
  await fill({ Name: 'default', 'Send it by': 'relay, builtin' });
  await submit('Add the transport');
  expect((await site.admin.get('/api/transports/default')).rules).toEqual([
    { to: '*@example.org', use: ['relay', 'builtin'] },
    { use: 'builtin' },
  ]);
  await press('Test');
  await see('relay: ready to take mail.');
});

test('a webhook shows its secret once, is tested, and gets a new secret', async () => {
  await follow('Webhooks');
  await follow('Add a webhook');
  await fill({ Name: 'erp', Address: `http://127.0.0.1:${portOf(endpoint)}/`, 'With the rights of': ADMIN });
  await isAccessible();
  await submit('Add the webhook');
  const secret = await dialog()
    .getByText(/^whsec_/)
    .innerText();
  await press('Done');
  await press('Send a test call');
  await see(/The call was taken.*Thanks/);
  expect(await page.content()).not.toContain(secret);
  await press('Replace the secret');
  await press('Make a new secret');
  expect(
    await dialog()
      .getByText(/^whsec_/)
      .innerText(),
  ).not.toBe(secret);
  await press('Done');
  await confirm('Delete');
  expect((await site.admin.get('/api/webhooks')).webhooks).toEqual([]);
});

test('routing rules are reordered by keyboard, and tried before they are saved', async () => {
  const rules = [
    { name: 'Bills', subject: ['*invoice*', '*bill, due*'], folder: 'invoices' },
    { name: 'Urgent', headers: { 'X-Priority': '1*' }, folder: 'helpdesk' },
    { from: '*@acme.example', folder: 'helpdesk' },
  ];
  await site.admin.ok('PUT', '/api/routing', { rules, catchAll: 'invoices' });
  await follow('Routing');
  await page.getByRole('button', { name: /^Bills/ }).click();
  await field('Move rule 1 down').press('Enter');
  await page.keyboard.press('Enter');
  await isAccessible();
  await press('Where would a message go?');
  await fill({ 'Sent to': `office@${DOMAIN}`, From: 'a@acme.example', Subject: 'Your invoice' }, dialog());
  await press('Try it');
  await see('It would go to helpdesk.');
  await press('Close');
  await submit('Save changes');
  expect((await site.admin.get('/api/routing')).rules).toEqual([rules[1], rules[2], rules[0]]);
});

test('a folder with no submitters is open to nobody, and retention asks first', async () => {
  await follow('Folders');
  await follow('invoices');
  await press('Remove anyone');
  await fill({ 'Who manages it': 'finance' });
  await press('Save changes');
  await see('For a role, write role:finance.');
  await fill({ 'Who manages it': 'role:finance' });
  await isAccessible();
  await submit('Save changes');
  expect(await site.admin.get('/api/folders/invoices')).toMatchObject({ submitters: [], managers: ['role:finance'] });

  await press('Change retention');
  await dialog().getByRole('textbox').fill('30');
  await press('Save');
  await see('This is needed.');
  await dialog().getByLabel('I understand').check();
  await press('Save');
  await dialog().waitFor({ state: 'detached' });
  expect(await site.admin.get('/api/folders/invoices/retention')).toEqual({ days: 30, includeOpen: false });
});

test('a person is found and changed, and what others changed meanwhile is kept', async () => {
  const path = '/api/users/zo@example.com';
  const stored = await site.admin.ok('PUT', path, {
    name: 'Zoë Özdemir',
    roles: ['staff', 'auditor'],
    properties: { limit: 500, code: '007', teams: ['a'] },
  });
  await follow('People');
  await fill({ Search: 'ÖZD zoë' });
  await page.getByRole('main').getByText(ADMIN).waitFor({ state: 'detached' });
  await page.waitForURL(/q=/);
  await isAccessible();
  await follow('Zoë Özdemir');
  await fill({ 'Roles in your workflows': 'finance' });
  await fill({ Value: '750' }, page.getByRole('group', { name: 'property 1' }));
  await site.admin.ok('PUT', path, { ...stored, delegate: { to: ADMIN } });
  await submit('Save changes');
  expect(await site.admin.get(path)).toEqual({
    ...stored,
    roles: ['auditor', 'staff', 'finance'],
    delegate: { to: ADMIN },
    properties: { limit: 750, code: '007', teams: ['a'] },
  });

  await see(/^Until$/);
  await fill({ Name: 'Zoë' });
  await site.admin.ok('PUT', path, { ...stored, name: 'Z. Özdemir' });
  await press('Save changes');
  await see('Someone else has changed “name”');

  await press('New token');
  await fill({ 'What it is for': 'Reports' });
  await press('Issue token');
  const client = site.client('zo@example.com', await dialog().locator('code').innerText());
  await press('Done');
  expect((await client.call('GET', '/api/me')).status).toBe(200);
  await isAccessible();
  await confirm('Revoke');
  expect((await client.call('GET', '/api/me')).status).toBe(401);
  await confirm('Deactivate');
  expect(await site.admin.get(path)).toMatchObject({ name: 'Z. Özdemir', active: false });
});

test('the search of users takes every character as itself, and filters by role and state', async () => {
  await site.admin.ok('PUT', '/api/users/kim@example.com', {
    name: 'Kim (EU) \\ Straße?',
    roles: ['clerk'],
    aliases: ['k+pay@example.org'],
  });
  const found = async (query) =>
    (await site.admin.get(`/api/users?${new URLSearchParams(query)}`)).users.map(({ email }) => email);
  for (const query of [{ q: '(eu) \\' }, { q: 'K+PAY' }, { q: 'straße?' }, { role: 'clerk', active: 'true' }])
    expect(await found(query)).toEqual(['kim@example.com']);
  for (const query of [{ q: '.*' }, { q: 'k_m' }, { q: '[' }, { q: '","' }, { role: 'clerk', active: 'false' }])
    expect(await found(query)).toEqual([]);
});

test('people are imported only after a preview, and a bad file says why', async () => {
  const choose = (buffer: Buffer) =>
    field('CSV or Excel file').setInputFiles({ name: 'staff.csv', mimeType: 'text/csv', buffer });
  const csv = '\ufeffEmail;Name;Roles\r\nrene@example.com;René;staff\r\n';
  await page.goto('/people/import');
  await choose(Buffer.from('%PDF-1.7'));
  await see('neither CSV nor XLSX');
  await choose(Buffer.from(csv.slice(1), 'latin1'));
  await see('1 to add, 0 to change');
  await isAccessible();
  expect((await site.admin.call('GET', '/api/users/rene@example.com')).status).toBe(404);
  await press('Import 1 person');
  await page.getByRole('link', { name: 'René' }).waitFor();
});

test('the system shows its backlogs and its node', async () => {
  await follow('System');
  await see('Keeping up');
  await see('API and console');
  await isAccessible();
});
