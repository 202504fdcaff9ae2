import { once } from 'node:events';
import { request } from 'node:http';
import { DOMAIN, startSite, type Client, type Site } from '../../support/site.ts';
import { browserOf, PASSWORD, passwordPath, peopleOf } from '../../people/browser.ts';

const [IDA, TOM] = ['ida@example.com', 'tom@example.com'];
let site: Site;
const { signedInByMail } = peopleOf(() => site);

beforeAll(async () => {
  site = await startSite({ BUCKSLIP_PRIVILEGED_AUTHORS: `${IDA},${TOM}`, BUCKSLIP_LOG_LEVEL: 'silent' });
});
afterAll(() => site.close());

describe('an administrator cannot take their role back with a request that was under way', () => {
  /** It has been let in, and waits for its body. */
  async function begin({ email, token }: Client) {
    const headers = { authorization: `Bearer ${token}`, expect: '100-continue' };
    const slow = request(`${site.server().url}/api/users/${email}`, { method: 'PUT', headers });
    const answered = once(slow, 'response');
    await once(slow, 'continue');
    return async (body: object) => {
      slow.end(JSON.stringify(body));
      return (await answered)[0].resume().statusCode;
    };
  }

  test.each([
    [{ roles: [] }, 403],
    [{ roles: ['admin'], active: false }, 401],
  ])('once they are %j', async (profile, status) => {
    const user = await site.user({ roles: ['admin'] });
    await user.get('/api/me');
    const finish = await begin(user);
    await site.admin.ok('PUT', `/api/users/${user.email}`, profile);
    expect(await finish({ roles: ['admin'] })).toBe(status);
    expect(await site.admin.get(`/api/users/${user.email}`)).toMatchObject(profile);
  });
});

test("a privileged author's credentials are made by them, another such author or the operator", async () => {
  await site.user({ roles: ['author'], aliases: ['i@example.com'] }, IDA);
  const [admin, tom] = [await site.user({ roles: ['admin'] }), await site.user({ roles: ['admin'] }, TOM)];
  for (const address of [IDA, 'i@example.com']) {
    expect((await admin.call('POST', `/api/users/${address}/tokens`)).status).toBe(403);
    expect((await admin.call('PUT', passwordPath(address), { password: PASSWORD })).status).toBe(403);
  }
  for (const caller of [await signedInByMail(IDA), tom, site.admin])
    expect((await caller.call('POST', `/api/users/${IDA}/tokens`)).status).toBe(201);
});

test("no sign-in link goes to a folder's address, where its readers would find it", async () => {
  await site.folder(undefined, { aliases: ['help@example.com'] }, 'desk');
  for (const email of [`desk@${DOMAIN}`, `desk+bot@${DOMAIN}`, 'help@example.com']) {
    await site.user({ roles: ['agent'] }, email);
    expect((await browserOf(site).askForLink(email)).status).toBe(202);
    expect(await site.mailTo(email)).toEqual([]);
  }
});

test("a privileged author's sign-in link goes through no transport that an administrator can set", async () => {
  const [admin, other] = [await site.user({ roles: ['admin'] }), await site.user()];
  const before = (await site.mailTo(IDA)).length;
  await admin.ok('PUT', '/api/transports/default', { type: 'discard' });
  for (const email of [IDA, other.email]) await browserOf(site).askForLink(email);
  expect([(await site.mailTo(IDA)).length, await site.mailTo(other.email)]).toEqual([before + 1, []]);
  await admin.ok('DELETE', '/api/transports/default');
});

test('whoever is listed as privileged loses the credentials that an administrator issued, and no others', async () => {
  const [admin, byServer] = [await site.user({ roles: ['admin'] }), await site.user({ roles: ['author'] })];
  const { email } = byServer;
  const issue = async (caller) =>
    site.client(email, (await caller.call('POST', `/api/users/${email}/tokens`)).body.token);
  await admin.ok('PUT', passwordPath(email), { password: PASSWORD });
  const [byPassword, byMail] = [browserOf(site), await signedInByMail(email)];
  await byPassword.signIn(email);
  const callers = [await issue(admin), byPassword, await issue(byPassword), byServer, byMail, await issue(byMail)];
  const statuses = () => Promise.all(callers.map(async (caller) => (await caller.call('GET', '/api/me')).status));
  expect(await statuses()).toEqual([200, 200, 200, 200, 200, 200]);

  await site.restart({ settings: { BUCKSLIP_PRIVILEGED_AUTHORS: `${IDA},${TOM},${email}` } });
  expect(await statuses()).toEqual([401, 401, 401, 200, 200, 200]);
  expect((await browserOf(site).signIn(email)).status).toBe(401);
});
