import { readFile } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import type { Locator, Page } from 'playwright-core';
import { docx, encryptedPdf, pdf } from '../documents/sample-files.ts';
import { SCREEN, seriousFaults, startBrowser, type Browser } from '../support/browser.ts';
import { ADMIN, approvalTable, DOMAIN, startSite, type Site } from '../support/site.ts';

const SCRIPT = '<script>top.wasRun = true</script>';
const FILES = {
  'contract.pdf': pdf('Deliveries are billed monthly'),
  'locked.pdf': encryptedPdf(),
  'letter.docx': docx('Dear Sirs'),
  'logo.svg': `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40">${SCRIPT}</svg>`,
  'page.html': `<p>Opening hours</p>${SCRIPT}`,
  'lines.csv': Buffer.from('\ufeffMüller;<b>12</b>', 'utf16le'),
};

let site: Site;
let browser: Browser;
let page: Page;

beforeAll(async () => {
  site = await startSite({ BUCKSLIP_LIBREOFFICE: '/nowhere/soffice' });
  browser = await startBrowser(site);
  const boss = await site.user();
  await site.folder(approvalTable(`{ to: '${boss.email}' }`), {}, 'claims');
  await site.folder(undefined, { submitters: ['anyone'] }, 'post');
  await site.folder(undefined, {}, 'bulk');
  await site.admin.ok('POST', '/api/batch', { operations: Array(210).fill({ op: 'create', folder: 'bulk' }) });
  await site.admin.submit('claims', { subject: 'Hotel', fields: { amount: 300 } });
  await site.wait('10d');
  await site.admin.submit('claims', { subject: 'Taxi', fields: { amount: 25 } });
  const { id } = await site.admin.submit('claims', { subject: 'Train', fields: { amount: 120 } });
  await boss.answer(id, 'approve', { comment: '=1+1' });
  const attachments = Object.entries(FILES).map(([filename, content]) => ({ filename, content }));
  await site.deliver({ from: 'sales@acme.example', to: `post@${DOMAIN}`, subject: 'Papers', text: 'See', attachments });
  page = await browser.signedIn(ADMIN);
});
afterEach(() => expect(browser.faults.splice(0)).toEqual([]));
afterAll(async () => {
  await browser.close();
  await site.close();
});

const button = (name: string | RegExp) => page.getByRole('button', { name });
const preview = () => page.getByRole('region', { name: 'Preview' });
const resultsAre = (...subjects: string[]) =>
  page.waitForFunction(
    (wanted) => [...document.querySelectorAll('[data-item]')].map((one) => one.textContent).join() === wanted,
    subjects.join(),
  );

async function downloaded(link: Locator): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent('download'), link.click()]);
  return readFile(await download.path(), 'utf8');
}

test('a word is found in an attachment, which is drawn, and leads to its mail', async () => {
  await page.goto('/documents');
  await page.getByLabel('Words').fill('deliver*');
  await resultsAre('Papers');
  expect(await page.locator('.hit:has(mark)').innerText()).toMatch(/contract\.pdf\s*: Deliveries are billed/);
  await button('Papers').click();
  await preview().getByRole('group', { name: 'Page 1' }).getByText('Deliveries are billed monthly').waitFor();
  await page.waitForFunction(() =>
    document
      .querySelector('canvas')!
      .getContext('2d')!
      .getImageData(0, 0, 400, 400)
      .data.some((value) => value > 0 && value < 150),
  );
  expect(await seriousFaults(page)).toEqual([]);
  expect(await downloaded(preview().getByRole('link', { name: 'Download' }))).toMatch(/^%PDF/);
  await button('Original mail').click();
  await page.getByRole('dialog').getByText('sales@acme.example').waitFor();
  await page.keyboard.press('Escape');
});

test('each kind of file is shown or explained, and none runs', async () => {
  const open = (name: string) => page.getByRole('tab', { name }).click();
  await open('locked.pdf');
  await preview().getByText('This PDF has a password').waitFor();
  await preview().getByText('It could not be read for search').waitFor();
  await open('letter.docx');
  await preview().getByText('LibreOffice').waitFor();
  await open('logo.svg');
  await page.waitForFunction(() => document.querySelector<HTMLImageElement>('.preview img')?.naturalWidth === 40);
  await open('page.html');
  await preview().frameLocator('iframe').getByText('Opening hours').waitFor();
  await open('lines.csv');
  await preview().getByText('Müller;<b>12</b>').waitFor();
  expect(await page.evaluate('window.wasRun')).toBeUndefined();
});

test('results are sorted by a chosen field, walked by key, narrowed and exported', async () => {
  await page.goto('/documents?folder=claims');
  await resultsAre('Train', 'Taxi', 'Hotel');
  await button('Choose columns').click();
  await page.getByLabel('Amount').check();
  await page.reload();
  await button('Amount').click();
  await resultsAre('Taxi', 'Train', 'Hotel');
  await button('Taxi').click();
  await page.keyboard.press('ArrowDown');
  await preview().getByRole('heading', { name: 'Train' }).waitFor();

  await button('Condition on a field').click();
  await page.getByRole('dialog').getByLabel('Field').fill('amount');
  await page.getByLabel('Test').selectOption('is at least');
  await page.getByLabel('Value').fill('plenty');
  await button('Apply').click();
  await page.getByText('This must be a number or a date.').waitFor();
  await page.getByLabel('Value').fill('100');
  await button('Apply').click();
  await resultsAre('Train', 'Hotel');
  await page.getByLabel('Last day').fill('2030-03-04');
  await resultsAre('Hotel');
  const mbox = await downloaded(page.getByRole('link', { name: 'Export as mbox' }));
  expect(mbox.match(/(?<=^Subject: ).*/gm)).toEqual(['Hotel', 'Approval needed: Hotel']);
});

test('a long list is read again in one request', async () => {
  await page.goto('/documents?folder=bulk');
  for (const shown of [100, 150]) {
    await button('Show more').click();
    await page.getByText(`The first ${shown} results`).waitFor();
  }
  const limits: unknown[] = [];
  page.on('request', (request) => {
    if (request.url().includes('folder=bulk')) limits.push(new URL(request.url()).searchParams.get('limit'));
  });
  await Promise.all([page.waitForResponse(/folder=bulk/), button('Search again').click()]);
  await page.locator('[aria-label="Search again"][aria-busy=false]').waitFor();
  await button('Show more').click();
  await page.getByText('The first 200 results').waitFor();
  expect(limits).toEqual(['150', '50']);
});

test('a bar leads to exactly its items, and on a phone Back leads from a preview to them', async () => {
  await page.setViewportSize(SCREEN.phone);
  await page.goto('/charts');
  await page.getByRole('link', { name: 'Pending 5 days longest 10 days' }).waitFor();
  expect(await seriousFaults(page)).toEqual([]);
  await page.getByRole('figure', { name: 'Overdue' }).getByRole('link', { name: 'Pending 1 of 2' }).click();
  await resultsAre('Hotel');
  await button('Hotel').click();
  await preview().getByRole('link', { name: 'Open the item' }).waitFor();
  expect(await button('Hotel').isVisible()).toBe(false);
  await page.goBack();
  await button('Hotel').waitFor();
  await page.setViewportSize(SCREEN.desktop);
});

test('the audit trail is read newest first, filtered and exported', async () => {
  await page.goto('/audit?folder=claims');
  const entries = page.getByRole('list', { name: 'Entries' }).locator('> li');
  expect(await entries.first().textContent()).toMatch(/answered “approve”.*claims · Train/s);
  await page.getByLabel('Event').selectOption('Answers and replies');
  await entries.nth(1).waitFor({ state: 'detached' });
  await button(/^Details/).click();
  await page.getByText('Row of the table').waitFor();
  expect(await seriousFaults(page)).toEqual([]);
  await button('Export').click();
  const rows = parse(await downloaded(page.getByRole('link', { name: /^CSV/ })), { bom: true, columns: true });
  expect(rows).toMatchObject([{ event: 'onReceive', choice: 'approve', comment: "'=1+1" }]);
  await page.keyboard.press('Escape');

  const lines = (await site.admin.call('GET', '/api/audit/export?format=jsonl')).bytes.toString().trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual((await site.admin.get('/api/audit?limit=1000')).entries);
  const stranger = await site.user();
  expect((await stranger.call('GET', '/api/audit/export?format=jsonl')).bytes).toHaveLength(0);
  expect((await stranger.call('GET', '/api/audit/export?since=soon')).status).toBe(400);
});

test('the trail is verified against a checkpoint that was kept', async () => {
  await button('Checkpoint').click();
  const checkpoint = await downloaded(page.getByRole('link', { name: 'Download the checkpoint' }));
  await page.keyboard.press('Escape');
  await button('Verify').click();
  async function verifyWith(text: string, expected: string) {
    const file = { name: 'kept.json', mimeType: 'application/json', buffer: Buffer.from(text) };
    await page.getByLabel('A checkpoint that you kept').setInputFiles(file);
    await button('Verify now').click();
    await page.getByRole('dialog').getByText(expected).waitFor();
  }
  await verifyWith(checkpoint.replace('"after": ', '"after": 1'), 'The checkpoint was changed');
  await verifyWith(`\ufeff${checkpoint.replaceAll('\n', '\r\n')}`, 'All that your checkpoint covers is still there');
});
