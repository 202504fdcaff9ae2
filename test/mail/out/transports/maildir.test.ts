import { mkdtemp, open, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { maildirTransport } from '../../../../src/mail/out/transports/local.ts';

let home: string;
let dir: string;
const mail = (text = 'Hello') => ({
  from: 'desk@flow.example',
  to: ['ann@example.com', 'bob@example.com'],
  raw: Buffer.from(`Subject: Hi\r\n\r\n${text}`),
});
const delivered = async () => (await readdir(join(dir, 'new'))).sort();

async function spyOnSync() {
  const handle = await open(home);
  await handle.close();
  return jest.spyOn(Object.getPrototypeOf(handle), 'sync');
}

beforeEach(async () => {
  home = await mkdtemp(join(tmpdir(), 'maildir-'));
  dir = join(home, 'data', 'mail');
});
afterEach(async () => {
  jest.restoreAllMocks();
  await rm(home, { recursive: true });
});

test('a mail becomes one private file that names its envelope', async () => {
  const delivery = await maildirTransport(dir).send(mail());
  const [name] = await delivered();
  expect(name).toMatch(/\.eml$/);
  expect(delivery).toEqual({
    recipients: mail().to.map((address) => ({ address, status: 'sent', reply: `Saved as new/${name}` })),
  });
  expect(await readFile(join(dir, 'new', name), 'utf8')).toBe(
    'Return-Path: <desk@flow.example>\r\nDelivered-To: ann@example.com\r\nDelivered-To: bob@example.com\r\nSubject: Hi\r\n\r\nHello',
  );
  const mode = async (...path) => (await stat(join(dir, ...path))).mode & 0o777;
  expect([await mode(), await mode('cur'), await mode('new', name)]).toEqual([0o700, 0o700, 0o600]);
  expect(await readdir(join(dir, 'tmp'))).toEqual([]);
});

test('names sort in the order of sending, and closing waits for all', async () => {
  const transport = maildirTransport(dir);
  const numbers = Array.from({ length: 20 }, (_, n) => String(n));
  for (const n of numbers) void transport.send(mail(n));
  await transport.close();
  const texts = await Promise.all((await delivered()).map((name) => readFile(join(dir, 'new', name), 'utf8')));
  expect(texts.map((text) => text.split('\r\n').at(-1))).toEqual(numbers);
});

test('the file and its folder are synced, and a mail that cannot be synced is not delivered', async () => {
  const transport = maildirTransport(dir);
  await transport.send(mail());
  const sync = await spyOnSync();
  await transport.send(mail());
  expect(sync).toHaveBeenCalledTimes(2);

  sync.mockRejectedValueOnce(new Error('ENOSPC: no space left on device'));
  expect(await transport.send(mail())).toEqual({ fault: expect.stringContaining('no space left'), offline: true });
  expect([(await delivered()).length, await readdir(join(dir, 'tmp'))]).toEqual([2, []]);
});

test('a Maildir that was deleted is made again, and one that cannot be is a fault', async () => {
  const transport = maildirTransport(dir);
  await transport.send(mail());
  await rm(dir, { recursive: true });
  expect(await transport.send(mail())).toHaveProperty('recipients');
  await rm(dir, { recursive: true });
  await writeFile(dir, '');
  expect(await transport.send(mail())).toEqual({ fault: expect.stringContaining(dir), offline: true });
});
