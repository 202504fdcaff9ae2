import { parseMessage } from '../../../src/mail/mime/parse.ts';
import { leaf, mail, multipart, plain } from './build.ts';

const bytes = (hex: string) => Buffer.from(hex, 'hex');
const oid = (last: string) => bytes(`06092a864886f70d0107${last}`);

function definite(tag: number, ...content: Buffer[]): Buffer {
  const head = Buffer.from([tag, 0x84, 0, 0, 0, 0]);
  head.writeUInt32BE(Buffer.concat(content).length, 2);
  return Buffer.concat([head, ...content]);
}
const indefinite = (tag: number, ...content: Buffer[]) =>
  Buffer.concat([Buffer.from([tag, 0x80]), ...content, bytes('0000')]);

/** SignedData (RFC 5652 §5.1) with no signers. */
function signedData(wrap: typeof definite, octets: Buffer, type = '02'): Buffer {
  const encapsulated = wrap(0x30, oid('01'), wrap(0xa0, octets));
  return wrap(0x30, oid(type), wrap(0xa0, wrap(0x30, bytes('020101'), wrap(0x31), encapsulated, wrap(0x31))));
}
const whole = (content: string, type?: string) => signedData(definite, definite(0x04, Buffer.from(content)), type);
const streamed = (content: string) =>
  signedData(
    indefinite,
    indefinite(0x24, ...content.match(/.{1,1000}/gs)!.map((piece) => definite(0x04, Buffer.from(piece)))),
  );

const p7m = (cms: Buffer, name = 'smime.p7m') =>
  leaf(`application/pkcs7-mime; name=${name}`, cms.toString('base64').replace(/.{76}/g, '$&\r\n'), {
    'Content-Transfer-Encoding': 'base64',
  });
const parse = (content: string) => parseMessage(mail({}, content), null);

test.each([whole, streamed])('opaquely signed mail is opened, and the outer headers win (%p)', async (encode) => {
  const parts = [plain('Approved'), leaf('text/csv; name=a.csv', '1,2\r\n'.repeat(900))];
  const message = await parse(p7m(encode(multipart('mixed', parts, { From: 'boss@example.com', Subject: 'Other' }))));
  expect(message).toMatchObject({ from: 'ann@example.com', subject: 'Re: Leave in May', text: 'Approved' });
  expect(message.attachments.map(({ filename, content }) => [filename, content.length])).toEqual([['a.csv', 4500]]);
});

test('mail that was signed twice is opened twice', async () => {
  expect((await parse(p7m(whole(p7m(streamed(plain('Approved'))))))).text).toBe('Approved');
});

test("a message beyond the ASN.1 reader's default limits is opened", async () => {
  const text = `${'x'.repeat(98)}\n`.repeat(180_000);
  const [file] = (await parse(p7m(streamed(plain(text))))).attachments;
  expect(file.content.toString() === text).toBe(true);
});

test.each([
  ['encrypted mail', p7m(whole(plain('Approved'), '03'))],
  ['a signed file', p7m(whole('<invoice>Approved</invoice>'), 'invoice.xml.p7m')],
  ['a signed message beside other parts', multipart('mixed', [p7m(whole(plain('Approved')))])],
  ['a signature that is cut off', p7m(whole(plain('Approved')).subarray(0, 60))],
  ['a malformed string', p7m(bytes('30031e0141'))],
])('%s stays an attachment', async (_, content) => {
  const { text, attachments } = await parse(content);
  expect([text, attachments.length]).toEqual([null, 1]);
});
