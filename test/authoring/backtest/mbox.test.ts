import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageIn, readSpan, spansIn } from '../../../src/archive/mbox.ts';
import { threadsIn } from '../../../src/authoring/backtest/mbox.ts';

const cwd = mkdtempSync(join(tmpdir(), 'buckslip-backtest-'));
afterAll(() => rmSync(cwd, { recursive: true }));

const FROM_LINE = 'From someone Mon Mar  2 09:00:00 2020\n';
const mail = (id: string, from: string, day: number, body: string, cites = '') =>
  `${FROM_LINE}From: ${from}@example.org\nTo: in@example.com\nSubject: ${id}\nMessage-ID: <${id}@example.org>\n` +
  `Date: ${day} Mar 2020 09:00:00 +0000\n${cites && `In-Reply-To: <${cites}@example.org>\n`}\n${body}\n\n`;

async function withMbox<T>(text: string, read: (file: any) => Promise<T>): Promise<T> {
  writeFileSync(join(cwd, 'some.mbox'), text);
  const file = await open(join(cwd, 'some.mbox'));
  return read(file).finally(() => file.close());
}

async function messagesOf(file: any) {
  const messages = [];
  for await (const span of spansIn(file)) messages.push(messageIn(await readSpan(file, span)).toString());
  return messages;
}

test.each(['\n', '\r\n'])('messages are split and unquoted, with %j', async (end) => {
  const ended = (text: string) => text.replaceAll('\n', end);
  const text = ended(`${FROM_LINE}A: 1\n\n>From é\n>>From b\n> From c\n\n${FROM_LINE}B: 2\n\nlast`);
  expect(await withMbox(text, messagesOf)).toEqual(['A: 1\n\nFrom é\n>From b\n> From c\n', 'B: 2\n\nlast'].map(ended));
});

test.each([-7, -6, -5, -1, 0, 1])('a separator %i bytes from the end of a chunk is found once', async (shift) => {
  const text = `${FROM_LINE.padEnd(2 ** 20 + shift, 'x')}\n${FROM_LINE}second`;
  expect((await withMbox(text, messagesOf)).slice(1)).toEqual(['second']);
});

test('another kind of file is refused', () => expect(withMbox('Subject: Hi', messagesOf)).rejects.toThrow('no mbox'));

test('threads go by Date, take in no stranger, and drop copies', async () => {
  const first = mail('a', 'sam', 2, '');
  const text = mail('b', 'sam', 3, '', 'a') + first + mail('c', 'eve', 4, '', 'a') + first;
  const threads = await withMbox(text, threadsIn);
  expect(threads.map((thread) => thread.map(({ number }) => number))).toEqual([[2, 1], [3]]);
});

describe('the command, with two files and no server', () => {
  const rows = [
    { name: 'Take', event: 'onCreate', newState: 'Open' },
    { name: 'Close', event: 'onReceive', state: 'Open', condition: 'reply.text === "Solved"', newState: 'Closed' },
  ];
  const expire = { name: 'Expire', event: 'onTimer', state: 'Open', after: '5d', newState: 'Expired' };
  const solved = (id: string, day: number) => mail(`re-${id}`, 'sam', day, 'Solved\n\n> Help', id);

  function run(draft: object, ...more: string[]) {
    const mbox =
      mail('Printer', 'sam', 2, 'Help') + mail('Phone', 'sam', 2, 'Help') + solved('Printer', 3) + solved('Phone', 20);
    const files = {
      'in.mbox': mbox,
      'old.json': { rows },
      'new.json': draft,
      'people.json': { 'sam@example.org': { roles: ['staff'] } },
    };
    for (const [name, content] of Object.entries(files)) {
      writeFileSync(join(cwd, name), typeof content === 'string' ? content : JSON.stringify(content));
    }
    const command = 'backtest new.json --mbox in.mbox --against old.json --people people.json'.split(' ');
    return spawnSync(process.execPath, [resolve('src/cli/main.ts'), ...command, ...more], {
      cwd,
      encoding: 'utf8',
    });
  }

  test('prints what the manual shows', async () => {
    const { stdout, stderr, status } = run({ rows: [...rows, expire] }, '--senders', 'verified', '--check');
    expect([stderr, status]).toEqual(['', 1]);
    expect(stdout).toContain('state: Closed → Expired');
    const manual = await open('docs/reference/authoring.md');
    expect(await manual.readFile('utf8').finally(() => manual.close())).toContain(stdout);
  });

  test.each([
    ['verified', 0],
    ['unverified', 2],
  ])('with senders %s, a row for staff changes %i items', (senders, different) => {
    const { stdout } = run({ rows: [{ ...rows[0], by: ['role:staff'] }, rows[1]] }, '--senders', senders, '--json');
    expect(JSON.parse(stdout.trim().split('\n').at(-1)!)).toMatchObject({ items: 2, different });
  });

  test('the choice about senders must be made', () => {
    expect(run({ rows })).toMatchObject({ status: 1, stderr: expect.stringContaining('--senders') });
  });
});
