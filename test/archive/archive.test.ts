import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { importFiles, lineOf } from '../../src/archive/import.ts';
import { walk } from '../../src/archive/files.ts';
import { runBuckslip } from '../cli/run.ts';
import { msgFile } from '../documents/msg-file.ts';
import { ADMIN, approvalTable, DOMAIN, startSite, type Site } from '../support/site.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'buckslip-archive-')));
let site: Site;
let serial = 0;

beforeAll(async () => {
  site = await startSite({ BUCKSLIP_IMPORT_ROOT: root });
});
afterAll(async () => {
  await site.close();
  rmSync(root, { recursive: true });
});

function directoryOf(files: Record<string, string | Buffer>, directory = join(root, `tree${++serial}`)): string {
  mkdirSync(directory, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

const command = (cwd: string, ...args: string[]) =>
  runBuckslip(args, { cwd, env: { BUCKSLIP_URL: site.server().url, BUCKSLIP_TOKEN: site.admin.token } });

/** What the command does, without a process of its own. It gives each status, or the reason for a refusal. */
async function importTo(folder: string, path: string, options = {}): Promise<string[]> {
  const send = async (entries: object[]) =>
    (await site.admin.ok('POST', `/api/folders/${folder}/imports`, { entries, ...options })).results;
  const outcomes = [];
  for await (const report of importFiles(walk(path), { maxBytes: 100_000, send })) {
    outcomes.push(report.reason ? lineOf(report) : report.status);
  }
  return outcomes;
}

async function itemsOf(folder: string): Promise<any[]> {
  const { items } = await site.admin.get(`/api/items?folder=${folder}`);
  const whole = await Promise.all(items.map(({ id }) => site.admin.item(id)));
  return whole.sort((a, b) => a.subject.localeCompare(b.subject));
}
const threadOf = async ({ id }): Promise<any[]> => (await site.admin.get(`/api/items/${id}/messages`)).messages;
const incidentsOf = async (folder: string) =>
  (await site.admin.get('/api/incidents')).incidents.filter((one) => one.folder === folder);

const mail = (id: string, from: string, day: number, cites?: string) =>
  `From: ${from}@example.org\nTo: list@example.org\nSubject: ${id}\nMessage-ID: <${id}@example.org>\n` +
  `Date: ${day} Mar 2020 09:00:00 +0000\n${cites ? `In-Reply-To: <${cites}@example.org>\n` : ''}\nAbout ${id}\n`;
const mbox = (...messages: string[]) => messages.map((one) => `From - Mon Mar  2 09:00:00 2020\n${one}\n`).join('');
const plainTable = (more = {}) => ({ rows: [{ event: 'onCreate', newState: 'Filed' }], ...more });

test('what mail programs have marked as deleted, and their indexes, are left out', async () => {
  const emlx = (message: string, flags: number) =>
    `${message.length}  \n${message}<key>flags</key><integer>${flags}</integer>`;
  const directory = directoryOf({
    Inbox: mbox(
      `X-Mozilla-Status: 0001\n${mail('read', 'ann', 1)}`,
      `X-Mozilla-Status: 0009\n${mail('expunged', 'ann', 2)}`,
      `X-Mozilla-Status2: 00200000\n${mail('flagged', 'ann', 3)}`,
      `X-Status: AD\n${mail('mutt', 'ann', 4)}`,
    ),
    'Inbox.msf': '// <!-- <mdb:mork:z v="1.4"/> -->',
    'Apple.mbox/Info.plist': '<plist/>',
    'Apple.mbox/1.emlx': emlx(mail('apple', 'ann', 5), 8590195713),
    'Apple.mbox/2.emlx': emlx(mail('binned', 'ann', 6), 8590195715),
    'box/cur/1583139600.a.host:2,S': mail('seen', 'ann', 7),
    'box/cur/1583139600.b.host:2,ST': mail('trashed', 'ann', 8),
  });
  const folder = await site.folder();
  const { stdout } = await command(directory, 'import', folder, '.');
  expect(stdout).toMatch(/^3 imported, 0 already there, 0 refused.\nLeft out: 7,/);
  expect((await itemsOf(folder)).map(({ subject, text }) => [subject, text])).toEqual(
    ['apple', 'read', 'seen'].map((subject) => [subject, `About ${subject}\n`]),
  );
});

describe('documents', () => {
  test("the manual's example prints what it shows, and a repeat adds nothing", async () => {
    const manual = readFileSync('docs/reference/routing.md', 'utf8');
    const block = (language: string) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(manual)![1];
    const properties = {
      amount: { type: 'number' },
      dueDate: { type: 'string', format: 'date' },
      paid: { type: 'boolean' },
    };
    await site.folder(plainTable({ fields: { type: 'object', properties } }), {}, 'invoices');
    const scans = { 'scans/2026/0017.pdf': 'a', 'scans/2026/0018.pdf': 'b', 'scans/2026/0019.pdf': 'c' };
    const cwd = directoryOf({ ...scans, 'scans/.DS_Store': 'litter', 'invoices.csv': block('csv') });
    const [line, ...printed] = block('console').split('\n');
    const { code, stdout, stderr } = await command(cwd, ...line.split(' ').slice(2));
    expect([code, stderr + stdout]).toEqual([1, printed.join('\n')]);
    expect(await itemsOf('invoices')).toMatchObject([
      { subject: '2026/0018.pdf', createdBy: ADMIN, fields: { amount: 84.5, dueDate: '2026-04-30', paid: false } },
      {
        subject: 'Toner',
        fields: { amount: 1250, dueDate: '2026-03-31', paid: true, Order: '007' },
        attachments: [{ filename: '0017.pdf', contentType: 'application/pdf', size: 1 }],
      },
    ]);
    expect(await importTo('invoices', join(cwd, 'scans'))).toEqual(['present', 'present', 'imported']);
  });

  test('one is known by its bytes and its path, for longer than its item lasts', async () => {
    const folder = await site.folder();
    const files = { 'a/terms.txt': 'same', 'b/terms.txt': 'same', 'c.txt': 'first' };
    const directory = directoryOf(files);
    expect(await importTo(folder, join(directory, 'a'))).toEqual(['imported']);
    expect(await importTo(folder, directory)).toEqual(['imported', 'present', 'imported']);
    const [b, c] = await itemsOf(folder);
    await site.admin.ok('DELETE', `/api/items/${b.id}`);
    await site.admin.ok('POST', `/api/items/${c.id}/erase`, { reason: 'Asked for' });
    await site.wait('2d');
    expect(await importTo(folder, directoryOf({ 'b/terms.txt': 'same', 'c.txt': 'first' }))).toEqual([
      'present',
      'present',
    ]);
    expect(await importTo(folder, directoryOf({ 'c.txt': 'second' }, directory))).toEqual([
      'imported',
      'present',
      'present',
    ]);
  });

  test('two imports at once make each item once', async () => {
    const folder = await site.folder();
    const directory = directoryOf({ 'a.txt': 'a', 'b.txt': 'b', 'c.eml': mail('c', 'ann', 2) });
    const outcomes = await Promise.all([importTo(folder, directory), importTo(folder, directory)]);
    expect(outcomes.flat().filter((one) => one !== 'imported' && one !== 'present')).toEqual([]);
    expect(await itemsOf(folder)).toHaveLength(3);
  });

  test('other fields for one that is there are refused, not dropped', async () => {
    const path = `/api/folders/${await site.folder()}/imports`;
    const post = async (cells: object) =>
      (await site.admin.ok('POST', path, { entries: [{ kind: 'document', name: 'a', base64: 'YQ==', cells }] }))
        .results[0];
    expect((await post({ a: '1', b: '2' })).status).toBe('imported');
    expect((await post({ b: '2', a: '1' })).status).toBe('present');
    expect(await post({ a: '3' })).toMatchObject({
      status: 'refused',
      reason: expect.stringContaining('other fields'),
    });
  });

  test('each bad file is named, and the others go in', async () => {
    const folder = await site.folder();
    const directory = directoryOf({
      'big.bin': Buffer.alloc(100_001),
      'broken.msg': 'no compound file',
      'empty.eml': '',
      'good.msg': msgFile({ properties: { '0037': 'From Outlook', '5D01': 'ann@example.org' } }),
      'not.mbox': 'Dear all',
      'old.eml': 'Subject: Mac\r\rText',
    });
    symlinkSync('good.msg', join(directory, 'link'));
    expect(await importTo(folder, directory)).toEqual([
      "big.bin: It is larger than the server's limit, 100000 bytes.",
      'imported',
      'empty.eml: It is empty.',
      'imported',
      'link: It is a link, and links are not followed.',
      'not.mbox: The file is no mbox: it does not begin with a "From " line and a header.',
      'old.eml: Its lines end in CR. Convert that to LF.',
    ]);
    expect(await itemsOf(folder)).toMatchObject([
      { subject: 'broken.msg' },
      { subject: 'From Outlook', from: 'ann@example.org' },
    ]);
  });

  test('nothing is sent unless that is asked for', async () => {
    const boss = site.address('boss');
    const folder = await site.folder(approvalTable(`{ to: '${boss}' }`));
    await importTo(folder, directoryOf({ 'a.txt': 'a', 'b.eml': mail('b', 'ann', 2) }));
    expect(await site.mailTo(boss)).toEqual([]);
    await importTo(folder, directoryOf({ 'c.txt': 'c', 'd.eml': mail('d', 'ann', 2) }), { sendMail: true });
    expect(await site.mailTo(boss)).toHaveLength(2);
  });
});

describe('mail', () => {
  test('threads hold across files and in any order, and no sender is verified', async () => {
    const folder = await site.folder(undefined, { submitters: ['role:clerk'] });
    const directory = directoryOf({
      Inbox: mbox(mail('third', 'cy', 4, 'second'), mail('other', 'di', 3)).replaceAll('\n', '\r\n'),
      'box/cur/1:2,S': mail('second', 'bob', 3, 'first'),
      'box/tmp/2': mail('unfinished', 'bob', 3),
      'box/dovecot.index': 'index',
      'box/.Sent/cur/1583139600.M3P5.host:2,S': `Authentication-Results: mx.example.com; dmarc=pass header.from=example.org\n${mail('first', 'ann', 2)}`,
      'box/.Lists/new/1583139600.M4P5.host': mail('other', 'di', 3),
    });
    expect((await importTo(folder, directory)).sort()).toEqual([...Array(4).fill('imported'), 'present']);
    const [first, other] = await itemsOf(folder);
    expect([first, other]).toMatchObject([
      { subject: 'first', from: 'ann@example.org', createdBy: null, date: '2020-03-02T09:00:00.000Z' },
      { subject: 'other' },
    ]);
    expect(await threadOf(first)).toMatchObject(
      ['first', 'second', 'third'].map((subject) => ({ subject, verified: false })),
    );
    await site.admin.ok('POST', `/api/items/${first.id}/erase`, { reason: 'Asked for' });
    expect(await importTo(folder, directory)).toEqual(Array(5).fill('present'));
  });

  test('what the table refused is taken once the table allows it', async () => {
    const folder = await site.folder({ rows: [{ event: 'onCreate', action: 'fail("Closed.")', newState: 'Filed' }] });
    const directory = directoryOf({ 'in.mbox': mbox(mail('a', 'ann', 2)) });
    expect(await importTo(folder, directory)).toEqual([expect.stringMatching(/^in.mbox, message 1: .*Closed/)]);
    await site.folder(plainTable(), {}, folder);
    expect(await importTo(folder, directory)).toEqual(['imported']);
    expect(await incidentsOf(folder)).toEqual([]);

    const kept = () =>
      Promise.all([`/api/audit?folder=${folder}`, '/api/incidents?status=retried'].map(site.admin.get));
    expect(JSON.stringify(await kept())).toContain('Closed.');
    await site.admin.ok('POST', `/api/items/${(await itemsOf(folder))[0].id}/erase`, { reason: 'Asked for' });
    expect(JSON.stringify(await kept())).not.toContain('Closed.');
  });

  test('a copy of a reply, a forward or a bounce does nothing to a request, and the reply itself still counts', async () => {
    const boss = site.address('boss');
    const onMail = { event: 'onReceive', state: 'Pending', action: 'item.fields.touched = true' };
    const folder = await site.folder(approvalTable(`{ to: '${boss}' }`, onMail));
    const { id } = await site.admin.submit(folder, { subject: 'Taxi' });
    const [request] = await site.mailTo(boss);
    const to = request.replyTo!.value[0].address!;
    const head = `To: ${to}\nSubject: Re: ${request.subject}\nIn-Reply-To: ${request.messageId}\nReferences: ${[request.references].flat().join(' ')}\n`;
    const reply = `Authentication-Results: mx.example.com; dmarc=pass header.from=example.com\nFrom: ${boss}\nMessage-ID: <yes@example.com>\n${head}\nApprove\n`;
    const bounce =
      `From: mailer-daemon@example.com\n${head}Content-Type: multipart/report; report-type=delivery-status; boundary=b\n\n` +
      `--b\n\n${request.messageId}\n--b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; a\n\n` +
      `Final-Recipient: rfc822; ${boss}\nAction: failed\nStatus: 5.1.1\n--b--\n`;
    const files = { 'reply.eml': reply, 'bounce.eml': bounce, 'forward.eml': `${mail('look', 'eve', 2)}${to}\n` };
    expect(await importTo(folder, directoryOf(files), { sendMail: true })).toEqual(Array(3).fill('imported'));
    expect(await site.admin.item(id)).toMatchObject({ state: 'Pending', request: { answers: [] } });
    expect((await site.admin.item(id)).fields).toEqual({});
    expect(await threadOf({ id })).toMatchObject([{ status: 'sent' }, { from: boss, result: 'recorded' }]);

    const exported = (await site.admin.call('GET', `/api/export?folder=${folder}`)).bytes.toString();
    expect(exported).toContain('About look');
    for (const token of [/\+(\w+)@/.exec(to)![1], /ask\.(\w+)@/.exec(request.messageId!)![1]])
      expect(exported).not.toContain(token);
    await site.deliverRaw(boss, to, reply);
    expect((await site.admin.item(id)).state).toBe('Approved');
  });
});

describe('export', () => {
  let folder: string;
  const contentOf = async (name: string) =>
    Promise.all(
      (await itemsOf(name)).map(async ({ id, subject, text, fields, attachments }) => ({
        ...{ subject, text, fields },
        attachments: attachments.map(({ filename, contentType, hash, fields }) => [
          filename,
          contentType,
          hash,
          fields,
        ]),
        hasReply: (await threadOf({ id })).some((one) => one.text === 'Any news?'),
      })),
    );

  beforeAll(async () => {
    folder = await site.folder();
    const [from, to] = ['ann@example.org', `${folder}@${DOMAIN}`];
    const attachments = [
      { filename: 'Größe 1.txt', contentType: 'text/plain', base64: btoa('a\nb\r\n'), fields: { page: 1 } },
      { filename: 'empty.pdf', contentType: 'application/pdf', base64: '' },
    ];
    const fields = { amount: 5, note: `é\t${'long '.repeat(40)}`, list: [{ a: null }] };
    await site.admin.submit(folder, {
      subject: 'Ünusual  =?x?=',
      text: 'One\nFrom here\n',
      html: '<p>One',
      fields,
      attachments,
    });
    await site.admin.submit(folder, { subject: 'Bare', attachments: attachments.slice(0, 1) });
    const first = await site.deliver({ from, to, subject: 'Mailed', text: 'Hi\nFrom me\n>From you\n' });
    await site.deliver({ from, to, subject: 'Re: Mailed', text: 'Any news?', headers: { 'In-Reply-To': first } });
    await site.deliver({
      from,
      to,
      subject: 'Typo',
      text: 'Wrong',
      headers: { 'X-Buckslip-Export': '{"fields":{"a":1}}' },
    });
    const [, mailed, typo] = await itemsOf(folder);
    await site.admin.edit(mailed.id, { fields: { seen: true } });
    await site.admin.edit(typo.id, { text: 'Right' });
  });

  test.each(['--mbox', '--maildir'])('%s and then import gives equal items', async (format) => {
    const [cwd, copy] = [directoryOf({}), await site.folder()];
    expect(await command(cwd, 'export', folder, format, 'out')).toEqual({
      code: 0,
      stdout: 'Exported 4 items in 6 messages to out.\n',
      stderr: '',
    });
    expect(readdirSync(cwd)).toEqual(['out']);
    expect(await importTo(copy, join(cwd, 'out'))).toEqual(Array(6).fill('imported'));
    expect(await contentOf(copy)).toEqual(await contentOf(folder));
    expect(await importTo(folder, join(cwd, 'out'))).toEqual(Array(6).fill('present'));
  });

  test('it overwrites nothing', async () => {
    const cwd = directoryOf({ out: 'mine' });
    expect(await command(cwd, 'export', '--mbox', 'out')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('exists'),
    });
    expect(readFileSync(join(cwd, 'out'), 'utf8')).toBe('mine');
  });

  test('it holds only what the caller may read', async () => {
    const user = await site.user();
    await user.submit(await site.folder(), { subject: 'Mine' });
    expect((await user.call('GET', '/api/export')).bytes.toString().match(/^Subject: .*/gm)).toEqual(['Subject: Mine']);
  });
});

describe('a watch', () => {
  async function watch(path: string, more = {}) {
    const folder = await site.folder();
    const url = `/api/watches/${folder}`;
    await site.admin.ok('PUT', url, { folder, path, as: ADMIN, ...more });
    return { folder, url, lastRun: async () => (await site.admin.get(url)).status.lastRun };
  }

  test('waits until a file is still, and reads it once', async () => {
    const directory = directoryOf({ 'scan.txt': 'half' });
    const { folder, url, lastRun } = await watch(directory);
    await site.wait('5s');
    appendFileSync(join(directory, 'scan.txt'), ' and half');
    await site.wait('5s');
    expect(await lastRun()).toMatchObject({ waiting: 1, imported: 0 });
    await site.wait('10s');
    expect(await itemsOf(folder)).toMatchObject([{ attachments: [{ size: 13 }] }]);
    for (const time of ['1m', '3d', '3d']) {
      await site.wait(time);
      expect(await lastRun()).toMatchObject({
        at: new Date(site.now()).toISOString(),
        waiting: 0,
        imported: 0,
        present: 0,
      });
    }
    await site.admin.ok('DELETE', url);
  });

  test('moves aside what it took, and has an incident for as long as it refuses something', async () => {
    const directory = directoryOf({
      'in/a/x.txt': 'x',
      'in/y.txt': 'y',
      'in/rows.csv': 'file,n\na/x.txt,1',
      'done/a/x.txt': 'older',
    });
    const at = (path: string) => join(directory, path);
    const { folder, url, lastRun } = await watch(at('in'), { moveTo: at('done'), fields: at('in/rows.csv') });
    await site.wait('10s');
    expect(await lastRun()).toMatchObject({ imported: 1, refused: 1, problems: ['y.txt: It has no row in rows.csv.'] });
    expect([readdirSync(at('in/a')), readdirSync(at('done/a'))]).toEqual([[], ['x (2).txt', 'x.txt']]);
    await site.wait('1m');
    expect(await incidentsOf(folder)).toMatchObject([{ kind: 'import', count: 1 }]);

    appendFileSync(at('in/rows.csv'), '\ny.txt,2');
    await site.admin.ok('POST', `${url}/run`);
    await site.wait('10s');
    expect((await itemsOf(folder)).map(({ fields }) => fields)).toEqual([{ n: '1' }, { n: '2' }]);
    expect(await incidentsOf(folder)).toEqual([]);
    await site.admin.ok('DELETE', url);
  });

  test('stays below the root', async () => {
    const outside = directoryOf({ 'secret.txt': 'no' }, `${root}-outside`);
    const directory = directoryOf({ 'in/.keep': '' });
    symlinkSync(outside, join(directory, 'out'));
    for (const path of ['..', outside, join(directory, 'out')]) await expect(watch(path)).rejects.toThrow('leads out');

    symlinkSync(outside, join(directory, 'in/folder'));
    const { folder, url, lastRun } = await watch(join(directory, 'in'));
    await site.wait('10s');
    expect((await lastRun()).problems).toEqual(['folder: It is a link, and links are not followed.']);
    rmSync(join(directory, 'in'), { recursive: true });
    symlinkSync(outside, join(directory, 'in'));
    await site.wait('1m');
    expect(await incidentsOf(folder)).toMatchObject([{ detail: expect.stringContaining('leads out') }]);
    expect(await itemsOf(folder)).toEqual([]);
    await site.admin.ok('DELETE', url);
    rmSync(outside, { recursive: true });
  });
});
