import * as fc from 'fast-check';
import { compose } from '../../../../src/mail/out/compose/compose.ts';
import { file, notice, outgoing, received, REPLY_TO, request } from './letters.ts';

const headerNames = (mail) => mail.headerLines.map(({ key }) => key);

test.each([
  ['a request', request({ attachments: [file('a.pdf')] })],
  ['a notice', notice({ html: '<p>Paid</p>', attachments: [file('a.pdf')] })],
])('%s is the same bytes each time, in short ASCII lines', async (_, letter) => {
  const [first, second] = [await compose(outgoing(letter)), await compose(outgoing(letter))];
  expect(first.raw.equals(second.raw)).toBe(true);
  for (const line of first.raw.toString().split('\r\n')) expect(line).toMatch(/^[\t -~]{0,78}$/);
});

test('the envelope has everyone once, and the headers hide the blind copies', async () => {
  const mail = await received(notice({ cc: ['Bob@example.com', 'ann@example.com'], bcc: ['eve@example.com'] }));
  expect(mail.composed.from).toBe('expenses@flow.example');
  expect(mail.composed.to).toEqual(['ann@example.com', 'bob@example.com', 'eve@example.com']);
  expect(mail.composed.raw.toString()).not.toContain('eve@');
});

test('mail with blind copies alone is addressed to an empty group', async () => {
  const { composed } = await received(notice({ to: [], bcc: ['eve@example.com'] }));
  expect(composed.to).toEqual(['eve@example.com']);
  expect(composed.raw.toString()).toMatch(/^To: "?undisclosed-recipients"?:;/m);
});

test('a request carries its id, date and reply address', async () => {
  const mail = await received(request());
  expect([mail.messageId, mail.date, mail.replyTo.text]).toEqual([
    '<m1@flow.example>',
    new Date('2026-03-02T09:30:00Z'),
    REPLY_TO,
  ]);
});

test.each([
  [notice(), 'auto-generated'],
  [notice({ respondsTo: 'ann@example.com' }), 'auto-replied'],
  [request({}, { respondsTo: 'boss@example.com' }), 'auto-replied'],
  [notice({ personal: true, respondsTo: 'ann@example.com' }), undefined],
])('marks automatic mail (%#)', async (letter, mark) => {
  const { headers } = await received(letter);
  expect(headers.get('auto-submitted')).toBe(mark);
  expect(headers.get('x-auto-response-suppress')).toBe(mark && 'DR, RN, NRN, OOF, AutoReply');
});

test('an HTML notice gets a plain form, and a plain one stays plain', async () => {
  expect((await received(notice({ text: undefined, html: '<p>Fish &amp; chips</p>' }))).text).toMatch(/^Fish & chips/);
  expect((await received(notice())).html).toBe('');
});

describe('the subject', () => {
  test.each([
    '=?utf-8?Q?Approved?=',
    'Café =?utf-8?B?b2s=?= =?utf-8?B?b2s=?=',
    '  two  spaces\tand a tab ',
    'x'.repeat(2000),
    '請求書 🧾'.repeat(30),
  ])('survives: %#', async (subject) => {
    expect((await received(notice({ subject }))).subject).toBe(subject);
  });

  test('survives whatever it is made of', async () => {
    const unit = fc.constantFrom('=?', '?=', 'utf-8?Q?', '=41', '_', ' ', '\t', 'é', '🧾', 'word', '"', '\u202e');
    const survives = async (subject) => expect((await received(notice({ subject }))).subject).toBe(subject);
    await fc.assert(fc.asyncProperty(fc.string({ unit, minLength: 1, maxLength: 60, size: 'max' }), survives), {
      seed: 1,
    });
  });

  test('cannot add a header', async () => {
    const mail = await received(notice({ subject: 'Hi\r\nBcc: eve@example.com' }));
    expect(mail.subject).toBe('Hi Bcc: eve@example.com');
    expect(headerNames(mail)).not.toContain('bcc');
  });
});

test('a thread keeps its first and latest ids, ends with the parent, and drops malformed ones', async () => {
  const ids = Array.from({ length: 50 }, (_, n) => `<${n}@example.com>`);
  const references = [...ids, '<bad\r\nX-Added: 1>', `<${'x'.repeat(1000)}>`];
  const mail = await received(notice({ inReplyTo: ids[3] }), { references });
  expect(mail.inReplyTo).toBe(ids[3]);
  expect(mail.references).toEqual([ids[0], ...ids.slice(-18), ids[3]]);
});

test('text cannot pose as a boundary', async () => {
  const letter = notice({ attachments: [file('a.pdf')] });
  const boundary = /boundary="(.+)"/.exec((await compose(outgoing(letter))).raw.toString())[1];
  const text = `Hello\n--${boundary}\nContent-Type: text/html\n\n<b>Posed</b>`;
  const mail = await received({ ...letter, text });
  expect([mail.text.trim(), mail.html]).toEqual([text, '']);
});

describe('an attachment', () => {
  const attached = async (one) => (await received(notice({ text: '', attachments: [one] }))).attachments;

  test.each([
    ['Résumé "final"; v2.txt', 'Résumé "final"; v2.txt'],
    ['../../notes.txt', '.._.._notes.txt'],
    ['a\r\nX-Added: 1.txt', 'a__X-Added: 1.txt'],
    ['invoice\u202efdp.exe', 'invoice_fdp.exe'],
    ['=?utf-8?Q?a=2Eexe?=', '=_utf-8?Q?a=2Eexe?='],
    ['', 'attachment'],
    [`${'n'.repeat(5000)}.pdf`, `${'n'.repeat(120)}…${'n'.repeat(26)}.pdf`],
  ])('has a harmless name (%#)', async (name, expected) => {
    expect((await attached(file(name))).map(({ filename }) => filename)).toEqual([expected]);
  });

  test.each([
    ['Text/CSV; charset="windows-1252"; name=other.exe', 'text/csv; charset=windows-1252'],
    ['text/html', 'text/html'],
    ['text/plain\r\nX-Added: 1', 'application/octet-stream'],
    ['multipart/mixed; boundary=x', 'application/octet-stream'],
    ['message/rfc822', 'application/octet-stream'],
    ['', 'application/octet-stream'],
  ])('of type %j keeps its bytes and stays an attachment', async (claimed, type) => {
    const bytes = 'Subject: x\n\n--x\r\n.\né\0';
    const [one, ...others] = await attached(file('data', claimed, bytes));
    expect([one.content.toString(), one.contentDisposition, others]).toEqual([bytes, 'attachment', []]);
    const { value, params } = one.headers.get('content-type');
    expect([value, ...Object.entries(params).map((pair) => pair.join('='))].join('; ')).toBe(`${type}; name=data`);
  });

  test('may be empty', async () => {
    expect((await attached(file('empty.txt', 'text/plain', '')))[0].size).toBe(0);
  });

  test('that cannot be read fails the mail', async () => {
    const readBody = () => Promise.reject(new Error('No such body'));
    await expect(compose(outgoing(notice({ attachments: [file('a')] }), { readBody }))).rejects.toThrow('No such body');
  });
});
