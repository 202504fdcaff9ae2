import { chmod, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PASSWORD, whyNoDovecot } from '../../support/dovecot.js';
import { eventually, startProcess } from '../../support/process.ts';
import { approvalTable, DOMAIN } from '../../support/site.ts';
import { LIMIT, message, startWorld, type World } from './world.ts';

let world: World;

(whyNoDovecot() ? describe.skip : describe)('with a real Dovecot', () => {
  beforeAll(async () => (world = await startWorld()));
  afterEach(() => world.tidy());
  afterAll(() => world.close());

  test('by default it takes all mail, read or not, changes nothing, and hears of more at once', async () => {
    const box = await world.account();
    const raw = message('new');
    await box.append(raw, [message('read'), '\\Seen']);
    expect(await box.put()).toMatchObject({ connected: true, node: expect.any(String), taken: 2, failures: 0 });
    await box.append(message('pushed'));
    await box.until('IDLE tells of it', ({ taken }) => taken === 3);
    expect(await box.subjects()).toEqual(['new', 'pushed', 'read']);
    expect(await box.atSource()).toEqual(['new', 'read \\Seen', 'pushed']);
    const { id } = (await world.site.admin.get(`/api/items?folder=${box.name}`)).items.at(-1);
    expect(String((await world.site.admin.call('GET', `/api/items/${id}/raw`)).bytes)).toBe(raw);
  });

  test('without IDLE it polls by the clock, and leaves what came before `since`', async () => {
    const box = await world.account();
    await world.dovecot.as(box.name, (client) => client.append('INBOX', message('old'), [], new Date('2020-01-01')));
    expect(await box.put({ idle: false, since: '2021-01-01', after: 'markRead' })).toMatchObject({
      connected: false,
      taken: 0,
    });
    await box.append(message('later'));
    await world.site.wait('61s');
    await box.until('it has polled', ({ lastPollAt }) => Date.parse(lastPollAt) === world.site.now());
    expect(await box.atSource()).toEqual(['old', 'later \\Seen']);
  });

  test.each([
    ['delete', true, ['large \\Deleted']],
    ['move', true, ['large \\Deleted']],
    ['delete', false, ['large \\Deleted', 'small \\Deleted']],
    ['move', false, ['large \\Deleted', 'small \\Deleted']],
  ])('%s, with extensions %s, touches only what was stored', async (after, isModern, remaining) => {
    const [box, proxy] = [await world.account(), await world.proxy()];
    if (!isModern) proxy.answers = (chunk) => chunk.replace(/ (?:UIDPLUS|MOVE)\b/g, '').replace(/\[UIDNEXT \d+\] /, '');
    await box.append([message('large', {}, `${'x'.repeat(98)}\r\n`.repeat(LIMIT / 90)), '\\Deleted'], message('small'));
    const status = await box.put({ port: proxy.port, after, ...(after === 'move' && { moveTo: 'Geprüft' }) });
    expect(status).toMatchObject({ taken: 1, left: { deleted: 1, untidied: 0 } });
    expect(await box.atSource()).toEqual(remaining);
    if (after === 'move') expect(await box.atSource('Geprüft')).toEqual(['small']);
    await world.dovecot.as(box.name, (client) => client.messageFlagsRemove('1', ['\\Deleted'], { uid: true }));
    expect((await box.poll()).left).toMatchObject({ deleted: 0, tooLarge: 1 });
    expect(await box.incidents()).toMatchObject([
      { kind: 'source', detail: expect.stringMatching(/UID 1.*larger than/) },
    ]);

    await world.dovecot.as(box.name, (client) => client.messageDelete('1', { uid: true }));
    await box.poll();
    expect(await box.incidents()).toEqual([]);
  });

  test('mail that cannot be moved or read blocks nothing, and is dealt with later', async () => {
    const [box, proxy] = [await world.account(), await world.proxy()];
    await box.append(message('one'), message('damaged'), message('three'));
    // The server answers NO to both of these.
    proxy.commands = (chunk) => chunk.replace(/UID FETCH (?:1,2,3|2) \(BODY.*/, 'STATUS Missing (MESSAGES)');
    const status = await box.put({ port: proxy.port, after: 'move', moveTo: '~/not allowed' });
    expect(status).toMatchObject({ failures: 0, taken: 2, left: { unreadable: 1, untidied: 2 } });
    expect((await box.incidents()).map(({ detail }) => detail)).toEqual([
      expect.stringMatching(/cannot move it: Invalid/),
      expect.stringMatching(/UID 2.*would not hand/),
    ]);
    proxy.commands = (chunk) => chunk;
    await box.put({ after: 'move', moveTo: 'Done' });
    expect([await box.subjects(), await box.atSource(), await box.incidents()]).toEqual([
      ['damaged', 'one', 'three'],
      [],
      [],
    ]);
  });

  test('a message at which the server hangs up is singled out, and the rest is taken', async () => {
    const [box, proxy, { site }] = [await world.account(), await world.proxy(), world];
    await box.append(message('one'), message('damaged'), message('three'));
    proxy.commands = (chunk) => (/FETCH (?:1,2,3|2) \(BODY/.test(chunk) ? (proxy.cut(), '') : chunk);
    await box.put({ port: proxy.port });
    for (const failures of [2, 0]) {
      await site.wait('10s');
      await box.until('it has tried again', (status) => status.failures === failures);
    }
    expect([await box.subjects(), (await box.status()).left.unreadable]).toEqual([['one', 'three'], 1]);
    proxy.commands = (chunk) => chunk;
    expect(await box.poll()).toMatchObject({ taken: 3, left: { unreadable: 0 } });
  });

  /** Lets the clock run until one more poll has ended, well or badly. */
  async function nextPoll(box, wait: string): Promise<void> {
    await world.site.wait(wait);
    const isNow = (at: string) => Date.parse(at) === world.site.now();
    await box.until('it has polled', ({ lastPollAt, lastErrorAt }) => isNow(lastPollAt) || isNow(lastErrorAt));
  }

  test.each([
    [['cut', 'cut']],
    [['cut', 'BAD Request is throttled. Suggested Backoff Time: 0 milliseconds']],
    [['BAD Request is throttled.', 'NO Request is throttled.', 'BAD Request is throttled.']],
    [['BAD Command Error. 11', 'cut', 'cut', 'BAD Command Error. 11']],
    [['NO [UNAVAILABLE] Try later', 'NO [UNAVAILABLE] Try later']],
  ])('the passing faults %j strand no message, however seldom it polls', async (given) => {
    const [box, proxy, faults] = [await world.account(), await world.proxy(), [...given]];
    await box.append(message('good'));
    let answer: string | undefined;
    proxy.commands = (chunk) => {
      if (!/FETCH \S+ \(BODY/.test(chunk) || !(answer = faults.shift())) return chunk;
      return answer === 'cut' ? (proxy.cut(), '') : chunk.replace(/UID FETCH.*/, 'STATUS Missing (MESSAGES)');
    };
    proxy.answers = (chunk) => chunk.replace(/NO .*Missing.*/, answer!);
    await box.put({ port: proxy.port, idle: false, pollSeconds: 86_400 });
    for (let polls = 0; polls < given.length && !(await box.status()).taken; polls++) await nextPoll(box, '5m');
    expect([faults, await box.subjects(), await box.incidents()]).toEqual([[], ['good'], []]);
    expect(await box.status()).toMatchObject({ failures: 0, left: { unreadable: 0 } });
  });

  test('a damaged message delays neither new mail nor one that was skipped by bad luck, and is no outage', async () => {
    const [box, proxy] = [await world.account(), await world.proxy()];
    await box.append(message('damaged'), message('unlucky'));
    let failing = /FETCH (?:1,2|1|2) \(BODY/;
    proxy.commands = (chunk) => (failing.test(chunk) ? (proxy.cut(), '') : chunk);
    await box.put({ port: proxy.port, idle: false, pollSeconds: 86_400 });
    for (let polls = 0; polls < 3; polls++) await nextPoll(box, '1m');
    expect(await box.status()).toMatchObject({ failures: 0, left: { unreadable: 2 } });
    failing = /FETCH 1 \(BODY/;
    await box.append(message('new'));
    await nextPoll(box, '1m');
    expect(await box.subjects()).toEqual(['new', 'unlucky']);
    expect(await box.status()).toMatchObject({ failures: 0, left: { unreadable: 1 } });
  });

  test('a new UIDVALIDITY loses nothing and repeats nothing, even where the mail would now go elsewhere', async () => {
    const [box, other] = [await world.account(), await world.site.folder()];
    await box.append(message('gone'), message('kept'));
    await box.put({ idle: false });
    const before = await world.dovecot.as(
      box.name,
      async (client) => (await client.messageDelete('1'), client.mailbox),
    );
    const maildir = world.dovecot.maildirOf(box.name);
    for (const file of await readdir(maildir)) if (/^dovecot(?:\.|-uidlist)/.test(file)) await rm(join(maildir, file));
    await box.append(message('fresh'));
    const after = await world.dovecot.as(box.name, async (client) => client.mailbox);
    // So the new message has a UID that was already passed.
    expect(after).toMatchObject({ uidNext: 3 });
    expect((after as any).uidValidity).not.toBe((before as any).uidValidity);
    await box.put({ folder: other });
    expect([await box.subjects(), await world.subjectsIn(other)]).toEqual([['gone', 'kept'], ['fresh']]);
  });

  test('a large mailbox is read in pages, across a vast gap in its UIDs', async () => {
    const box = await world.account();
    await world.dovecot.fill(box.name, []);
    const list = join(world.dovecot.maildirOf(box.name), 'dovecot-uidlist');
    await writeFile(list, '3 V7 N2000000000\n').then(() => chmod(list, 0o666));
    // No rule takes them, which spares the test their items.
    await world.dovecot.fill(
      box.name,
      Array.from({ length: 1100 }, (_, index) => message(`no. ${index}`)),
    );
    expect((await box.put({ folder: null })).left.unrouted).toBe(1100);
    expect(await box.incidents()).toMatchObject([{ detail: expect.stringMatching(/UID 2000001\d+.*no routing rule/) }]);
  });

  test('mail that no rule takes stays, until a rule does', async () => {
    const [box, { site }] = [await world.account(), world];
    await box.append(message('stray'), message('Invoice 1'), message('direct', { To: `${box.name}@${DOMAIN}` }));
    const rules = [{ source: box.name, envelopeTo: 'desk@*', subject: 'invoice *', folder: box.name }];
    await site.admin.ok('PUT', '/api/routing', { rules });
    await box.put({ folder: null, after: 'delete' });
    expect([await box.subjects(), await box.atSource()]).toEqual([['Invoice 1', 'direct'], ['stray']]);
    expect(await box.incidents()).toHaveLength(1);
    await site.admin.ok('PUT', '/api/routing', { rules, catchAll: box.name });
    await site.wait('61s');
    await eventually('the incident closes', async () => (await box.incidents()).length === 0);
    expect([await box.subjects(), await box.atSource()]).toEqual([['Invoice 1', 'direct', 'stray'], []]);
  });

  test.each([
    ['To', 'pass', 'Approved'],
    ['Delivered-To', 'pass', 'Approved'],
    ['In-Reply-To', 'pass', 'Approved'],
    ['To', 'fail', 'Pending'],
  ])("a reply with its token in %s and dmarc=%s leaves another folder's item %s", async (header, dmarc, state) => {
    const [box, { site }, boss] = [await world.account(), world, world.site.address('boss')];
    const folder = await site.folder(approvalTable());
    const { id } = await site.admin.submit(folder, { subject: 'Taxi', fields: { approvers: boss } });
    const [request] = await site.mailTo(boss);
    const token = header === 'In-Reply-To' ? request.messageId! : request.replyTo!.value[0].address!;
    const results = [dmarc, 'pass'].map(
      (one) => `Authentication-Results: mx.example.com; dmarc=${one} header.from=example.com\r\n`,
    );
    const reply = message(
      `Re: ${request.subject}`,
      { From: boss, To: `${folder}@${DOMAIN}`, [header]: token },
      'Approve',
    );
    await box.append(results.join('') + reply);
    await box.put({ trusted: true });
    expect(await box.subjects()).toEqual([]);
    expect((await site.admin.item(id)).state).toBe(state);
    expect(await site.admin.trail(id)).toHaveLength(2);
  });

  test('by default, whoever uses the mailbox can answer for nobody, even with the tokens that pass through it', async () => {
    const [box, { site }, boss] = [await world.account(), world, world.site.address('boss')];
    const folder = await site.folder(approvalTable());
    const { id } = await site.admin.submit(folder, { subject: 'Taxi', fields: { approvers: boss } });
    const result = 'Authentication-Results: mx.example.com; dmarc=pass header.from=example.com\r\n';
    async function stateAfter(...texts: string[]): Promise<string> {
      const { subject, replyTo } = (await site.mailTo(boss)).at(-1)!;
      const headers = { From: boss, To: replyTo!.value[0].address! };
      await box.append(...texts.map((text) => result + message(`Re: ${subject}`, headers, text)));
      await box.put();
      await site.settle();
      return (await site.admin.item(id)).state;
    }
    expect(await stateAfter('Approve')).toBe('Pending');
    // The boss is asked to confirm, and wonders why. That reply shows the new token.
    expect(await stateAfter('What is this?', 'Approve')).toBe('Pending');
    expect(await stateAfter('Approve')).toBe('Approved');
  });

  test('the sender of refused mail is told why, if the mailbox can vouch for them and the mail is recent', async () => {
    const box = await world.account({ rows: [{ event: 'onCreate', newState: 'Open', action: "fail('No receipt.')" }] });
    const from = world.site.address('writer');
    const verdict = 'Authentication-Results: mx.example.com; dmarc=pass header.from=example.com\r\n';
    const proxy = await world.proxy();
    async function receive(subject: string, daysAgo: number) {
      // Dovecot stores no date that is in its own future, as those of the site's clock are.
      const [, day, month, year] = new Date(world.site.now() - daysAgo * 86_400_000).toUTCString().split(' ');
      proxy.answers = (chunk) => chunk.replace(/(?<=INTERNALDATE ")[^ ]+/g, `${day}-${month}-${year}`);
      await box.append(verdict + message(subject, { From: from }));
      await box.poll();
    }
    for (const trusted of [false, true]) {
      await box.put({ trusted, port: proxy.port });
      await receive(`trusted: ${trusted}`, 13);
    }
    await receive('old', 15);
    const told = [{ subject: 'Re: trusted: true', text: expect.stringContaining('No receipt.') }];
    expect(await world.site.mailTo(from)).toMatchObject(told);
    expect((await box.poll()).taken).toBe(3);
  });

  test('mail that is flagged as deleted is left, and taken if someone undeletes it', async () => {
    const box = await world.account();
    await box.append([message('binned'), '\\Deleted'], message('kept'));
    expect((await box.put()).left.deleted).toBe(1);
    expect([await box.subjects(), await box.incidents()]).toEqual([['kept'], []]);
    await world.dovecot.as(box.name, (client) => client.messageFlagsRemove('1', ['\\Deleted']), 'INBOX');
    expect((await box.poll()).left.deleted).toBe(0);
    expect(await box.subjects()).toEqual(['binned', 'kept']);
  });

  test('of one message that was delivered for two addresses, each copy reaches its folder', async () => {
    const [box, other] = [await world.account(), await world.site.folder()];
    const raw = message('blind copies');
    await box.append(...[box.name, other, other].map((name) => `Delivered-To: ${name}@${DOMAIN}\r\n${raw}`));
    expect(await box.put({ folder: null, after: 'delete' })).toMatchObject({ taken: 2 });
    expect([await box.subjects(), await world.subjectsIn(other)]).toEqual([['blind copies'], ['blind copies']]);
  });

  test('a wrong password is an incident at once, which the right one closes', async () => {
    const box = await world.account();
    await box.append(message('waiting'));
    const status = await box.put({ login: { user: box.name, password: 'wrong' } });
    expect(status).toMatchObject({ connected: false, lastError: 'the sign-in was refused: Authentication failed' });
    expect(await box.incidents()).toMatchObject([{ kind: 'source', folder: box.name }]);
    expect(await box.put()).toMatchObject({ failures: 0, taken: 1 });
    expect(await box.incidents()).toEqual([]);
    const shown = await Promise.all([box.path, '/api/audit?limit=1000'].map((path) => world.site.admin.get(path)));
    expect(JSON.stringify(shown)).not.toContain(PASSWORD);
  });

  test('a connection that goes silent is noticed, tried again ever less often, and reported', async () => {
    const [box, proxy, { site }] = [await world.account(), await world.proxy(), world];
    await box.put({ port: proxy.port, timeoutSeconds: 1 });
    Object.assign(proxy, { answers: () => '', isDown: true });
    await box.until('it is noticed', ({ connected }) => !connected);
    await box.append(message('meanwhile'));
    for (const [index, wait] of ['5s', '5s', '10s'].entries()) {
      expect(await box.incidents()).toEqual([]);
      await site.wait(wait);
      await box.until('it has tried again', ({ failures }) => failures === index + 1);
    }
    const [incident] = await box.incidents();
    await site.wait('14s');
    expect(proxy.connections).toBe(4);
    Object.assign(proxy, { answers: (chunk: string) => chunk, isDown: false });
    await site.admin.ok('POST', `/api/incidents/${incident.id}/retry`);
    await box.until('it is back', ({ failures, taken }) => failures === 0 && taken === 1);
  });

  test('TLS is checked, and a password is never sent where STARTTLS has been stripped', async () => {
    const [box, proxy, { site, dovecot }] = [await world.account(), await world.proxy(), world];
    const { ca, tlsPort } = dovecot;
    async function tried(more: object) {
      await site.admin.ok('PUT', box.path, { ...box.settings, enabled: false, ...more });
      return site.admin.ok('POST', `${box.path}/test`);
    }
    expect(await tried({ port: tlsPort, ca })).toEqual({ ok: true, error: null, messages: 0, mailboxes: ['INBOX'] });
    expect((await tried({ tls: 'starttls', ca })).ok).toBe(true);
    expect((await tried({ tls: 'implicit', port: tlsPort })).error).toMatch(/self-signed/);
    expect((await tried({ tls: 'starttls' })).error).toMatch(/self-signed/);
    expect((await tried({ tls: 'implicit' })).error).toMatch(/may need "tls": "starttls"/);
    expect(await tried({ mailbox: 'Missing' })).toMatchObject({
      error: expect.stringMatching(/Missing/),
      mailboxes: ['INBOX'],
    });
    proxy.answers = (chunk) => chunk.replace(' STARTTLS', '');
    expect((await tried({ tls: 'starttls', port: proxy.port })).error).toMatch(/STARTTLS/);
    expect(proxy.said).not.toMatch(/LOGIN|AUTHENTICATE/);
  });

  test('OAuth2 tokens are kept, renewed and replaced when revoked, and a new refresh token outlasts a restart', async () => {
    const [box, { site, provider }] = [await world.account(), world];
    const { grants, users } = provider.state;
    const client = { user: box.name, tokenUrl: `${provider.url}/token`, clientId: 'buckslip', scope: box.name };
    const login = { ...client, clientSecret: 'client-secret' };
    expect((await box.put({ login: { ...client, clientSecret: 'wrong' } })).lastError).toMatch(
      /no OAuth2 token \(invalid_client: Wrong secret\)/,
    );
    await box.append(message('by OAuth2'));
    expect(await box.put({ login, idle: false })).toMatchObject({ failures: 0, taken: 1 });
    await box.poll();
    expect(grants).toEqual(['client_credentials']);
    users.clear();
    await box.poll();
    expect((await box.poll()).failures).toBe(0);

    await box.put({ login: { ...login, refreshToken: 'refresh-0' }, idle: false });
    await site.wait('1h');
    await box.poll();
    await site.restart();
    expect((await box.poll()).failures).toBe(0);
    expect(grants.slice(2)).toEqual(['refresh_token', 'refresh_token', 'refresh_token']);
  });

  test('going back from OAuth2 finds the password again, but not for another server', async () => {
    const [box, { site, provider }] = [await world.account(), world];
    const oauth = { user: box.name, tokenUrl: `${provider.url}/token`, clientId: 'buckslip', clientSecret: 'wrong' };
    await box.put();
    await box.put({ login: oauth });
    const login = { user: box.name, password: '(hidden)' };
    expect((await site.admin.call('PUT', box.path, { ...box.settings, login, host: 'localhost' })).status).toBe(400);
    await box.append(message('back'));
    expect(await box.put({ login })).toMatchObject({ failures: 0, taken: 1 });
    expect((await site.admin.get(box.path)).former).toMatchObject([{ login: { clientSecret: '(hidden)' } }]);
  });

  test('after kill -9 between the commit and the delete, the message is one item, and is deleted', async () => {
    const [box, proxy, { site }] = [await world.account(), await world.proxy(), world];
    await box.append(message('once'));
    proxy.commands = (chunk) => (/UID STORE/.test(chunk) ? '' : chunk);
    await site.server().close();
    const doomed = await startProcess(site.database, site.mailSettings);
    try {
      await doomed.call('PUT', box.path, { ...box.settings, port: proxy.port, after: 'delete' });
      await eventually('it wants to delete', () => /UID STORE/.test(proxy.said));
    } finally {
      await doomed.kill();
    }
    proxy.commands = (chunk) => chunk;
    expect(await box.atSource()).toEqual(['once']);
    proxy.said = '';
    await site.restart();
    expect(await box.poll()).toMatchObject({ taken: 1, left: { untidied: 0 } });
    expect([await box.subjects(), await box.atSource()]).toEqual([['once'], []]);
    // So it was durable before the delete was asked for.
    expect(proxy.said).not.toMatch(/BODY/);
  });

  (process.env.TEST_DATABASE_URL ? test : test.skip)(
    'of two nodes one serves a source, and the other takes over',
    async () => {
      const [box, proxy, { site }] = [await world.account(), await world.proxy(), world];
      await site.server().close();
      const first = await startProcess(site.database, site.mailSettings);
      try {
        await first.call('PUT', box.path, { ...box.settings, port: proxy.port });
        const { node } = (await first.call('POST', `${box.path}/poll`)).body.status;
        await site.restart({ downMs: Date.now() - site.now() });
        await box.append(message('first'));
        expect(await box.poll()).toMatchObject({ node, taken: 1 });
        expect(proxy.connections).toBe(1);
        await eventually('it is an item', async () => (await box.subjects()).length);
        await first.kill();
        await box.append(message('second'));
        await site.wait('30s');
        await box.until('the other has it', (status) => status.node !== node && status.taken === 2);
        expect(await box.subjects()).toEqual(['first', 'second']);
      } finally {
        await first.kill();
      }
    },
  );
});
