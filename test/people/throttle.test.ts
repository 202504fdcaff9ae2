import { networkOf } from '../../src/people/throttle.ts';
import { startSite, type Site } from '../support/site.ts';
import { OTHER, peopleOf, statuses, times } from './browser.ts';

let site: Site;
beforeAll(async () => void (site = await startSite()));
afterAll(() => site.close());

const { browser, withPassword, signedInByMail } = peopleOf(() => site);

test('a network gets five guesses at an account, at once or not, until the window ends', async () => {
  const [{ email }, guesser] = [await withPassword(), browser()];
  expect(await statuses(times(7, () => guesser.signIn(email, OTHER)))).toEqual([401, 401, 401, 401, 401, 429, 429]);
  await site.wait('5m');
  const { status, headers } = await guesser.signIn(email);
  expect([status, headers.get('retry-after')]).toEqual([429, '600']);
  expect((await browser().signIn(email)).status).toBe(200);
  await site.wait('10m');
  expect((await guesser.signIn(email)).status).toBe(200);
});

test('strangers on many networks are stopped, and lock nobody out at home or by mail', async () => {
  const [{ email }, home] = [await withPassword(), browser()];
  await home.signIn(email);
  const guesses = await statuses(times(21, () => browser().signIn(email, OTHER)));
  expect(guesses.filter((status) => status === 429)).toHaveLength(1);
  expect((await home.signIn(email)).status).toBe(200);
  expect((await signedInByMail(email)).session.email).toBe(email);
});

test('a network cannot go through many accounts', async () => {
  const tab = browser();
  expect((await statuses(times(101, () => tab.askForLink(site.address('nobody'))))).slice(-2)).toEqual([202, 429]);
});

test.each([
  ['192.0.2.7', '192.0.2.7'],
  ['::ffff:192.0.2.7', '192.0.2.7'],
  ['2001:db8:1:2:3:4:5:6', '2001:db8:1:2::/64'],
  ['nonsense', 'unknown'],
])('%s counts as %s', (ip, network) => expect(networkOf(ip)).toBe(network));
