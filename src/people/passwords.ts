import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { Type } from 'typebox';
import { faultAt, Refusal } from '../model/problem.ts';
import type { Clock } from '../runtime/clock.ts';
import type { Log } from '../runtime/log.ts';
import { findPassword } from '../store/credentials.ts';
import type { Db } from '../store/sql.ts';
import { findUsers } from '../store/users.ts';
import type { SignInProof } from './sessions.ts';
import { throttle } from './throttle.ts';

/** This cost takes 32 MiB. Each hash records its own cost, so it can be raised later. */
const COST = { N: 2 ** 15, r: 8, p: 3 };
const KEY_BYTES = 32;

/** The password is normalized to NFKC, so that it is the same on every keyboard. */
const derive = (password: string, salt: string, cost: typeof COST) =>
  new Promise<Buffer>((resolve, reject) => {
    const options = { ...cost, maxmem: 256 * cost.N * cost.r };
    scrypt(password.normalize('NFKC'), salt, KEY_BYTES, options, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });

const hashText = (key: Buffer, salt: string) => ['scrypt', COST.N, COST.r, COST.p, salt, key.toString('hex')].join('$');

async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString('hex');
  return hashText(await derive(password, salt, COST), salt);
}

/** With no hash it does the same work and fails, so that the time taken does not show whether there is a password. */
async function isPassword(password: string, hash = hashText(Buffer.alloc(KEY_BYTES), '')): Promise<boolean> {
  const [, N, r, p, salt = '', key = ''] = hash.split('$');
  const derived = await derive(password, salt, { N: Number(N), r: Number(r), p: Number(p) });
  return timingSafeEqual(derived, Buffer.from(key, 'hex'));
}

export const PasswordText = Type.String({ maxLength: 256, format: 'password' });

const MIN_LENGTH = 12;
const MIN_DISTINCT_CHARACTERS = 5;

const wrongPassword = () => new Refusal('unauthorized', 'The address or the password is wrong.');

export async function hashNewPassword(email: string, password: string): Promise<string> {
  const characters = Array.from(password);
  if (characters.length < MIN_LENGTH) {
    throw faultAt(
      '/password',
      'bad_request',
      `A password needs ${MIN_LENGTH} characters or more. A few words will do.`,
    );
  }
  if (new Set(characters).size < MIN_DISTINCT_CHARACTERS || password.toLowerCase() === email) {
    throw faultAt('/password', 'bad_request', 'That password is too easy to guess. A few unrelated words will do.');
  }
  return hashPassword(password);
}

export interface PasswordParts {
  db: Db;
  clock: Clock;
  log: Log;
}

interface PasswordAttempt {
  email: string;
  password: string;
  ip: string;
}

/** It does the same work, and gives the same answer, whether the account is unknown, deactivated or has no password. */
export async function provePassword(
  parts: PasswordParts,
  { email, password, ip }: PasswordAttempt,
): Promise<SignInProof | undefined> {
  const uncount = await throttle(parts, 'password', email, ip);
  const stored = await findPassword(parts.db, email);
  const user = (await findUsers(parts.db, [email])).get(email);
  if (!(await isPassword(password, stored?.hash)) || !stored || !user?.active) {
    // An unknown address is not logged: it may be a password in the wrong box.
    parts.log.warn({ email: user?.email, ip }, 'a password was refused');
    return undefined;
  }
  await uncount();
  const redeem: SignInProof['redeem'] = async ({ trx }) => {
    if ((await findPassword(trx, email))?.hash !== stored.hash) throw wrongPassword();
  };
  return { user, method: 'password', issuedBy: stored.issuedBy, redeem };
}

export async function passwordProof(parts: PasswordParts, attempt: PasswordAttempt): Promise<SignInProof> {
  const proof = await provePassword(parts, attempt);
  if (!proof) throw wrongPassword();
  return proof;
}
