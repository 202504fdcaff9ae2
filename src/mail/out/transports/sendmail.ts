import { messageOf } from '../../../model/problem.ts';
import { findProgram, runProgram, type Ending } from '../../../runtime/program.ts';
import type { Composed } from '../compose/compose.ts';
import { merge, type Share } from './merge.ts';
import type { Carrier, Delivery, RecipientResult } from './transport.ts';

const LIMIT_MS = 120_000;
/** sysexits.h: DATAERR, NOUSER, NOHOST. */
const ABOUT_THE_MAIL = [65, 67, 68];
/** sysexits.h: USAGE, UNAVAILABLE, OSERR, OSFILE, CANTCREAT, IOERR, NOPERM, CONFIG. */
const ABOUT_THE_PROGRAM = [64, 69, 71, 72, 73, 74, 77, 78];
/** Not every sendmail honours `--`, and some take these for an option, a command or a file. */
const NO_ADDRESS = /^[-|/]/;

/** Hands mail to a program that works as sendmail does: once for each recipient, since it has only one exit code. */
export function sendmailTransport(program: string): Carrier {
  return {
    async send({ from, to, raw }: Composed) {
      // It takes the system's own line ends.
      const input = Buffer.from(raw.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
      const shares: Share[] = [];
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

async function handOver(program: string, from: string, address: string, input: Buffer): Promise<Delivery> {
  const result = (status: RecipientResult['status'], reply: string) => ({ recipients: [{ address, status, reply }] });
  const unsafe = [from, address].find((one) => NO_ADDRESS.test(one));
  if (unsafe) return result('rejected', `sendmail cannot be given an address that begins with "${unsafe[0]}"`);
  let ending: Ending;
  try {
    ending = await runProgram(program, ['-i', '-f', from || '<>', '--', address], { input, limitMs: LIMIT_MS });
  } catch (error) {
    return { fault: `${program} cannot be run (${messageOf(error)}). Set BUCKSLIP_SENDMAIL.`, offline: true };
  }
  const { code, timedOut, words } = ending;
  if (code === 0) return result('sent', 'Taken by sendmail');
  if (code === null) return result('unknown', `sendmail ${timedOut ? 'did not end in time' : 'was killed'}`);
  const reply = `sendmail ended with ${code}${words && `: ${words}`}`;
  if (ABOUT_THE_PROGRAM.includes(code)) return { fault: reply };
  return result(ABOUT_THE_MAIL.includes(code) ? 'rejected' : 'deferred', reply);
}
