import { seriousFaults, startBrowser, type Browser } from '../support/browser.ts';
import { ADMIN, startSite, type Site } from '../support/site.ts';

let site: Site;
let browser: Browser;

beforeAll(async () => {
  site = await startSite();
  browser = await startBrowser(site);
});
afterAll(async () => {
  await browser.close();
  await site.close();
});

test('the first load is under 250 KB as sent, and all from the site itself', async () => {
  const page = await browser.signedIn(ADMIN);
  const requests: any[] = [];
  page.on('requestfinished', (request) => requests.push(request));
  await page.goto('/');
  await page.getByRole('heading', { level: 1 }).waitFor();
  await page.evaluate('document.fonts.ready');

  const sizes = await Promise.all(requests.map(async (request) => (await request.sizes()).responseBodySize));
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(250_000);
  expect([...new Set(requests.map((request) => new URL(request.url()).origin))]).toEqual([site.server().url]);
  expect(await seriousFaults(page)).toEqual([]);
  expect(browser.faults).toEqual([]);
});

test('a page comes with a strict policy, and what is no page is not found', async () => {
  const policy = (await site.admin.call('GET', '/items/1')).headers.get('content-security-policy');
  expect(policy).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self' 'nonce-[^']+';/);
  for (const path of ['/assets/gone.js', '/api/gone']) expect((await site.admin.call('GET', path)).status).toBe(404);
});
