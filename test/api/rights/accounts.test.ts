import { once } from 'node:events';
import { request } from 'node:http';
import { DOMAIN, startSite, type Client, type Site } from '../../support/site.ts';
import { browserOf, PASSWORD, passwordPath, peopleOf } from '../people/browser.ts';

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
