import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sendmailTransport } from '../../../../src/mail/out/transports/local.ts';

const dir = mkdtempSync(join(tmpdir(), 'buckslip-sendmail-'));
const [program, log] = [join(dir, 'sendmail'), join(dir, 'log')];
// It ends with the code that the recipient's name gives.
const SCRIPT = `#!/bin/sh
{ printf '[%s]' "$@"; cat; } >>'${log}'
case $5 in kill@*) kill -9 $$;; [0-9]*) echo "No luck" >&2; exit "\${5%@*}";; esac`;
writeFileSync(program, SCRIPT, { mode: 0o700 });
beforeEach(() => writeFileSync(log, ''));
afterAll(() => rmSync(dir, { recursive: true }));

const send = (names: string[], from = 'desk@flow.example', path = program): Promise<any> =>
  sendmailTransport(path).send({
    from,
    to: names.map((name) => `${name}@x.example`),
    raw: Buffer.from('A: é\r\n\r\n.\r\n'),
  });
const statuses = ({ recipients }) => recipients.map(({ status, untried }) => untried ?? status);

test('addresses reach the program as words of their own, and the message with its line ends', async () => {
  expect(statuses(await send(['$HOME`id`']))).toEqual(['sent']);
  expect(readFileSync(log, 'utf8')).toBe('[-i][-f][desk@flow.example][--][$HOME`id`@x.example]A: é\n\n.\n');
});

test('an address that could pass for an option, a command or a file never reaches it', async () => {
  expect(statuses(await send(['-oQ', '|tee', '/tmp/x']))).toEqual(['rejected', 'rejected', 'rejected']);
  expect(statuses(await send(['ann'], '-X@flow.example'))).toEqual(['rejected']);
  expect(readFileSync(log, 'utf8')).toBe('');
});

test('each recipient has the result of their exit code, and a fault spares the rest', async () => {
  const delivery = await send(['ann', '67', '75', '1', 'kill', '78', 'bob']);
  expect(statuses(delivery)).toEqual(['sent', 'rejected', 'deferred', 'deferred', 'unknown', 'fault', 'fault']);
  expect(delivery.recipients[1].reply).toBe('sendmail ended with 67: No luck');
  expect(await send(['78', 'bob'])).toEqual({ fault: 'sendmail ended with 78: No luck' });
  expect(readFileSync(log, 'utf8')).not.toContain('bob');
});

test('without the program it is offline, and names the setting', async () => {
  const fault = expect.stringContaining('BUCKSLIP_SENDMAIL');
  expect(await send(['ann'], undefined, join(dir, 'none'))).toEqual({ fault, offline: true });
  expect([await sendmailTransport(dir).probe(), await sendmailTransport(program).probe()]).toEqual([fault, undefined]);
});
