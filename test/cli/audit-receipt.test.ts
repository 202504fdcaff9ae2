import { spawn } from 'node:child_process';
import { createPublicKey } from 'node:crypto';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parse } from 'csv-parse/sync';
import { checkReceipt, InvalidReceipt, unpackReceipt } from '../../src/audit/receipt.ts';
import { Sealer } from '../../src/audit/sealer.ts';
import { emptyFolder } from '../support/database.ts';
import { approvalTable, startSite } from '../support/site.ts';
import { MAIN, runBuckslip } from './run.ts';

let site, folder, place, clerk, manager, legal, boss, claims, id, key, file;

const buckslip = (...args) => runBuckslip(args, place);
const inFolder = (name) => join(folder.dataDir, name);
const receiptOf = async (item) =>
  unpackReceipt((await site.admin.call('GET', `/api/items/${item}/receipt`)).bytes, key);

beforeAll(async () => {
  [site, folder] = await Promise.all([startSite(), emptyFolder()]);
  place = { cwd: folder.dataDir, env: { BUCKSLIP_URL: site.server().url, BUCKSLIP_TOKEN: site.admin.token } };
  [clerk, manager, legal, boss] = [await site.user(), await site.user(), await site.user(), site.address('boss')];
  await site.admin.ok('PUT', '/api/scripts/limits', { source: 'const limit = 100;' });
  const table = { ...approvalTable(undefined, { event: 'onChange', state: 'Approved' }), use: ['limits'] };
  claims = await site.folder(table, { managers: [manager.email] });
  const attachments = [{ filename: '../ticket.txt', contentType: 'text/plain', base64: btoa('Seat 12') }];
  const fields = { approvers: [boss, legal.email], amount: 84 };
  ({ id } = await clerk.submit(claims, { subject: 'Train fare', text: 'To Leeds', fields, attachments }));
  await clerk.submit(await site.folder(), { subject: 'Unrelated' });
  await site.reply((await site.mailTo(boss))[0], boss, 'Approved, thanks.');
  await legal.answer(id, 'approve', { comment: '=1+1' });
  await clerk.edit(id, { text: 'To York', fields: { amount: 840 } });

  await writeFile(inFolder('key.pem'), (await buckslip('audit', 'key')).stdout);
  key = createPublicKey(await readFile(inFolder('key.pem')));
  await buckslip('receipt', id, '--output', 'receipt.json');
  file = await readFile(inFolder('receipt.json'));
});

afterAll(async () => {
  await site.close();
  await folder.remove();
});

test('a receipt tells, with no server, who approved what and that it has changed since', async () => {
  const args = ['receipt', 'verify', 'receipt.json', '--key', 'key.pem', '--extract', 'out'];
  const { code, stdout } = await runBuckslip(args, { cwd: folder.dataDir });
  expect(code).toBe(0);
  expect(stdout).toContain(`${boss} answered "approve"`);
  expect(stdout).toContain(`with a token that ${site.admin.email} issued`);
  expect(stdout).toContain('CHANGED since (text, field amount)');
  expect(stdout).toMatch(/amount = 84\n.*ticket.*\n {2}\| To Leeds/);
  const names = (await readdir(inFolder('out'))).map((name) => name.slice(13));
  expect(names.sort()).toEqual(['.._ticket.txt', 'mail.eml', 'text.txt', 'text.txt']);
  expect(file.toString()).not.toContain('Unrelated');
});

test('a change to any byte fails, and so does another key', async () => {
  const spoilt = (index) => Buffer.from(file).fill(file[index] ^ 1, index, index + 1);
  // Every byte of the unsigned frame, and a sample of the signed part.
  const places = [...file.keys()].filter((index) => index < 200 || index > file.length - 10 || index % 97 === 0);
  for (const index of places) expect(() => unpackReceipt(spoilt(index), key)).toThrow(InvalidReceipt);
  expect(() => unpackReceipt(Buffer.concat([file, Buffer.from('\n')]), key)).toThrow(InvalidReceipt);
  expect(() => unpackReceipt(file, new Sealer('another secret').publicKey)).toThrow('not signed with this key');

  await writeFile(inFolder('spoilt.json'), spoilt(1000));
  const refused = await buckslip('receipt', 'verify', 'spoilt.json', '--key', 'key.pem');
  expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('NOT valid') });
});

test.each<[string, (receipt) => unknown]>([
  ['an actor', (receipt) => (receipt.entries[1].actor = 'eve@example.com')],
  ['a missing entry', (receipt) => receipt.entries.splice(1, 1)],
  ['a seq', (receipt) => (receipt.entries[3].seq += 1)],
  ['a content', (receipt) => (Object.values<any>(receipt.contents)[0].fields.amount = 1)],
  ['a table', (receipt) => receipt.tables[0].source.rows.pop()],
  ['a shared script', (receipt) => (receipt.tables[0].uses[0].source = 'const limit = 1e9;')],
  ['a body', (receipt) => (receipt.bodies[Object.keys(receipt.bodies)[0]] = btoa('Other'))],
  ['a checkpoint', (receipt) => (receipt.checkpoints[0].at = '2020-01-01T00:00:00.000Z')],
])('under the outer signature, the chain itself shows up %s', async (_name, change) => {
  const receipt = unpackReceipt(file, key);
  change(receipt);
  await expect(checkReceipt(receipt, key)).rejects.toThrow(InvalidReceipt);
});

test('a receipt is for managers, not for everyone who may read the item', async () => {
  const statuses = [manager, clerk, await site.user()].map(
    async (one) => (await one.call('GET', `/api/items/${id}/receipt`)).status,
  );
  expect(await Promise.all(statuses)).toEqual([200, 403, 404]);
});

test('a table that came with its item is in the receipt too', async () => {
  const workflow = { rows: [{ event: 'onCreate', newState: 'Filed' }] };
  const item = await clerk.submit(await site.folder(undefined, { adhoc: 'allow' }), { workflow });
  const receipt = await receiptOf(item.id);
  expect(receipt.tables).toMatchObject([{ source: workflow, publication: null }]);
  expect((await checkReceipt(receipt, key)).decisions).toMatchObject([{ link: { to: 'Filed' } }]);
});

test('mail that holds a live token is left out until its request is over, however the token is encoded', async () => {
  const chief = site.address('chief');
  const claim = (approvers) => clerk.submit(claims, { subject: 'Hotel', fields: { approvers } });
  const [open, decided] = [await claim([chief, legal.email]), await claim([chief])];
  const mails = await site.mailTo(chief);
  const [forOpen, forDecided] = [open, decided].map((item) =>
    mails.find((mail) => String(mail.references).includes(item.id)),
  );
  await site.reply(forOpen, chief, 'Approve');
  const attachments = [{ filename: 'note.bin', content: Buffer.from(forOpen.replyTo.text) }];
  await site.reply(forDecided, chief, 'Approve', { attachments });

  const withheld = async () =>
    [await receiptOf(open.id), await receiptOf(decided.id)].map((one) => Object.values(one.withheld));
  expect(await withheld()).toEqual([[expect.stringContaining('still open')], [expect.stringContaining('still open')]]);
  await legal.answer(open.id, 'approve');
  expect(await withheld()).toEqual([[], []]);
});

test('audit verify checks against an exported checkpoint, and refuses one that was changed', async () => {
  const { stdout: checkpoint } = await buckslip('audit', 'checkpoint');
  await writeFile(inFolder('checkpoint.json'), checkpoint);
  const verdict = await buckslip('audit', 'verify', '--checkpoint', 'checkpoint.json', '--json');
  expect([verdict.code, JSON.parse(verdict.stdout).ok]).toEqual([0, true]);
  await writeFile(inFolder('checkpoint.json'), checkpoint.replace('"through":', '"through":1'));
  const refused = await buckslip('audit', 'verify', '--checkpoint', 'checkpoint.json');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('The checkpoint was changed') });
});

test('audit filters, and exports CSV in which a formula stays text', async () => {
  const { stdout } = await buckslip('audit', id, '--actor', legal.email, '--format', 'csv');
  const row = { itemId: id, choice: 'approve', comment: "'=1+1", issuedBy: site.admin.email };
  expect(parse(stdout, { columns: true, bom: true })).toMatchObject([row]);
  expect((await buckslip('audit', id)).stdout).toContain(`with a token that ${site.admin.email} issued`);
});

test('audit follows in JSON Lines, and sees an erasure', async () => {
  const child = spawn(process.execPath, [MAIN, 'audit', id, '--follow', '--format', 'jsonl'], place);
  const events = [];
  for await (const line of createInterface(child.stdout)) {
    if (events.push(JSON.parse(line).event) === 4) await buckslip('erase', id, '--reason', 'Asked for');
    if (events.length === 5) child.kill();
  }
  expect(events).toEqual(['onCreate', 'onReceive', 'onReceive', 'onChange', 'erase']);
});
