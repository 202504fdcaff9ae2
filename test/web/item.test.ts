import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Dialog, Page } from 'playwright-core';
import { schemaOf } from '../../web/src/items/schema.ts';
import { draftOf, fieldsOf } from '../../web/src/items/form/draft.ts';
import { formOf } from '../../web/src/items/form/shape.ts';
import { seriousFaults, startBrowser, type Browser } from '../support/browser.ts';
import { ADMIN, approvalTable, DOMAIN, startSite, type Client, type Site } from '../support/site.ts';

const [ANN, MAX] = ['ann@example.com', 'max@example.com'];
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const TABLE = {
  ...approvalTable(
    `{ to: '${MAX}', covers: ['amount'] }`,
    { name: 'Book', event: 'onChange', state: 'Pending', manual: true, by: [MAX], edits: ['account'] },
    {
      name: 'Lapse',
      event: 'onTimer',
      state: 'Pending',
      after: '9d',
      condition: "'hush' !== ''",
      newState: 'Rejected',
    },
    { event: 'onDelete', state: 'Pending' },
  ),
  protect: { account: [MAX] },
  fields: {
    type: 'object',
    definitions: {
      line: { type: 'object', properties: { 'unit.price': { title: 'Price', type: 'number', minimum: 1 } } },
    },
    properties: {
      amount: { title: 'Sum claimed', type: 'number' },
      kind: { enum: ['travel', 7], default: 7 },
      urgent: { type: 'boolean' },
      spentOn: { type: 'string', format: 'date' },
      payee: { type: 'object', required: ['email'], properties: { email: { type: 'string', format: 'email' } } },
      lines: { type: 'array', minItems: 2, items: { $ref: '#/definitions/line' } },
      extra: { type: 'object' },
      account: { type: 'string' },
    },
  },
};

let site: Site;
let browser: Browser;
let ann: Client;
let pages: Record<'ann' | 'max' | 'admin', Page>;

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).last().click();
const see = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

async function claim(page: Page, more = {}): Promise<string> {
  const { id } = await ann.submit('claims', { subject: 'Taxi', fields: { amount: 40 }, ...more });
  await page.goto(`/items/${id}`);
  await see(page, 'submitted it');
  return id;
}

beforeAll(async () => {
  site = await startSite();
  browser = await startBrowser(site);
  ann = await site.user({}, ANN);
  await site.user({}, MAX);
  await site.folder(TABLE, {}, 'claims');
  await site.folder(undefined, { submitters: [MAX] }, 'closed');
  pages = { ann: await browser.signedIn(ANN), max: await browser.signedIn(MAX), admin: await browser.signedIn(ADMIN) };
});
afterEach(() => expect(browser.faults.splice(0)).toEqual([]));
afterAll(async () => {
  await browser.close();
  await site.close();
});

test('a form is made from the schema, shows faults beside their fields, and makes one item however often it is sent', async () => {
  const page = pages.ann;
  await page.goto('/new');
  await see(page, 'Claims');
  expect(await page.getByText('Closed').count()).toBe(0);
  expect(await seriousFaults(page)).toEqual([]);
  await page.getByRole('link', { name: 'Claims' }).click();
  await page.getByLabel('Subject').fill('Conference');
  expect(await page.getByLabel('Account').count()).toBe(0);
  await page.getByLabel('Sum claimed').fill('1,200');
  await page.getByLabel('Urgent').check();
  await page.getByLabel('Spent on').fill('2030-03-01');
  await page.getByLabel('Extra').fill('{"a": [1]}');
  await press(page, 'Add to Lines');
  await page.getByLabel('Price').fill('0.5');
  await page
    .getByLabel('Attach files')
    .setInputFiles({ name: 'fare.txt', mimeType: 'text/plain', buffer: Buffer.from('12') });
  await press(page, 'Submit');
  await see(page, 'with no commas');
  await page.getByLabel('Sum claimed').fill('1200.5');
  await press(page, 'Submit');
  await page.locator('.field', { hasText: 'Price' }).getByText('Must be >= 1').waitFor();
  expect(await seriousFaults(page)).toEqual([]);

  await see(page, 'fewer than 2');
  await page.getByLabel('Price').fill('3');
  await press(page, 'Add to Lines');
  await page.route('**/folders/claims/items', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press(page, 'Submit');
  await see(page, 'The server did not answer');
  await press(page, 'Submit');
  await see(page, '1,200.50');
  const { items } = await ann.get('/api/items');
  expect(items).toHaveLength(1);
  expect(items[0].fields).toEqual({
    amount: 1200.5,
    kind: 7,
    urgent: true,
    spentOn: '2030-03-01',
    lines: [{ 'unit.price': 3 }, {}],
    extra: { a: [1] },
  });
  expect((await ann.call('GET', items[0].attachments[0].url)).bytes.toString()).toBe('12');
});

test.each([
  { amount: '12', kind: 'unlisted', urgent: false, spentOn: 'soon' },
  { urgent: true, payee: { email: 'a\nb', iban: null }, lines: [{ 'unit.price': 0 }, { other: [] }] },
  { urgent: true, constructor: 1, 'a/b': { c: [null] }, code: '007', extra: {} },
])('a form loses nothing of values that its schema did not foresee: %j', (values: any) => {
  const form = formOf(schemaOf(TABLE.fields as any), values, null, []);
  expect(fieldsOf(form, draftOf(form, values, false))).toEqual(values);
});

test('an answer counts only for what was seen', async () => {
  const page = pages.max;
  const id = await claim(page);
  await page.getByLabel('Comment').fill('Fine by me');
  await ann.edit(id, { fields: { amount: 9000, note: 'pay \u202e001\u200b' } });
  await press(page, 'Approve');
  await page.getByRole('alert').getByText('9,000').waitFor();
  await see(page, 'pay [U+202E]001[U+200B]');
  expect(await page.getByRole('button', { name: 'Approve' }).isDisabled()).toBe(true);
  expect((await ann.item(id)).request.answers).toEqual([]);
  expect(await seriousFaults(page)).toEqual([]);

  await press(page, 'I have seen the changes');
  await press(page, 'Approve');
  await see(page, 'answered “approve”');
  expect(await ann.item(id)).toMatchObject({ state: 'Approved', request: { answers: [{ comment: 'Fine by me' }] } });
  await page.getByText('Why', { exact: true }).last().click();
  await see(page, 'it was chosen');

  await page.getByRole('tab', { name: 'Diagram' }).click();
  const picture = decodeURIComponent((await page.getByAltText('This one is in Approved').getAttribute('src'))!);
  expect(picture).toContain('Lapse');
  expect(picture).not.toMatch(/hush|ask\(|max@/);
});

test('an edit sends only what was changed, and a manual row takes its own fields', async () => {
  const page = pages.ann;
  const id = await claim(page, { fields: { amount: 40, payee: { email: ANN, iban: 'X' } } });
  await press(page, 'Edit');
  await page.getByLabel('Sum claimed').fill('45');
  await site.admin.edit(id, { subject: 'Night taxi', fields: { kind: 'travel' } });
  await press(page, 'Save');
  await press(page, 'I have seen the changes');
  expect(await seriousFaults(page)).toEqual([]);
  await press(page, 'Save');
  await see(page, 'Your changes were saved');

  await pages.max.goto(`/items/${id}`);
  await press(pages.max, 'Book');
  await pages.max.getByLabel('Account').fill('4711');
  await press(pages.max, 'Book');
  await see(pages.max, 'chose “Book”');
  const { subject, fields } = await ann.item(id);
  expect(subject).toBe('Night taxi');
  expect(fields).toEqual({ amount: 45, kind: 'travel', payee: { email: ANN, iban: 'X' }, account: '4711' });
});

test('a button acts only on what was seen, though the item changed before it was pressed, and again after', async () => {
  const page = pages.max;
  const id = await claim(page);
  const change = async (amount: number) => (
    await ann.edit(id, { fields: { amount } }),
    see(page, RegExp(`\\b${amount}\\b`))
  );
  await change(411);
  await press(page, 'Book');
  await page.getByLabel('Account').fill('1');
  await change(977);
  for (const shown of ['411', '977']) {
    await page.getByRole('dialog').getByRole('alert').getByText(shown).waitFor();
    const [refusal] = await Promise.all([page.waitForResponse(/transitions$/), press(page, 'Book')]);
    expect(refusal.status()).toBe(412);
    await page.getByRole('dialog').locator('[type=submit][aria-busy=false]').waitFor();
    await page.getByRole('dialog').getByRole('button', { name: 'I have seen the changes' }).click();
  }
  await press(page, 'Book');
  await see(page, 'chose “Book”');
  expect(await page.getByRole('button', { name: 'Approve' }).isEnabled()).toBe(true);
});

test('the history names the places that changed in a large field', async () => {
  const terms = 'lorem ipsum '.repeat(1000);
  const { id } = await site.admin.submit(await site.folder(), {
    fields: { contract: { terms, rent: { months: 12 } } },
  });
  await site.admin.edit(id, { fields: { contract: { terms: `${terms}No pets.`, rent: { months: 24 } } } });
  await pages.admin.goto(`/items/${id}`);
  const entry = pages.admin.getByRole('list', { name: 'History' }).getByRole('listitem').last();
  await entry.getByText('rent.months').waitFor();
  expect(await entry.innerText()).toMatch(/terms, at character 12001\s+No pets\.\s+rent\.months\s+12\s+→\s+24/);
});

test('a link or Back asks before what was typed is lost', async () => {
  const page = pages.ann;
  const answers = [false, false, true];
  const reply = (dialog: Dialog) => (answers.shift() ? dialog.accept() : dialog.dismiss());
  page.on('dialog', reply);
  await page.goto('/new');
  await page.getByRole('link', { name: 'Claims' }).click();
  await page.getByLabel('Subject').focus();
  await page.getByRole('link', { name: 'All folders' }).click();
  await page.getByRole('link', { name: 'Claims' }).click();
  expect(answers).toHaveLength(3);

  await page.getByLabel('Subject').fill('Half written');
  await page.getByRole('link', { name: 'Inbox' }).click();
  await Promise.all([page.waitForEvent('dialog'), page.evaluate('history.back()')]);
  expect(await page.getByLabel('Subject').inputValue()).toBe('Half written');
  await page.getByRole('link', { name: 'Inbox' }).click();
  await see(page, 'You are all caught up');
  expect(answers).toEqual([]);
  page.off('dialog', reply);
});

test('an administrator replaces a file, reassigns, takes a receipt, holds and erases', async () => {
  const page = pages.admin;
  const id = await claim(page, { attachments: [{ filename: 'fare.txt', base64: 'MTI=' }] });
  await press(page, 'Upload a new version of fare.txt');
  await page
    .getByLabel('Choose a file')
    .setInputFiles({ name: 'fare.txt', mimeType: 'text/plain', buffer: Buffer.from('13') });
  await press(page, 'Upload');
  await press(page, 'Versions of fare.txt');
  await see(page, `Version 1, from ${ANN}`);

  const other = await claim(page);
  await press(page, `Reassign ${MAX}`);
  await page.getByLabel('Who should answer').fill('dana@example.org');
  await press(page, 'Reassign');
  await see(page, 'has no account here');
  await page.getByLabel('Ask an external address').check();
  await press(page, 'Reassign');
  await see(page, `asked dana@example.org in place of ${MAX}`);
  const [receipt] = await Promise.all([page.waitForEvent('download'), press(page, 'Download a signed receipt')]);
  expect(receipt.suggestedFilename()).toBe(`${other}.receipt.json`);

  await press(page, 'Put under a legal hold');
  await page.getByLabel('Reason').fill('Tax audit');
  await press(page, 'Hold');
  await press(page, 'Lift the hold');
  await press(page, 'Lift the hold');
  await press(page, 'Erase for good');
  await page.getByLabel('Reason').fill('Asked for');
  await page.getByLabel('I understand').check();
  await press(page, 'Erase');
  await see(page, 'This item was erased');
  expect([(await ann.call('GET', `/api/items/${other}`)).status, (await ann.item(id)).attachments[0].version]).toEqual([
    404, 2,
  ]);
});

test('hostile mail and attachments run nothing and load nothing', async () => {
  const heard: unknown[] = [];
  const listener = createServer((request, response) => {
    heard.push([request.url, request.headers.referer]);
    response.end();
  });
  await once(listener.listen(0, '127.0.0.1').unref(), 'listening');
  const at = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const run = `fetch('${at}/ran')`;
  const html = `<head><base href="${at}/"><meta http-equiv="refresh" content="0;url=${at}/refresh"></head>
    <link rel="stylesheet" href="${at}/link"><style>@import "${at}/import"; p { background: url(${at}/sheet) }</style>
    <script>${run}</script><body onload="${run}" background="${at}/body">
    <p style="background: url(${at}/style)" onclick="${run}">Pay &#x202e;001</p><a href="javascript:${run}">Script</a>
    <img src="${at}/img" srcset="${at}/srcset 1x" onerror="${run}"><img src="cid:logo"><video poster="${at}/poster"></video>
    <form action="${at}/form"><input name="password"><button>Send</button></form><iframe src="${at}/frame"></iframe>
    <object data="${at}/object"></object><svg onload="${run}"><image href="${at}/svg"/></svg>
    <a href="${at}/honest" ping="${at}/ping" target="_top">Honest</a>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" onload="${run}"><image href="${at}/svg-file"/></svg>`;
  const attachments = [
    { filename: 'logo.png', content: Buffer.from(PIXEL, 'base64'), cid: 'logo' },
    { filename: 'page.html', content: html },
    { filename: 'picture.svg', content: svg },
  ];
  await site.deliver({ from: ANN, to: `claims@${DOMAIN}`, subject: 'Hostile', html, attachments });
  const item = (await ann.get('/api/items')).items.find(({ subject }) => subject === 'Hostile');

  const page = pages.max;
  await page.goto(`/items/${item.id}?tab=mail`);
  const frame = page.frameLocator('iframe');
  await frame.getByText('Pay [U+202E]001').click();
  await frame.getByText('Script').click();
  expect(await frame.locator('script, form, input, iframe, object, svg, video, link, [onclick]').count()).toBe(0);
  expect(await frame.locator('img').evaluateAll((all) => all.map((one: any) => one.naturalWidth))).toEqual([1]);
  expect(await frame.locator('body').evaluate(() => (globalThis as any).origin)).toBe('null');
  expect(await seriousFaults(page)).toEqual([]);

  await press(page, 'View page.html');
  await page.getByRole('dialog').frameLocator('iframe').getByText('Honest').waitFor();
  await press(page, 'Close');
  await press(page, 'View picture.svg');
  await press(page, 'Close');
  for (const { url } of item.attachments) await expect(page.goto(url)).rejects.toThrow('Download is starting');
  await page.getByRole('list', { name: 'Mail' }).getByRole('button').first().click();
  await page.getByRole('dialog').frameLocator('iframe').getByText('Honest').waitFor();
  await page.getByRole('tab', { name: 'Headers' }).click();
  await see(page, 'dmarc=pass');
  await press(page, 'Close');
  expect(heard).toEqual([]);

  const [tab] = await Promise.all([page.context().waitForEvent('page'), frame.getByText('Honest').click()]);
  await tab.waitForLoadState();
  expect([heard[0], await tab.evaluate('opener')]).toEqual([['/honest', undefined], null]);
  listener.close().closeAllConnections();
});

test('a page shows no reply token, even one that entities or tags disguise', async () => {
  const { id } = await ann.submit('claims', { subject: 'Token' });
  const request = (await site.mailTo(MAX)).findLast(({ subject }) => subject!.includes('Token'))!;
  const address = request.replyTo!.value[0].address!;
  const token = /\+(\w+)@/.exec(address)![1];
  const html = `<p>${address.replace('+', '&#43;').replace(token, `${token.slice(0, 9)}<x></x>${token.slice(9)}`)}</p>`;
  const { htmlUrl } = await ann.submit('claims', { html });
  const [sent] = (await ann.get(`/api/items/${id}/messages`)).messages;
  for (const path of [`${htmlUrl}/page`, `/api/items/${id}/messages/${sent.id}/page`]) {
    const { status, headers, bytes } = await ann.call('GET', path);
    expect([status, bytes.includes(token)]).toEqual([200, false]);
    expect(headers.get('content-security-policy')).toMatch(
      /^sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'/,
    );
  }
});
