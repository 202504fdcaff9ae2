import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { simpleParser } from 'mailparser';
import pg from 'pg';
import { ADMIN, approvalTable, startSite, type Site } from '../support/site.ts';
import { entriesBy, linkIn, OTHER, PASSWORD, passwordPath, peopleOf, statuses, times } from './browser.ts';

let site: Site;
beforeAll(async () => void (site = await startSite()));
afterAll(() => site.close());

const { browser, withPassword, newLink, signedInByMail } = peopleOf(() => site);

describe('passwords', () => {
  test('one signs in, outlasts a PUT of the user, and stays out of the trail', async () => {
    const [{ email }, tab] = [await withPassword(), browser()];
    await site.admin.ok('PUT', `/api/users/${email}`, { name: 'Ann' });
    const { headers } = await tab.signIn(email.toUpperCase());
    expect(headers.get('set-cookie')).toMatch(
      /^buckslip-session=[\w-]{43}; Max-Age=43200; Path=\/; HttpOnly; SameSite=Lax$/,
    );
    expect((await tab.me()).body.email).toBe(email);
    expect(await entriesBy(site, email)).toMatchObject([
      { event: 'sign-in', credential: { method: 'password', issuedBy: ADMIN } },
    ]);
    const { entries } = await site.admin.get('/api/audit?limit=1000');
    expect(entries).toContainEqual(expect.objectContaining({ event: 'password', subject: email }));
    expect(JSON.stringify(entries)).not.toMatch(/scrypt|plum/);
  });

  test('every failure gets the same answer, and adds nothing to the trail', async () => {
    const [known, gone, bare] = [await withPassword(), await withPassword({ active: false }), await site.user()];
    const before = await site.admin.get('/api/audit?limit=1000');
    const wrong = await browser().signIn(known.email, OTHER);
    expect(wrong.status).toBe(401);
    for (const email of [gone.email, bare.email, 'nobody@example.com']) {
      expect((await browser().signIn(email)).body).toEqual(wrong.body);
    }
    expect(await site.admin.get('/api/audit?limit=1000')).toEqual(before);
  });

  test.each(['too short', 'abababababababab', ADMIN, 'long '.repeat(60)])(
    'a weak or overlong one is refused (%#)',
    async (password) => {
      expect((await site.admin.call('PUT', passwordPath(ADMIN), { password })).status).toBe(400);
    },
  );

  test('a change needs the current one, and ends the other sessions', async () => {
    const [user, here, there] = [await withPassword(), browser(), browser()];
    const [path, password] = [passwordPath(user.email), 'crème brûlée à deux'];
    await Promise.all([here.signIn(user.email), there.signIn(user.email)]);
    expect((await user.call('PUT', path, { password })).status).toBe(403);
    expect((await here.call('PUT', path, { password })).status).toBe(403);
    expect((await here.call('PUT', path, { password, current: OTHER })).status).toBe(403);
    expect((await here.call('PUT', passwordPath(ADMIN), { password })).status).toBe(403);
    expect((await here.call('PUT', path, { password, current: PASSWORD })).status).toBe(200);
    expect([(await here.me()).status, (await there.me()).status]).toEqual([200, 401]);
    expect((await there.signIn(user.email)).status).toBe(401);
    expect((await there.signIn(user.email, password.normalize('NFD'))).status).toBe(200);
  });

  test('a fresh sign-in by mail replaces a forgotten one, which is then their own', async () => {
    const { email } = await withPassword();
    const tab = await signedInByMail(email);
    await tab.call('PUT', passwordPath(email), { password: OTHER });
    expect((await browser().signIn(email, OTHER)).body.issuedBy).toBe(email);
    await site.wait('15m');
    expect((await tab.call('PUT', passwordPath(email), { password: PASSWORD })).status).toBe(403);
  });
});

describe('who issued it', () => {
  test("an administrator's mark lasts through a new password, a session and a token, to the answer", async () => {
    const [{ email }, tab] = [await withPassword(), browser()];
    await tab.signIn(email);
    await tab.call('PUT', passwordPath(email), { password: OTHER, current: PASSWORD });
    await tab.signIn(email, OTHER);
    const derived = site.client(email, (await tab.call('POST', `/api/users/${email}/tokens`)).body.token);
    const { id } = await site.admin.submit(await site.folder(approvalTable()), { fields: { approvers: [email] } });
    await derived.answer(id, 'approve');
    expect((await derived.trail(id)).at(-1)).toMatchObject({
      actor: email,
      credential: { kind: 'token', issuedBy: ADMIN },
    });
    expect((await derived.call('POST', `/api/users/${email}/tokens`)).status).toBe(403);
  });

  test('being an administrator does not remove the mark, and a token from their own session has none', async () => {
    const second = await site.user({ roles: ['admin'] });
    const path = `/api/users/${second.email}/tokens`;
    expect((await second.ok('POST', path)).issuedBy).toBe(ADMIN);
    expect((await (await signedInByMail(second.email)).call('POST', path)).body.issuedBy).toBe(second.email);
    expect((await site.admin.ok('POST', `/api/users/${ADMIN}/tokens`)).issuedBy).toBe('operator');
  });
});

describe('sessions', () => {
  test("a write needs this session's CSRF token", async () => {
    const { email } = await site.user();
    const [tab, other] = [await signedInByMail(email), await signedInByMail(email)];
    const write = (token: string) => tab.call('POST', `/api/users/${email}/tokens`, {}, { 'x-csrf-token': token });
    expect(await statuses([write(''), write(other.session.csrfToken)])).toEqual([403, 403]);
    expect((await write(tab.session.csrfToken)).status).toBe(201);
  });

  test.each([
    { origin: 'https://other.example' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
  ])('a page elsewhere cannot sign anyone in: %j', async (headers) => {
    const { email } = await site.user();
    const link = await newLink(email);
    const body = { email, password: PASSWORD };
    const paths = [link, '/api/sign-in/password', '/api/sign-in/mail'];
    expect(await statuses(paths.map((path) => browser().call('POST', path, body, headers)))).toEqual([403, 403, 403]);
    expect((await browser().call('POST', link, undefined, { origin: site.server().url })).status).toBe(303);
  });

  test('one ends by sign-out, from another, or with time', async () => {
    const { email } = await site.user();
    const [first, second, third] = [
      await signedInByMail(email),
      await signedInByMail(email),
      await signedInByMail(email),
    ];
    const cookie = `buckslip-session=${first.cookies.get('buckslip-session')}`;
    await first.call('DELETE', '/api/session');
    expect((await first.call('GET', '/api/me', undefined, { cookie })).status).toBe(401);
    await third.call('DELETE', `/api/users/${email}/sessions/${second.session.id}`);
    expect((await second.me()).status).toBe(401);
    expect((await third.call('GET', `/api/users/${email}/sessions`)).body.sessions).toMatchObject([
      { id: third.session.id },
    ]);
    await site.wait('12h');
    expect((await third.me()).status).toBe(401);
  });

  test('a token expires, and can be revoked', async () => {
    const user = await site.user();
    const path = `/api/users/${user.email}/tokens`;
    const brief = await site.admin.ok('POST', path, { expiresAt: new Date(site.now() + 60_000).toISOString() });
    await site.wait('1m');
    expect((await site.client(user.email, brief.token).call('GET', '/api/me')).body.detail).toMatch(/expired/);
    await user.ok('DELETE', `${path}/${(await user.get(path)).tokens[0].id}`);
    expect((await user.call('GET', '/api/me')).status).toBe(401);
  });

  test('a request that is under way when its token is revoked issues no other', async () => {
    const user = await site.user({ roles: ['admin'] });
    const path = `/api/users/${user.email}/tokens`;
    const [{ id }] = (await user.get(path)).tokens;
    const headers = { authorization: `Bearer ${user.token}`, expect: '100-continue' };
    const slow = request(site.server().url + path, { method: 'POST', headers });
    const answered = once(slow, 'response');
    await once(slow, 'continue');
    await site.admin.ok('DELETE', `${path}/${id}`);
    slow.end('{}');
    expect((await answered)[0].resume().statusCode).toBe(401);
  });

  test('deactivation ends sessions, tokens and links, and reactivation brings none back', async () => {
    const user = await site.user();
    const [tab, link] = [await signedInByMail(user.email), await newLink(user.email)];
    for (const active of [false, true]) {
      await site.admin.ok('PUT', `/api/users/${user.email}`, { active });
      expect(await statuses([tab.me(), user.call('GET', '/api/me'), browser().call('POST', link)])).toEqual([
        401, 401, 401,
      ]);
    }
  });
});

describe('links', () => {
  test('a GET only shows the page, and one POST of several signs in', async () => {
    const { email } = await site.user({}, "o'neil&co@example.com");
    const link = await newLink(email, '//other.example/x');
    const page = await browser().call('GET', `${link}&utm_source=filter`);
    expect(page.bytes.toString()).toMatch(/o&#39;neil&#38;co@example.com.*<form method="post">/);
    expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'.*frame-ancestors 'none'/);
    expect(page.headers.get('set-cookie')).toBeNull();
    const posts = times(3, () => browser().call('POST', link));
    expect(await statuses(posts)).toEqual([303, 401, 401]);
    const { headers } = (await Promise.all(posts)).find((one) => one.status === 303)!;
    expect(new URL(headers.get('location')!).origin).toBe(site.server().url);
  });

  test('one lapses after 15 minutes', async () => {
    const link = await newLink((await site.user()).email);
    await site.wait('15m');
    expect(await statuses([browser().call('GET', link), browser().call('POST', link)])).toEqual([401, 401]);
  });

  test('strangers, aliases and the deactivated get the same answers and no mail, and nobody gets a flood', async () => {
    const alias = site.address('alias');
    const [user, gone] = [await site.user({ aliases: [alias] }), await site.user({ active: false })];
    for (const email of [user.email, gone.email, alias, site.address('nobody')]) {
      expect(await statuses(times(4, () => browser().askForLink(email)))).toEqual([202, 202, 202, 429]);
      expect(await site.mailTo(email)).toHaveLength(email === user.email ? 3 : 0);
    }
    for (let round = 0; round < 4; round++) {
      await site.wait('15m');
      await statuses(times(3, () => browser().askForLink(user.email)));
    }
    expect(await site.mailTo(user.email)).toHaveLength(10);
  });

  test('one outlasts an outage and a "later" of the mail server, and goes once', async () => {
    const { email } = await site.user();
    await site.sink.stop();
    site.sink.refuse(email, 451);
    await browser().askForLink(email);
    await site.wait('10s');
    await site.sink.start();
    await site.wait('10s');
    site.sink.accept(email);
    await site.wait('1m');
    await site.wait('1m');
    const [{ text }, ...more] = await site.mailTo(email);
    expect([(await browser().call('POST', linkIn(text))).status, more]).toEqual([303, []]);
  });

  test('one that cannot be sent is logged', async () => {
    const { email } = await site.user();
    site.sink.refuse(email);
    const write = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
    await browser().askForLink(email);
    await site.settle();
    const logged = write.mock.calls.join();
    write.mockRestore();
    expect(logged).toMatch(/No such user.*a sign-in link was not sent/);
  });

  test('a reply, which would quote the link, is refused', async () => {
    const { email } = await site.user();
    await newLink(email);
    await expect(site.reply((await site.mailTo(email))[0], email, 'I am away')).rejects.toThrow(/550/);
  });
});

/** Every row of the server database, or every byte of the embedded one's log. */
async function allStored(): Promise<string> {
  if (site.database.url) {
    const client = new pg.Client(site.database.url);
    await client.connect();
    const { rows } = await client
      .query("SELECT schema_to_xml('public', true, false, '')::text AS dump")
      .finally(() => client.end());
    return rows[0].dump;
  }
  const entries = await readdir(site.database.dataDir, { recursive: true, withFileTypes: true });
  const logs = entries.filter((one) => one.isFile() && one.parentPath.endsWith('pg_wal'));
  return (await Promise.all(logs.map((one) => readFile(join(one.parentPath, one.name), 'latin1')))).join();
}

test('the database holds no link, cookie, token or password', async () => {
  const user = await withPassword();
  const [tab, link] = [await signedInByMail(user.email), await newLink(user.email)];
  const stored = await allStored();
  const wanted = [user.email, link.split('=')[1], tab.cookies.get('buckslip-session'), user.token, PASSWORD];
  expect(wanted.filter((text) => stored.includes(text!))).toEqual([user.email]);
});

test('in local mode a link lands in the Maildir and is marked, and under https the cookie is Secure', async () => {
  const [{ email }, guesser, victim] = [await site.user(), browser(), site.address('nobody')];
  await statuses(times(3, () => guesser.askForLink(victim)));
  await site.restart({
    settings: { BUCKSLIP_SMTP_URL: '', BUCKSLIP_URL: 'https://flow.example.com', BUCKSLIP_SIGN_IN: 'mail' },
    confirm: true,
  });
  expect((await guesser.askForLink(victim)).status).toBe(429);

  const tab = browser();
  await tab.askForLink(email);
  await site.settle();
  const folder = join(site.server().maildir!, 'new');
  const mails = await Promise.all(
    (await readdir(folder)).map(async (name) => simpleParser(await readFile(join(folder, name)))),
  );
  const { headers } = await tab.call('POST', linkIn(mails.find((mail) => mail.text!.includes(email))!.text));
  expect(headers.get('set-cookie')).toMatch(/^__Host-buckslip-session=.*; Secure/);
  expect((await tab.me()).body.credential).toMatchObject({ method: 'mail', issuedBy: 'operator' });
  expect((await tab.signIn(email)).status).toBe(404);
});
