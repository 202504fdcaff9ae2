import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { Type } from 'typebox';
import { currentSession } from '../api/authentication.ts';
import type { Call, PublicCall } from '../api/route.ts';
import { isAdmin } from '../engine/rights.ts';
import { faultAt, Refusal } from '../model/problem.ts';
import { findPassword } from '../store/credentials.ts';
import { findUsers } from '../store/users.ts';
import type { Proof } from './sessions.ts';
import { throttle } from './throttle.ts';

/** 32 MiB. Each hash records its own cost, so this can be raised. */
const COST = { N: 2 ** 15, r: 8, p: 3 };
const KEY_BYTES = 32;

/** In NFKC, so that it is the same password on every keyboard. */
const derive = (password: string, salt: string, cost: typeof COST) =>
  new Promise<Buffer>((resolve, reject) => {
    const options = { ...cost, maxmem: 256 * cost.N * cost.r };
    scrypt(password.normalize('NFKC'), salt, KEY_BYTES, options, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });

const hashText = (key: Buffer, salt: string) => ['scrypt', COST.N, COST.r, COST.p, salt, key.toString('hex')].join('$');

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString('hex');
  return hashText(await derive(password, salt, COST), salt);
}

/** With no hash it does the same work, against a key that no password gives. */
export async function isPassword(password: string, hash = hashText(Buffer.alloc(KEY_BYTES), '')): Promise<boolean> {
  const [, N, r, p, salt = '', key = ''] = hash.split('$');
  const derived = await derive(password, salt, { N: Number(N), r: Number(r), p: Number(p) });
  return timingSafeEqual(derived, Buffer.from(key, 'hex'));
}

export const PasswordText = Type.String({ maxLength: 256, format: 'password' });

const LEAST_LENGTH = 12;
const LEAST_VARIETY = 5;
/** For this long, a sign-in by mail or through the provider stands in for a forgotten password. */
const FRESH_MS = 15 * 60_000;

const wrongPassword = () => new Refusal('unauthorized', 'The address or the password is wrong.');

export async function hashNewPassword(email: string, password: string): Promise<string> {
  const characters = Array.from(password);
  if (characters.length < LEAST_LENGTH) {
    throw faultAt(
      '/password',
      'bad_request',
      `A password needs ${LEAST_LENGTH} characters or more. A few words will do.`,
    );
  }
  if (new Set(characters).size < LEAST_VARIETY || password.toLowerCase() === email) {
    throw faultAt('/password', 'bad_request', 'That password is too easy to guess. A few unrelated words will do.');
  }
  return hashPassword(password);
}

/** It does the same work, and gives the same answer, whether the account is unknown, deactivated or has no password. */
async function provePassword({ parts, ip }: PublicCall, email: string, password: string): Promise<Proof | undefined> {
  const forgive = await throttle(parts, 'password', email, ip());
  const [stored, user] = [await findPassword(parts.db, email), (await findUsers(parts.db, [email])).get(email)];
  if (!(await isPassword(password, stored?.hash)) || !stored || !user?.active) {
    // An unknown address is not logged: it may be a password in the wrong box.
    parts.log.warn({ email: user?.email, ip: ip() }, 'a password was refused');
    return undefined;
  }
  await forgive();
  const redeem: Proof['redeem'] = async ({ trx }) => {
    if ((await findPassword(trx, email))?.hash !== stored.hash) throw wrongPassword();
  };
  return { user, method: 'password', issuedBy: stored.issuedBy, redeem };
}

export async function passwordProof(call: PublicCall, email: string, password: string): Promise<Proof> {
  const proof = await provePassword(call, email, password);
  if (!proof) throw wrongPassword();
  return proof;
}

/** A browser that was left open, or a token that leaked, must not be enough to take an account over. */
export async function requireRightToSetPassword(call: Call, email: string, current: string | undefined): Promise<void> {
  const { parts, actor, headers } = call;
  if (current !== undefined) {
    if (await provePassword(call, email, current)) return;
    throw faultAt('/current', 'forbidden', 'The current password is wrong.');
  }
  const bySession = actor.credential.kind === 'session';
  if (isAdmin(actor) && (actor.email !== email || !bySession)) return;
  if (bySession) {
    const { method, createdAt } = (await currentSession(parts, headers)).session;
    if (method !== 'password' && parts.clock() - createdAt.getTime() < FRESH_MS) return;
  }
  throw faultAt('/current', 'forbidden', 'Give the current password, or first sign in afresh by mail.');
}
