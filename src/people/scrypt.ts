import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';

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
