import { randomBytes } from 'node:crypto';
import { pino } from 'pino';
import { FLAWS } from '../../../src/mail/mime/parse.ts';
import { Parser } from '../../../src/mail/in/parser.ts';
import { sha256 } from '../../../src/runtime/crypto.ts';
import { WorkerKilled } from '../../../src/runtime/killable-worker.ts';
import { Sweep } from '../../../src/retention/expiry.ts';
import { Bodies, readBody, streamBody } from '../../../src/store/bodies.ts';
import { openDatabase } from '../../../src/store/database/open.ts';
import { Writes } from '../../../src/store/commit.ts';
import { approvalTable, DOMAIN, startSite, type Site } from '../../support/site.ts';
import { html, leaf, mail, multipart, plain } from '../mime/build.ts';

let site: Site;
beforeAll(async () => void (site = await startSite()), 60_000);
afterAll(() => site.close());

const base64 = (type: string, bytes: Buffer, fields = {}) =>
  leaf(type, bytes.toString('base64').replace(/.{76}/g, '$&\r\n'), {
    'Content-Transfer-Encoding': 'base64',
    ...fields,
  });
const itemsIn = async (folder: string) => (await site.admin.get(`/api/items?folder=${folder}`)).items;
const download = async (path: string) => (await site.admin.call('GET', path)).bytes;
const post = (folder: string, raw: Buffer) => site.admin.ok('POST', `/api/mail?to=${folder}@${DOMAIN}`, raw);

async function arrived(raw: Buffer, table?: object) {
  const folder = await site.folder(table);
  await site.deliverRaw('bounces@example.com', `${folder}@${DOMAIN}`, raw);
  return (await itemsIn(folder))[0];
}

test('a message shows its envelope, people, headers and parts, and gives each part by its number', async () => {
  const [folder, blind] = [await site.folder(), await site.folder()];
  const logo = randomBytes(300);
  const related = multipart('related', [
    html('<img src="cid:logo@x">'),
    base64('image/png', logo, { 'Content-ID': '<logo@x>' }),
  ]);
  const enclosed = mail(
    { Subject: 'Inner' },
    multipart('mixed', [plain('One'), multipart('mixed', [plain('Two'), plain('Three')])]),
  );
  const wrapped = base64(
    'message/global',
    mail({}, leaf('text/plain', 'Zo=C3=AB', { 'Content-Transfer-Encoding': 'quoted-printable' })),
  );
  const raw = mail(
    {
      Bcc: '=?utf-8?q?Zo=C3=AB?= <zoe@example.com>',
      'X-Step': ['1', '=?utf-8?q?=C3=A9?='],
      Date: '4 Mar 2030 09:00 +0100',
    },
    multipart('mixed', [related, leaf('message/rfc822', enclosed.toString()), wrapped]),
  );
  await site.deliverRaw('bounces@example.com', `${folder}@${DOMAIN}, ${blind}@${DOMAIN}`, raw);
  const [{ id }] = await itemsIn(folder);
  const path = `/api/items/${id}/messages/origin`;
  const message = await site.admin.get(path);
  expect(message).toMatchObject({
    envelope: { via: 'smtp', from: 'bounces@example.com', recipients: [`${folder}@${DOMAIN}`], ip: '127.0.0.1' },
    from: [{ name: 'Ann Lee', address: 'ann@example.com' }],
    bcc: [{ name: 'Zoë', address: 'zoe@example.com' }],
    date: '2030-03-04T08:00:00.000Z',
    flaws: [],
    inline: [{ contentId: 'logo@x', number: '1.2' }],
  });
  expect(message.headers.slice(5, 7)).toEqual(['1', 'é'].map((value) => ({ name: 'X-Step', value })));
  expect(message.parts.map(({ number }) => number).join(' ')).toBe('1 1.1 1.2 2 2.1 2.2 2.2.1 2.2.2 3 3.1');
  for (const { url, size } of message.parts) expect((await download(url)).length).toBe(size);
  const contents = {
    2: enclosed.toString(),
    '2.2.2': 'Three',
    3.1: 'Zoë',
    1: related.slice(related.indexOf('--')).trim(),
  };
  for (const [number, text] of Object.entries(contents))
    expect(String(await download(`${path}/parts/${number}`))).toBe(text);
  expect(await download(`${path}/inline/logo%40x`)).toEqual(logo);
  expect((await site.admin.call('GET', `${path}/parts/1.1`)).headers.get('content-disposition')).toMatch(/^attachment/);
  expect((await site.admin.call('GET', `${path}/parts/2.3`)).status).toBe(404);
  const other = (await itemsIn(blind))[0].id;
  expect((await site.admin.call('GET', `/api/items/${other}/messages/${message.id}`)).status).toBe(404);
});

test('no view of a thread shows a token, and a reply that was cut off decides nothing', async () => {
  const boss = site.address('boss');
  const { id } = await site.admin.submit(await site.folder(approvalTable(`{ to: '${boss}' }`)), { subject: 'Taxi' });
  const [request] = await site.mailTo(boss);
  const to = request.replyTo!.value[0].address!;
  const fields = { From: boss, To: to, Subject: `Re: ${request.subject}`, 'In-Reply-To': request.messageId };
  const proof = { 'Authentication-Results': 'mx.example.com; dmarc=pass header.from=example.com' };
  const text = base64('text/plain', Buffer.from(`reject\n\n> ${to}`));
  await site.deliverRaw(boss, to, mail({ ...proof, ...fields }, multipart('mixed', [text, plain('')])).subarray(0, -8));
  expect((await site.admin.item(id)).state).toBe('Pending');

  const { messages } = await site.admin.get(`/api/items/${id}/messages`);
  expect(messages.find(({ direction }) => direction === 'in').flaws).toEqual([FLAWS.cutOff]);
  let shown = '';
  for (const { id: one } of messages) {
    const message = await site.admin.get(`/api/items/${id}/messages/${one}`);
    shown += JSON.stringify(message);
    for (const url of [message.rawUrl, ...message.parts.map(({ url }) => url)]) shown += await download(url);
  }
  expect(shown).toContain(`reject\n\n> ${to.replace(/\+\w+/, `+${'x'.repeat(26)}`)}`);
  for (const secret of [to, request.messageId!]) expect(shown).not.toContain(/\w{26}/.exec(secret)![0]);
});

test('large mail comes back whole, and erasing it leaves its copy whole', async () => {
  const file = randomBytes(1_200_000);
  const raw = mail({}, multipart('mixed', [plain('The scan.'), base64('application/pdf', file)]));
  const archive = await site.folder();
  const { id } = await arrived(raw, {
    rows: [{ event: 'onCreate', action: `copyTo('${archive}')`, newState: 'Open' }],
  });
  expect((await site.admin.get(`/api/items/${id}/messages`)).messages).toMatchObject([{ text: 'The scan.' }]);
  await site.admin.ok('POST', `/api/items/${id}/erase`, { reason: 'Asked for' });
  await site.wait('2m');

  const [copy] = await itemsIn(archive);
  const origin = await site.admin.get(`/api/items/${copy.id}/messages/origin`);
  expect(origin.envelope.from).toBe('bounces@example.com');
  const found = await Promise.all([origin.rawUrl, origin.parts[1].url, copy.attachments[0].url].map(download));
  expect(found.map(sha256)).toEqual([raw, file, file].map(sha256));
  expect((await site.admin.call('GET', `/api/items/${copy.id}/attachments/${sha256(raw)}/raw`)).status).toBe(404);
}, 30_000);

test('a text that is stored in pieces is read whole', async () => {
  const text = 'Zoë '.repeat(300_000);
  const { id } = await site.admin.submit(await site.folder(), { text });
  expect((await site.admin.item(id)).text === text).toBe(true);
}, 30_000);

test('broken mail becomes an item that says why', async () => {
  const item = await arrived(mail({}, leaf('multipart/mixed; boundary=lost', 'Hello')));
  expect(item).toMatchObject({ subject: 'Re: Leave in May', flaws: [FLAWS.noParts] });
});

test('mail that is hard to read holds up no other', async () => {
  const folder = await site.folder();
  const { read, readSlowly } = Parser.prototype as any;
  let [onSlowLane, onLater, finish] = [() => {}, () => {}, () => {}];
  const [inSlowLane, laterIsRead, finished] = [
    new Promise<void>((resolve) => (onSlowLane = resolve)),
    new Promise<void>((resolve) => (onLater = resolve)),
    new Promise<void>((resolve) => (finish = resolve)),
  ];
  jest.spyOn(Parser.prototype, 'read').mockImplementation(function (this: any, raws: any, circumstances) {
    const step = raws.findIndex((raw) => raw.includes('Hard'));
    return step < 0 ? read.call(this, raws, circumstances).finally(onLater) : Promise.reject(new WorkerKilled(step));
  });
  jest.spyOn(Parser.prototype, 'readSlowly').mockImplementation(async function (this: any, ...given: any[]) {
    onSlowLane();
    await finished;
    return readSlowly.apply(this, given);
  });
  await post(folder, mail({ Subject: 'Hard 1' }));
  await inSlowLane;
  for (const Subject of ['Hard 2', 'Easy']) await post(folder, mail({ Subject }));
  await laterIsRead;
  finish();
  await site.wait('5s');
  jest.restoreAllMocks();
  expect((await itemsIn(folder)).map(({ subject }) => subject)).toEqual(['Hard 2', 'Hard 1', 'Easy']);
}, 30_000);

test('mail that was refused can be erased, with all that quotes it', async () => {
  const raw = mail({ Subject: 'Confidential matter' });
  await arrived(raw, { rows: [{ event: 'onCreate', condition: 'false', newState: 'Open' }] });
  const latest = async () => (await site.admin.get('/api/incidents')).incidents[0];
  await site.admin.ok('POST', `/api/incidents/${(await latest()).id}/retry`);
  await site.settle();
  const { id, folder } = await latest();
  await site.admin.ok('POST', `/api/incidents/${id}/erase`, { reason: 'Asked for' });

  expect((await site.admin.call('GET', `/api/incidents/${id}/raw`)).status).toBe(404);
  const paths = [`audit?folder=${folder}`, 'incidents?status=retried', 'incidents?status=dismissed'];
  for (const path of paths) expect(JSON.stringify(await site.admin.get(`/api/${path}`))).not.toContain('Confidential');
  expect(await site.admin.get('/api/audit/verify')).toMatchObject({ ok: true });
});

test('bodies are compressed, and the sweep takes only those that nothing holds', async () => {
  const [first, repeat] = [mail(), mail({ Received: 'by another way' })];
  const folder = await site.folder();
  for (const raw of [first, repeat]) await post(folder, raw);
  await site.settle();
  await site.server().close();
  const { knex: db, close } = await openDatabase({
    ...site.database,
    log: pino({ level: 'error' }),
    onFatal: console.error,
  });
  try {
    const before = await db('bodies').pluck('hash');
    const [bodies, writes] = [new Bodies(), new Writes()];
    const large = Buffer.from('All work and no play. '.repeat(60_000));
    const hash = bodies.add(large);
    for (let count = 0; count < 2100; count++) bodies.add(`Stray ${count}`);
    writes.addBodies(bodies);
    await writes.commit(db);
    expect((await readBody(db, hash)).equals(large)).toBe(true);
    const stretch = [];
    for await (const piece of streamBody(db, hash, 262_000, 600_000)) stretch.push(piece);
    expect([stretch.length, sha256(Buffer.concat(stretch))]).toEqual([3, sha256(large.subarray(262_000, 600_000))]);
    const pieces = db('body_pieces').whereIn('large_id', db('bodies').where({ hash }).select('large_id'));
    expect((await pieces.first(db.raw('sum(pg_column_size(bytes)) AS size'))).size).toBeLessThan(large.length / 20);

    await db.raw(
      `INSERT INTO large_bodies VALUES (gen_random_uuid(), now() - interval '2 hours'), (gen_random_uuid(), now())`,
    );
    await new Sweep({ db, clock: () => site.now() + 60_000 }).work();
    expect((await db('bodies').pluck('hash')).sort()).toEqual(before.sort());
    expect([before.includes(sha256(first)), before.includes(sha256(repeat))]).toEqual([true, false]);
    const named = db('bodies').whereNotNull('large_id').select('large_id');
    expect(await db('large_bodies').whereNotIn('id', named)).toHaveLength(1);
  } finally {
    await close();
  }
}, 60_000);
