import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ConfinedProcess } from '../../src/runtime/confined-process.ts';
import { packagePath } from '../../src/runtime/package.ts';

const PROGRAM = join(import.meta.dirname, 'fixtures/confined.js');
const DENIED = { fault: 'ERR_ACCESS_DENIED' };
const confined = new ConfinedProcess(PROGRAM, { seconds: 30, megabytes: 300 });
let folder: string;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'buckslip-confined-'));
  await writeFile(join(folder, 'secret'), 'kept');
});

afterAll(async () => {
  confined.close();
  await rm(folder, { recursive: true });
});

test('it takes a file in pieces, loads libraries, and has none of the environment', async () => {
  expect(await confined.call(['echo'], [Buffer.from('one '), Buffer.from('two')])).toEqual({ value: 'one two' });
  expect(await confined.call(['library', 'fflate'])).toEqual({ value: true });
  expect(await confined.call(['environment'])).toEqual({ value: expect.not.arrayContaining(['PATH']) });
});

test('it reaches no file, not even beside the source, where a clone has its data', async () => {
  const secret = join(folder, 'secret');
  expect(await confined.call(['read', secret])).toEqual(DENIED);
  expect(await confined.call(['read', packagePath('README.md')])).toEqual(DENIED);
  expect(await confined.call(['write', secret])).toEqual(DENIED);
  expect(await confined.call(['database', join(folder, 'new.db')])).toHaveProperty('fault');
  expect([await readdir(folder), await readFile(secret, 'utf8')]).toEqual([['secret'], 'kept']);
});

test('it reaches no server, and starts no program or thread', async () => {
  await using server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  expect(await confined.call(['connect', (server.address() as any).port])).toEqual(DENIED);
  expect(await confined.call(['program'])).toEqual(DENIED);
  expect(await confined.call(['thread'])).toEqual(DENIED);
});

test('it outlives an error, and is replaced after it breaks or takes too much memory', async () => {
  const orders = ['count', 'thread', 'count', 'exit', 'grow', 'count'];
  expect(await Promise.all(orders.map((order) => confined.call([order])))).toEqual([
    { value: 1 },
    DENIED,
    { value: 2 },
    { fault: expect.stringContaining('broke its reader') },
    { fault: expect.stringContaining('300 MB') },
    { value: 1 },
  ]);
});

test('an endless loop is ended, and a stop or a failure to start is not blamed on the file', async () => {
  const impatient = new ConfinedProcess(PROGRAM, { seconds: 0, megabytes: 300 });
  expect(await impatient.call(['spin'])).toEqual({ fault: expect.stringContaining('0 seconds') });

  async function* stopMidway() {
    yield Buffer.from('half');
    confined.close();
  }
  await expect(confined.call(['spin'], stopMidway())).rejects.toThrow('is stopping');
  const missing = new ConfinedProcess(join(folder, 'nothing.js'), { seconds: 30, megabytes: 300 });
  await expect(missing.call([])).rejects.toThrow('did not start');
});
