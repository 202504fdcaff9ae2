import { DOMAIN, startSite, uniqueKey, type Client, type Site } from '../support/site.ts';

let site: Site;
let mailer: Client;
const post = (who: Client, ...messages: object[]) => who.call('POST', '/api/outbox', { messages });

beforeAll(async () => {
  site = await startSite();
  mailer = await site.user({ roles: ['mailer'], aliases: ['billing@example.com'] });
});
afterAll(() => site.close());

test('each message of a set goes out by itself, with its content', async () => {
  const [ann, bob] = [site.address('ann'), site.address('bob')];
  const attachments = [{ filename: 'bill.txt', base64: btoa('12 EUR') }];
  const { status, body } = await post(
    mailer,
    {
      from: 'Billing@example.com',
      to: ann.toUpperCase(),
      subject: 'Bill',
      text: 'Due',
      html: '<b>Due</b>',
      attachments,
    },
    { to: [bob, bob], subject: 'One\r\nBcc: out@example.org' },
  );
  expect([status, body.messages.map((one) => one.status)]).toEqual([201, ['queued', 'queued']]);
  const [bill] = await site.mailTo(ann);
  expect([bill.from!.text, bill.text!.trim(), bill.html]).toEqual(['billing@example.com', 'Due', '<b>Due</b>']);
  expect(bill.attachments[0].content.toString()).toBe('12 EUR');
  expect(bill.headers.get('auto-submitted')).toBe('auto-generated');
  expect(await site.mailTo(bob)).toMatchObject([
    { from: { text: `postmaster@${DOMAIN}` }, subject: 'One Bcc: out@example.org' },
  ]);
  expect(await mailer.get(`/api/outbox/${body.messages[0].id}`)).toMatchObject({ status: 'sent', attempts: [{}] });
});

test('a set that is repeated with its Idempotency-Key goes out once', async () => {
  const [to, key] = [site.address('once'), uniqueKey()];
  const send = async () => (await mailer.call('POST', '/api/outbox', { messages: [{ to, text: 'Due' }] }, key)).body;
  expect(await send()).toEqual(await send());
  expect(await site.mailTo(to)).toHaveLength(1);
});

test('sendAt and delay hold a message back', async () => {
  const to = site.address('later');
  const sendAt = new Date(site.now() + 2 * 3600_000).toISOString();
  await post(mailer, { to, subject: 'second', sendAt }, { to, subject: 'first', delay: '1h' });
  for (const subjects of [[], ['first'], ['first', 'second']]) {
    expect((await site.mailTo(to)).map(({ subject }) => subject)).toEqual(subjects);
    await site.wait('1h');
  }
});

test.each([
  [{ to: 'nobody' }, 400],
  [{ to: [] }, 400],
  [{ delay: 'soon' }, 400],
  [{ delay: '1h', sendAt: '2040-01-01' }, 400],
  [{ attachments: [{ filename: 'a', base64: '!' }] }, 400],
  [{ from: 'cfo@example.com' }, 403],
  [{ from: `invoices@${DOMAIN}` }, 403],
])('a set with %j is refused whole', async (fault, status) => {
  const to = site.address('none');
  const answer = await post(mailer, { to }, { to, ...fault });
  expect([answer.status, answer.body.detail]).toEqual([status, expect.stringContaining('/messages/1')]);
  expect(await site.mailTo(to)).toEqual([]);
});

test('a mailer sees only their own mail, and an administrator sees all and sends as anyone', async () => {
  const other = await site.user({ roles: ['mailer'] });
  const [theirs] = (await post(other, { to: site.address('a') })).body.messages;
  const [admins] = (await post(site.admin, { from: 'cfo@example.com', to: site.address('b') })).body.messages;
  const listed = async (who: Client) => (await who.get('/api/outbox')).messages.map(({ id }) => id);
  expect(await listed(other)).toEqual([theirs.id]);
  expect((await other.call('GET', `/api/outbox/${admins.id}`)).status).toBe(404);
  expect((await listed(site.admin)).slice(0, 2)).toEqual([admins.id, theirs.id]);
});
