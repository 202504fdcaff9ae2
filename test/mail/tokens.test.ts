import { createCipheriv } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { v7 as uuid } from 'uuid';
import { ReplyTokens } from '../../src/mail/tokens.ts';
import { slicesOf } from '../../src/runtime/bytes.ts';

const tokens = new ReplyTokens('one secret');
const id = uuid({ msecs: Date.parse('2030-03-04'), random: new Uint8Array(16).fill(7) });
const address = tokens.replyAddress(id, 'claims', 'example.com');
const messageId = tokens.messageId(id, 'example.com');
const token = /\+(\w+)@/.exec(address)![1];
const hidden = (text: string) => text.replaceAll(token, 'x'.repeat(26));
const base64Part = (bytes: Buffer | string) =>
  `Content-Transfer-Encoding: base64\r\n\r\n${Buffer.from(bytes).toString('base64').replace(/.{76}/g, '$&\r\n')}\r\n--end`;

test('an address and a Message-ID bear different tokens for one mail, in any letter case', () => {
  expect(messageId).not.toContain(token);
  for (const text of [address, messageId]) expect(tokens.idsIn(`${text} ${text.toUpperCase()}`)).toEqual([id, id]);
});

test('a token is nothing under another secret, in the other place, or with a character changed', () => {
  expect(new ReplyTokens('another').idsIn(address)).toEqual([]);
  expect(tokens.idsIn(`<ask.${token}@example.com>`)).toEqual([]);
  expect(tokens.idsIn(`claims+${token.slice(0, -1)}${token.endsWith('0') ? 1 : 0}@example.com`)).toEqual([]);
});

test.each(['+', '%2B', '%252B', '&#43;', '&#x2B;', '=2B'])('a token after %s is masked', (plus) => {
  const text = `mailto:claims${plus}${token}%40example.com`;
  expect(tokens.mask(text)).toBe(hidden(text));
});

test.each(['=\r\n', '\n> > '])('a token is masked wherever %j wraps it', (wrap) => {
  for (const text of [address.replace('+', '%2B'), messageId]) {
    for (let cut = 1; cut < text.length; cut++) {
      expect(tokens.mask(text.slice(0, cut) + wrap + text.slice(cut)).replace(wrap, '')).toMatch(/[B.]x{26}@/);
    }
  }
});

test.each<[string, (text: string) => Buffer]>([
  ['base64', (text) => Buffer.from(base64Part(text))],
  ['base64 within base64', (text) => Buffer.from(base64Part(base64Part(text)))],
  ['UTF-16 of an odd length', (text) => Buffer.concat([Buffer.from(text, 'utf16le'), Buffer.of(255)])],
])('a token in %s is found and masked, and nothing else changes', (_name, encode) => {
  for (const padding of ['', '.', '..']) {
    const text = `Zoë wrote to the folder about her claim for the hotel${padding} ${address}`;
    expect(tokens.idsInBytes(encode(text))).toEqual([id]);
    expect(tokens.maskBytes(encode(text)).equals(encode(hidden(text)))).toBe(true);
  }
});

test('a large file comes through byte for byte, though much of its base64 looks like tokens', () => {
  const noise = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(1_000_000));
  const lookalikes = noise.toString('hex').replace(/.{26}/g, (run) => `+0${run.slice(1)}Z`);
  const raw = Buffer.from(base64Part(Buffer.from(lookalikes, 'base64')));
  expect(tokens.maskBytes(raw).equals(raw)).toBe(true);
});

test('large files are masked as small ones are, while this thread goes on with other work', async () => {
  const files = [`${'Long. '.repeat(200_000)}${address}`, address].map((text) => [text, hidden(text)]);
  let hasTurned = false;
  setImmediate(() => (hasTurned = true));
  const masked = await Promise.all(files.map(([text]) => tokens.maskFile(Buffer.from(base64Part(text)))));
  expect(hasTurned).toBe(true);
  expect(masked.map((file, index) => file.toString() === base64Part(files[index][1]))).toEqual([true, true]);
}, 30_000);

test('a token is masked wherever the cuts of a stream fall, under any levels of base64', async () => {
  const wrapped = (bytes: Buffer, width: number) =>
    Buffer.from(`Head: x\r\n\r\n${bytes.toString('base64').replace(RegExp(`.{${width}}`, 'g'), '$&\r\n')}\r\n--end`);
  const cases = fc.record({
    gap: fc.integer({ min: 0, max: 60 }),
    encoding: fc.constantFrom<BufferEncoding>('latin1', 'utf16le'),
    widths: fc.array(fc.integer({ min: 37, max: 90 }), { maxLength: 4 }),
    cut: fc.integer({ min: 500, max: 40_000 }),
  });
  const property = fc.asyncProperty(cases, async ({ gap, encoding, widths, cut }) => {
    const text = `${' '.repeat(gap)}${address} `.repeat(600);
    const [given, wanted] = [text, hidden(text)].map((one) => widths.reduce(wrapped, Buffer.from(one, encoding)));
    expect((await buffer(tokens.maskStream(slicesOf(given, cut)))).equals(wanted)).toBe(true);
  });
  await fc.assert(property, { seed: 5, numRuns: 25 });
});
