import type { Page } from 'playwright-core';
import { PASSWORD, seriousFaults, startBrowser, type Browser } from '../support/browser.ts';
import { ADMIN, approvalTable, startSite, type Client, type Site } from '../support/site.ts';

const [ANN, MAX, DANA] = ['ann@example.com', 'max@example.com', 'dana@example.com'];

let site: Site;
let browser: Browser;
let ann: Client;
let max: Client;
let page: Page;

const claim = (subject: string, approvers = [MAX], more = {}) =>
  ann.submit('claims', { subject, fields: { amount: 10, approvers }, ...more });
const card = (name: string) => page.getByRole('article', { name });
const button = (name: string, within: Pick<Page, 'getByRole'> = page) =>
  within.getByRole('button', { name, exact: true });
const trialMail = async (): Promise<any[]> => (await site.settle(), (await site.admin.get('/api/trial/mail')).mails);

beforeAll(async () => {
  site = await startSite({ BUCKSLIP_SMTP_URL: '', BUCKSLIP_SENDER_AUTH: 'token', BUCKSLIP_AUTHSERV_ID: '' });
  browser = await startBrowser(site);
  [ann, max] = [await site.user({}, ANN), await site.user({ aliases: ['m@example.com'] }, MAX)];
  await site.user({}, DANA);
  await site.folder(approvalTable(), { submitters: [ANN] }, 'claims');
  await site.admin.ok('PUT', `/api/users/${MAX}/password`, { password: PASSWORD });
  page = await browser.visitor();
});
afterEach(() => expect(browser.faults).toEqual([]));
afterAll(async () => {
  await browser.close();
  await site.close();
});

test('the first load is under 250 KB as sent, and all from the site itself', async () => {
  const fresh = await browser.signedIn(ADMIN);
  const requests: any[] = [];
  fresh.on('requestfinished', (request) => requests.push(request));
  await fresh.goto('/');
  await fresh.getByRole('heading', { level: 1 }).waitFor();
  await fresh.evaluate('document.fonts.ready');

  const sizes = await Promise.all(requests.map(async (request) => (await request.sizes()).responseBodySize));
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(250_000);
  expect([...new Set(requests.map((request) => new URL(request.url()).origin))]).toEqual([site.server().url]);
  expect(await seriousFaults(fresh)).toEqual([]);
  await fresh.context().close();
});

test('a page comes with a strict policy, and what is no page is not found', async () => {
  const policy = (await site.admin.call('GET', '/items/1')).headers.get('content-security-policy');
  expect(policy).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self' 'nonce-[^']+';/);
  for (const path of ['/assets/gone.js', '/api/gone']) expect((await site.admin.call('GET', path)).status).toBe(404);
});

describe('an approver', () => {
  test('signs in, and is on the page that was asked for', async () => {
    await page.goto('/mine?show=open');
    await page.getByLabel('Mail address').fill(MAX);
    await page.getByLabel('Password').fill('not the password');
    await page.keyboard.press('Enter');
    await page.getByText('The address or the password is wrong.').waitFor();
    expect(await seriousFaults(page)).toEqual([]);
    await page.getByLabel('Password').fill(PASSWORD);
    await page.keyboard.press('Enter');
    await page.getByText('Nothing of yours is under way').waitFor();
  });

  test('answers by keyboard, and no button moves whatever happens to the other requests', async () => {
    await page.getByRole('link', { name: 'Inbox' }).click();
    await page.getByText('You are all caught up').waitFor();
    const taxi = await claim('Taxi', [MAX], {
      text: 'To the airport',
      attachments: [{ filename: 'fare.txt', base64: btoa('Fare: 10') }],
    });
    const [hotel, lamp, desk] = [await claim('Hotel'), await claim('Lamp'), await claim('Desk', [MAX, DANA])];
    await card('Taxi').getByText('To the airport').waitFor();
    await card('Desk').getByText('amount').waitFor();
    await page.getByRole('link', { name: 'Inbox 4' }).waitFor();
    expect(await seriousFaults(page)).toEqual([]);
    await button('View fare.txt').click();
    await page.getByRole('dialog').getByText('Fare: 10').waitFor();
    await page.keyboard.press('Escape');
    const placeOfLast = () =>
      button('Approve', card('Desk')).evaluate(
        (one: any) => one.getBoundingClientRect().top + one.ownerDocument.defaultView.scrollY,
      );
    const place = await placeOfLast();

    await card('Taxi').getByLabel('Comment').fill('Fine by me');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await card('Taxi').getByText('You answered “approve”').waitFor();
    expect((await ann.item(taxi.id)).request.answers).toMatchObject([{ from: MAX, comment: 'Fine by me' }]);

    await max.answer(hotel.id, 'reject');
    await ann.edit(lamp.id, { fields: { amount: 9000 } });
    await claim('Chair');
    await card('Hotel').getByText('This no longer waits for you').waitFor();
    await card('Lamp').getByText('This has just changed').waitFor();
    await card('Chair').waitFor();
    expect(await placeOfLast()).toBe(place);
    expect(await seriousFaults(page)).toEqual([]);

    expect(await button('Approve', card('Lamp')).count()).toBe(0);
    await button('Show what changed').click();
    await button('I have seen the changes').click();
    await button('Reject', card('Lamp')).click();
    await card('Lamp').getByText('Rejected').waitFor();
    await button('Approve', card('Desk')).click();
    await card('Desk').getByText(`It now waits for ${DANA}`).waitFor();
    expect((await ann.item(desk.id)).state).toBe('Pending');
  });

  test('keeps a comment while signing in again', async () => {
    await card('Chair').getByLabel('Comment').fill('Half written');
    await site.admin.ok('PUT', `/api/users/${MAX}/password`, { password: PASSWORD });
    await button('Approve', card('Chair')).dispatchEvent('click');
    await page.getByRole('heading', { name: 'Your session has ended' }).waitFor();
    await page.getByLabel('Password').fill(PASSWORD);
    await page.keyboard.press('Enter');
    await button('Approve', card('Chair')).click();
    await card('Chair').getByText('You answered').waitFor();
    expect((await ann.get('/api/items?limit=1')).items[0].request.answers).toMatchObject([{ comment: 'Half written' }]);
  });

  test('names a colleague as delegate, who then answers in their place', async () => {
    await page.getByTitle('Your account').click();
    for (const [address, fault] of [
      ['stranger@example.com', 'has no account here'],
      ['m@example.com', 'another address of your own'],
    ]) {
      await page.getByLabel("Your delegate's mail address").fill(address);
      await button('Set delegate').click();
      await page.locator('.field-error', { hasText: fault }).waitFor();
    }
    expect(await seriousFaults(page)).toEqual([]);
    await page.getByLabel("Your delegate's mail address").fill(DANA);
    await page.getByLabel('Last day').fill('2030-03-08');
    await button('Set delegate').click();
    await page.getByText('is asked in your place until').waitFor();
    expect(await max.get('/api/me')).toMatchObject({
      aliases: ['m@example.com'],
      delegate: { to: DANA, until: '2030-03-09T00:00:00.000Z' },
    });

    await claim('Books');
    const danas = await browser.signedIn(DANA);
    await danas.goto('/');
    await danas.getByRole('article', { name: 'Books' }).getByText(`In place of ${MAX}`).waitFor();
    await danas.close();
    await button('End the delegation').click();
    await button('Set delegate').waitFor();
    expect((await max.get('/api/me')).delegate).toBeNull();
  });
});

test('a submitter sees whom each item waits for', async () => {
  await page.close();
  page = await browser.signedIn(ANN);
  await page.goto('/mine');
  await page.getByRole('row', { name: 'Desk' }).getByText(DANA).waitFor();
  expect(await seriousFaults(page)).toEqual([]);
  await page.close();
});

describe('the trial mailbox', () => {
  test("a newcomer follows the server's link, which works once, and approves a claim by mail", async () => {
    const { id } = await claim('Train');
    await site.settle();
    const { url } = await site.admin.ok('POST', '/api/sign-in/server');
    page = await browser.visitor();
    await page.goto(url);
    expect(await seriousFaults(page)).toEqual([]);
    await button('Sign in').click();
    await page.getByRole('link', { name: 'Open the trial mailbox' }).click();
    expect((await fetch(url, { method: 'POST', redirect: 'manual' })).status).toBe(401);

    await page.getByRole('link', { name: 'Approval needed: Train' }).click();
    await page.frameLocator('iframe').getByText('Train').first().waitFor();
    expect(await seriousFaults(page)).toEqual([]);
    await button('Approve').click();
    await button('Send reply').click();
    await page.getByText('The item is now Approved.').waitFor();
    expect((await ann.item(id)).request.answers).toMatchObject([{ from: MAX, via: 'mail' }]);

    const { entries } = await site.admin.get(`/api/audit?actor=${ADMIN}&limit=1000`);
    expect(entries.slice(-3)).toMatchObject([
      { event: 'sign-in-link' },
      { event: 'sign-in', credential: { method: 'server', issuedBy: 'operator' } },
      { event: 'trial-reply', subject: MAX, value: { itemId: id } },
    ]);
  });

  test('shows no token, no sign-in link and nothing that was erased, and replies only as a recipient', async () => {
    await site.client('').ok('POST', '/api/sign-in/mail', { email: ANN });
    const { id } = await claim('Clinic');
    const mails = await trialMail();
    expect(mails.filter(({ subject }) => subject.includes('Sign in'))).toEqual([]);
    const path = `/api/trial/mail/${mails.find(({ itemId }) => itemId === id).id}`;
    expect(JSON.stringify(await site.admin.get(path))).not.toMatch(/claims(\+|%2b)[0-9a-v]{26}/i);
    expect((await site.admin.call('POST', `${path}/replies`, { from: DANA, text: 'Approved' })).status).toBe(400);

    await max.answer(id, 'reject');
    await site.admin.ok('POST', `/api/items/${id}/erase`, { reason: 'Asked for' });
    expect((await site.admin.call('GET', path)).status).toBe(404);
  });

  test('closes once mail can go elsewhere', async () => {
    const [{ id }] = await trialMail();
    await site.admin.ok('PUT', '/api/transports/default', {
      type: 'smtp',
      host: '127.0.0.1',
      port: Number(new URL(site.sink.url).port),
    });
    expect((await site.admin.get('/api/me')).localMode).toBe(false);
    const reply = await site.admin.call('POST', `/api/trial/mail/${id}/replies`, { from: MAX, text: 'Approved' });
    expect([(await site.admin.call('GET', '/api/trial/mail')).status, reply.status]).toEqual([404, 404]);
  });
});
