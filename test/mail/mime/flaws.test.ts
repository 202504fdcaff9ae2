import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { encode as quote, wrap } from 'nodemailer/lib/qp';
import { readChoice } from '../../../src/replies/choice.ts';
import { ownWords } from '../../../src/replies/own-words.ts';
import { FLAWS } from '../../../src/mail/mime/parse.ts';
import { decoderFor } from '../../../src/mail/mime/parts.ts';
import { Parser } from '../../../src/mail/in/parser.ts';
import { readMail } from '../../../src/mail/in/read.ts';
import { ReplyTokens } from '../../../src/mail/tokens.ts';
import { slicesOf } from '../../../src/runtime/bytes.ts';
import { leaf, mail, multipart, plain } from './build.ts';

const settings = { secret: 'secret', policy: { mode: 'token' } } as const;
const reader = { tokens: new ReplyTokens(settings.secret), policy: settings.policy };
const encoded = (encoding: string, body: string, type = 'application/pdf') =>
  leaf(type, body, { 'Content-Transfer-Encoding': encoding });
const beside = (word: string, ...parts: string[]) => mail({}, multipart('mixed', [plain(word), ...parts]));
const ENVELOPED = Buffer.from('308006092a864886f70d010703a080', 'hex').toString('base64');

const BROKEN: [keyof typeof FLAWS, (word: string) => Buffer][] = [
  ['noHeaders', (word) => Buffer.from(`\r\n${word}`)],
  ['brokenHeaders', (word) => Buffer.from(`From: ann@example.com\r\nOnly if it is free, this is\r\n\r\n${word}`)],
  ['longHeaders', (word) => mail({ 'X-Filler': Array(4000).fill('x'.repeat(70)) }, plain(word))],
  ['tooIntricate', (word) => beside(word, ...Array(1001).fill(plain('')))],
  ['noParts', (word) => beside(word, leaf('multipart/mixed; boundary=lost', 'unless'))],
  ['cutOff', (word) => beside(word, plain('')).subarray(0, -8)],
  ['fragment', (word) => beside(word, leaf('message/partial; id=a; number=1', 'More'))],
  ['unknownEncoding', (word) => beside(word, encoded('x-uuencode', 'begin 644 a'))],
  ['corrupt', (word) => beside(word, encoded('base64', 'JVBE!?Ri0x'))],
  ['corrupt', (word) => beside(word, encoded('base64', 'JVBER'))],
  ['encrypted', (word) => beside(word, encoded('base64', ENVELOPED, 'application/pkcs7-mime'))],
  ['encrypted', (word) => beside(word, multipart('encrypted', [leaf('application/pgp-encrypted', 'Version: 1')]))],
  ['encrypted', (word) => mail({}, plain(`${word}\r\n\r\n-----BEGIN PGP MESSAGE-----\r\n\r\nhQEMA`))],
  ['longText', (word) => beside(word, plain(`${'x'.repeat(998)}\r\n`.repeat(5300)))],
];

test.each(BROKEN)('mail with the flaw %s is flagged, and makes no choice', async (flaw, build) => {
  for (const word of ['approve', 'reject']) {
    const { flaws, typed } = await readMail(build(word), { via: 'api' }, reader);
    expect(flaws).toEqual([FLAWS[flaw]]);
    expect(readChoice(ownWords(typed, { name: null, address: null }), ['approve', 'reject'])).toEqual({
      choice: null,
      why: FLAWS[flaw],
      likely: null,
    });
  }
});

test('what is only untidy is not flagged', async () => {
  const untidy = [encoded('base64', 'YQ==\r\nYWI= \r\nYWI'), encoded('8-bit', 'a'), encoded('7bit;', 'a')];
  const raw = beside('approve', multipart('mixed', untidy).trimEnd(), leaf('message/rfc822', 'Not a header'));
  const saved = Buffer.from(`From ann Mon Mar  4 10:00:00 2030\n${raw.toString().replaceAll('\r', '').trimEnd()}`);
  for (const one of [raw, saved]) {
    const { flaws, attachments } = await readMail(one, { via: 'api' }, reader);
    expect([flaws, attachments[0].content.toString()]).toEqual([[], 'aabab']);
  }
});

test('a transfer encoding is undone wherever the cuts fall', async () => {
  const bytes = fc
    .uint8Array({ maxLength: 3000, size: 'max' })
    .map((some) => Buffer.from(some.filter((b) => b !== 13)));
  const property = fc.asyncProperty(bytes, fc.integer({ min: 1, max: 200 }), async (given, cut) => {
    const forms = [
      ['base64', given.toString('base64').replace(/.{75}/g, '$&\r\n')],
      ['quoted-printable', wrap(quote(given), 76)],
      ['quoted-printable', given.toString('hex').replace(/../g, '=$&')],
    ];
    for (const [encoding, text] of forms) {
      const pieces = await Readable.from(slicesOf(Buffer.from(text), cut))
        .pipe(decoderFor(encoding))
        .toArray();
      expect(Buffer.concat(pieces).equals(given)).toBe(true);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 50 });
});

test('mail that the parser cannot finish is read as its main headers, and verifies nobody', async () => {
  // The larger the message, the less time it gets.
  const patience = { baseMs: 60_000, msPerMb: -60_000 };
  const parser = new Parser(settings, { quick: patience, slow: patience, viewing: patience });
  const hard = async () => mail({}, plain(`approve${'\n'.repeat(4 * 2 ** 20)}`));
  const circumstances = { arrival: { via: 'api' }, joinsItem: true } as const;
  try {
    await expect(parser.read([mail(), await hard()], [circumstances, circumstances])).rejects.toMatchObject({
      step: 1,
    });
    expect(await parser.readSlowly(hard, circumstances)).toMatchObject({
      subject: 'Re: Leave in May',
      text: '',
      flaws: [FLAWS.unreadable],
      typed: { flaw: FLAWS.unreadable },
      evidence: { verified: false },
    });
  } finally {
    await parser.close();
  }
}, 60_000);
