import { SourceSchema, withDefaults } from '../../../src/model/source.ts';
import { blocksOf, proseOf } from '../../docs/pages.ts';
import { approvalTable, DOMAIN, startSite, type Site } from '../../support/site.ts';

const [byPassword, byOAuth, documented, sample, explanation] = blocksOf('docs/reference/routing.md', 'json').map(
  ({ code }) => JSON.parse(code),
);
const [from, desk] = ['ann@example.com', `desk@${DOMAIN}`];

let site: Site;
beforeAll(async () => {
  site = await startSite();
  for (const name of ['invoices', 'helpdesk']) await site.folder(undefined, {}, name);
});
afterAll(() => site.close());

const setRules = (routing: object) => site.admin.ok('PUT', '/api/routing', routing);
const tryOut = (message: object) => site.admin.ok('POST', '/api/routing/test', message);
const subjectsIn = async (folder: string) =>
  (await site.admin.get(`/api/items?folder=${folder}`)).items.map(({ subject }) => subject).sort();

test("the manual's examples work, and a change is audited", async () => {
  for (const source of [byPassword, byOAuth])
    await site.admin.ok('PUT', '/api/sources/payables', { ...source, enabled: false });
  await setRules(documented);
  expect(await site.admin.get('/api/routing')).toEqual(documented);
  expect(await tryOut(sample)).toEqual(explanation);
  expect(await tryOut({ source: 'payables' })).toMatchObject({ folders: ['invoices'], reason: 'source' });
  expect((await site.admin.get('/api/audit?limit=1000')).entries.at(-1)).toMatchObject({ event: 'routing' });
  expect(
    Object.keys(SourceSchema.properties).filter((key) => !proseOf('docs/reference/routing.md').includes(`\`${key}\``)),
  ).toEqual([]);
});

test.each([
  [{ host: 'imap.example.com' }, 'implicit', 993],
  [{ host: 'imap.example.com', port: 143 }, 'starttls', 143],
  [{ host: '127.0.0.1.example.com', port: 1143 }, 'implicit', 1143],
  [{ host: 'localhost' }, 'none', 143],
])('%j gets TLS %s on port %d', (given, tls, port) => {
  expect(withDefaults({ ...given, login: byPassword.login })).toMatchObject({ tls, port });
});

test.each([
  [{ folder: 'invoice' }, /did you mean "invoices"\?$/],
  [{ host: 'imap.example.com:993' }, /with no port/],
  [{ moveTo: 'inbox' }, /not be the mailbox that is polled/],
  [{ since: '2030-02-30' }, /no day of the calendar/],
  [{ ca: '/etc/ca.pem' }, /not the name of a file/],
  [{ login: { user: 'ann' } }, /password is required/],
  [{ login: { ...byOAuth.login, tokenUrl: 'http://login.example.com/token' } }, /must be an https URL/],
])('a source with %j is refused', async (change, detail) => {
  const { status, body } = await site.admin.call('PUT', '/api/sources/bad', {
    ...byPassword,
    enabled: false,
    ...change,
  });
  expect([status, body.detail]).toEqual([400, expect.stringMatching(detail)]);
});

test.each([
  [{ subject: '*größe*' }, { raw: '\uFEFFSubject: =?iso-8859-1?q?GR=D6=DFE?=\n =?utf-8?b?IDQy?=\n\nbody' }, null],
  [{ subject: '*' }, {}, null],
  [{ from: '*@acme.example' }, { from: '"ann@acme.example" <ann@example.org>' }, 'from'],
  [{ envelopeFrom: 'ann@*' }, { headers: { 'Return-Path': '<Ann@example.org>' } }, null],
  [{ envelopeFrom: 'ann@*' }, { envelopeFrom: '', headers: { 'Return-Path': '<ann@example.org>' } }, 'envelopeFrom'],
  [{ headers: { 'X-Tag': 'b' } }, { headers: { 'x-tag': ['a', 'B'] } }, null],
  [{ headers: { 'X-Tag': '*' } }, { subject: 'x\r\nX-Tag: a', raw: 'To: a@example.org\n\nX-Tag: a' }, 'headers/X-Tag'],
  [{ headers: { password: 'a' } }, { headers: { Password: 'a' } }, null],
  [{ source: '*' }, {}, 'source'],
  [{ from: '*@bü*.example' }, { from: 'jo@xn--bcher-kva.example' }, null],
  [{ from: '*@xn--bcher-kva.example' }, { from: 'jo@bücher.example' }, null],
  [{ envelopeFrom: '*@xn--bcher-kva.example' }, { envelopeFrom: 'jo@bücher.example' }, null],
])('the condition %j on %j fails at %s', async (condition, message, failed) => {
  await setRules({ rules: [{ envelopeTo: 'desk@*', ...condition, folder: 'invoices' }] });
  expect((await tryOut({ envelopeTo: desk, ...message })).tried).toEqual([
    { rule: 'rule 1', folder: 'invoices', failed },
  ]);
});

test.each([
  [`Desk+tag@${DOMAIN}`, null, 'rule'],
  ['anyone@example.org', null, 'rule'],
  [`other@${DOMAIN}`, null, 'refused'],
  [`other@${DOMAIN}`, 'helpdesk', 'rule'],
  ['desk@example.net', 'helpdesk', 'refused'],
  ['desk@*', 'helpdesk', 'refused'],
  ['anyone@sub.example.org', 'helpdesk', 'refused'],
])('the recipient %s, with the catch-all %s: %s', async (envelopeTo, catchAll, reason) => {
  const rules = [{ envelopeTo: ['desk@*', '*@example.org'], folder: 'invoices' }, { folder: 'helpdesk' }];
  expect((await tryOut({ envelopeTo, routing: { rules, catchAll } })).reason).toBe(reason);
});

test('mail goes to the first match or to all, is never relayed, and once taken is never dropped', async () => {
  const [first, second, rest] = [await site.folder(), await site.folder(), await site.folder()];
  const rules = [first, second].map((folder) => ({ envelopeTo: desk, subject: 'to *', folder }));
  await setRules({ rules });
  await site.deliver({ from, to: desk, subject: 'to first' });
  await site.deliver({ from, to: desk, subject: 'unmatched' });
  await site.deliver({ from, to: `${second}@${DOMAIN}`, subject: 'to its address' });
  await setRules({ rules, mode: 'all', catchAll: rest });
  await site.deliver({ from, to: desk, subject: 'to all' });
  await site.deliver({ from, to: `nobody@${DOMAIN}`, subject: 'stray' });
  await expect(site.deliver({ from, to: 'desk@example.net' })).rejects.toThrow(/550/);
  expect(await Promise.all([first, second, rest, 'postmaster'].map(subjectsIn))).toEqual([
    ['to all', 'to first'],
    ['to all', 'to its address'],
    ['stray'],
    ['unmatched'],
  ]);
});

test('a match is no permission', async () => {
  const folder = await site.folder(undefined, { submitters: [from] });
  await setRules({ rules: [{ envelopeTo: desk, from, folder }] });
  await site.deliver({ from, to: desk, subject: 'forged', dmarc: 'fail' });
  expect(await subjectsIn(folder)).toEqual([]);
  expect((await site.admin.get('/api/incidents')).incidents).toMatchObject([{ kind: 'mail', folder }]);
});

test('replies, bounces and follow-ups reach their own item whatever the rules say', async () => {
  const [boss, decoy] = [site.address('boss'), await site.folder()];
  const folder = await site.folder(approvalTable(`{ to: '${boss}' }`), { from: desk });
  await setRules({ rules: [{ envelopeTo: desk, subject: 'taxi', folder }], catchAll: decoy });
  const first = await site.deliver({ from, to: desk, subject: 'Taxi' });
  const [request] = await site.mailTo(boss);
  const raw = `From: MAILER-DAEMON@example.com\n\nMessage-ID: ${request.messageId}`;
  expect(await tryOut({ envelopeTo: desk, raw })).toMatchObject({ folders: [folder], reason: 'reply' });
  await site.deliver({ from, to: desk, subject: 'More', headers: { 'In-Reply-To': first } });
  await site.deliver({ from: 'stranger@example.com', to: desk, subject: 'Me too', headers: { 'In-Reply-To': first } });
  await site.reply(request, boss, 'Approve', { to: desk });
  expect((await site.admin.get(`/api/items?folder=${folder}`)).items).toMatchObject([{ state: 'Approved' }]);
  expect(await subjectsIn(decoy)).toEqual(['Me too']);
});

test('a follow-up finds an item that has moved, once, whatever the rules say', async () => {
  const [last, decoy] = [await site.folder(), await site.folder()];
  const folder = await site.folder({ rows: [{ event: 'onCreate', newState: 'Sorted', action: `moveTo('${last}')` }] });
  await setRules({ rules: [{ envelopeTo: desk, subject: 'taxi', folder }], catchAll: decoy });
  const first = await site.deliver({ from, to: desk, subject: 'Taxi' });
  const second = await site.deliver({ from, to: desk, subject: 'More', headers: { References: first } });
  await site.deliver({ from, to: desk, subject: 'Yet more', headers: { References: `${first} ${second}` } });
  const [{ id }] = (await site.admin.get(`/api/items?folder=${last}`)).items;
  const { messages } = await site.admin.get(`/api/items/${id}/messages`);
  expect(messages.map(({ subject }) => subject)).toEqual(['More', 'Yet more']);
  expect(await subjectsIn(decoy)).toEqual([]);
});
