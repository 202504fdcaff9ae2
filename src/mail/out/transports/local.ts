import { access, constants, mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { v7 as timeOrderedId } from 'uuid';
import { messageOf } from '../../../model/problem.ts';
import { findProgram, runProgram, type ProgramResult } from '../../../runtime/program.ts';
import type { Composed } from '../compose/compose.ts';
import { merge, type PartialResult, type RecipientResult, type SendResult, type TransportDriver } from './transport.ts';

// The transports that use no network: a Maildir, a sendmail program, and one that discards mail.

/** Each mail becomes one file in `dir/new`. The files hold live tokens, so they are private. */
export function maildirTransport(dir: string): TransportDriver {
  const root = resolve(dir);
  const running = new Set<Promise<SendResult>>();
  return {
    send(mail) {
      const delivery = deliver(root, mail).finally(() => running.delete(delivery));
      running.add(delivery);
      return delivery;
    },
    probe: () =>
      makeFolders(root)
        .then(() => access(join(root, 'new'), constants.W_OK))
        .then(
          () => undefined,
          (error: unknown) => cannotWrite(root, error),
        ),
    async close() {
      await Promise.all(running);
    },
  };
}

async function deliver(root: string, mail: Composed): Promise<SendResult> {
  const name = `${timeOrderedId()}.eml`;
  const draft = join(root, 'tmp', name);
  const trace = [`Return-Path: <${mail.from}>\r\n`, ...mail.to.map((address) => `Delivered-To: ${address}\r\n`)];
  try {
    await makeFolders(root);
    await writeFile(draft, [trace.join(''), mail.raw], { flag: 'wx', mode: 0o600, flush: true });
    await rename(draft, join(root, 'new', name));
    await syncFolder(join(root, 'new'));
    return { recipients: mail.to.map((address) => ({ address, status: 'sent', reply: `Saved as new/${name}` })) };
  } catch (error) {
    // The first error is the one worth reporting.
    await rm(draft, { force: true }).catch(() => undefined);
    return { fault: cannotWrite(root, error), offline: true };
  }
}

const cannotWrite = (root: string, error: unknown): string =>
  `Cannot write to the Maildir ${root}: ${messageOf(error)}`;

/** This is done for every mail, since people empty a trial mailbox by deleting it. */
async function makeFolders(root: string): Promise<void> {
  for (const name of ['tmp', 'new', 'cur']) {
    const folder = join(root, name);
    const topmost = await mkdir(folder, { recursive: true, mode: 0o700 });
    for (let made = folder; topmost && made.length >= topmost.length; made = dirname(made)) {
      await syncFolder(dirname(made));
    }
  }
}

async function syncFolder(path: string): Promise<void> {
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

const LIMIT_MS = 120_000;
/** sysexits.h: DATAERR, NOUSER, NOHOST. */
const ABOUT_THE_MAIL = [65, 67, 68];
/** sysexits.h: USAGE, UNAVAILABLE, OSERR, OSFILE, CANTCREAT, IOERR, NOPERM, CONFIG. */
const ABOUT_THE_PROGRAM = [64, 69, 71, 72, 73, 74, 77, 78];
/** Not every sendmail honours `--`, and some take these for an option, a command or a file. */
const NO_ADDRESS = /^[-|/]/;

/** Hands mail to a program that works as sendmail does: once for each recipient, since it has only one exit code. */
export function sendmailTransport(program: string): TransportDriver {
  return {
    async send({ from, to, raw }: Composed) {
      // sendmail expects the system's own line ends.
      const input = Buffer.from(raw.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
      const shares: PartialResult[] = [];
      for (const address of to) {
        const before = shares.at(-1)?.delivery;
        const delivery = before && 'fault' in before ? before : await handOver(program, from, address, input);
        shares.push({ to: [address], delivery });
      }
      return merge(to, shares);
    },
    probe: async () => ((await findProgram(program)) ? undefined : `${program} cannot be run. Set BUCKSLIP_SENDMAIL.`),
    async close() {},
  };
}

async function handOver(program: string, from: string, address: string, input: Buffer): Promise<SendResult> {
  const result = (status: RecipientResult['status'], reply: string) => ({ recipients: [{ address, status, reply }] });
  const unsafe = [from, address].find((one) => NO_ADDRESS.test(one));
  if (unsafe) return result('rejected', `sendmail cannot be given an address that begins with "${unsafe[0]}"`);
  let ending: ProgramResult;
  try {
    ending = await runProgram(program, ['-i', '-f', from || '<>', '--', address], { input, limitMs: LIMIT_MS });
  } catch (error) {
    return { fault: `${program} cannot be run (${messageOf(error)}). Set BUCKSLIP_SENDMAIL.`, offline: true };
  }
  const { code, timedOut, stderr } = ending;
  if (code === 0) return result('sent', 'Taken by sendmail');
  if (code === null) return result('unknown', `sendmail ${timedOut ? 'did not end in time' : 'was killed'}`);
  const reply = `sendmail ended with ${code}${stderr && `: ${stderr}`}`;
  if (ABOUT_THE_PROGRAM.includes(code)) return { fault: reply };
  return result(ABOUT_THE_MAIL.includes(code) ? 'rejected' : 'deferred', reply);
}

export const discardingTransport = (): TransportDriver => ({
  send: async ({ to }) => ({ recipients: to.map((address) => ({ address, status: 'sent', reply: 'Discarded' })) }),
  probe: async () => undefined,
  async close() {},
});
