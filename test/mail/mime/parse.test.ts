import * as fc from 'fast-check';
import { parseMessage } from '../../../src/mail/mime/parse.ts';
import { storageFault } from '../../../src/model/json.ts';
import { entity, html, leaf, mail, multipart, plain, type Fields } from './build.ts';

const parse = (fields?: Fields, content?: string) => parseMessage(mail(fields, content), null);
const names = ({ attachments }) => attachments.map(({ filename }) => filename);
const image = leaf('image/png; name=logo.png', 'aGk=', { 'Content-Transfer-Encoding': 'base64' });

describe('headers', () => {
  test('are decoded, and addresses are valid and in normal form', async () => {
    const message = await parse({
      From: '=?utf-8?q?Zo=C3=AB?= <ZOE@Example.com>',
      To: 'Team: A@x.example, "B, b" <b@x.example>;, nonsense, a@x.example',
      Cc: 'undisclosed-recipients:;',
      Subject: '=?iso-8859-1?q?Gr=FC?=\r\n =?iso-8859-1?q?=DFe?= aus Köln',
      Date: 'Tue, 4 May 2027 10:00:00 +0200 (CEST)',
      'Message-ID': 'bare@example.com',
      'In-Reply-To': '<b@x> (sent on Monday)',
      References: '<a@x><b@x>,\r\n <c@x>',
    });
    expect(message).toMatchObject({
      from: 'zoe@example.com',
      fromName: 'Zoë',
      to: ['a@x.example', 'b@x.example'],
      cc: [],
      subject: 'Grüße aus Köln',
      date: '2027-05-04T08:00:00.000Z',
      messageId: '<bare@example.com>',
      inReplyTo: ['<b@x>'],
      references: ['<a@x>', '<b@x>', '<c@x>'],
    });
  });

  test.each([
    ['3 Mar 09 10:00 EST', '2009-03-03T15:00:00.000Z'],
    ['Tue, 3 Mar 2009 10:00:00 +0100 CET', '2009-03-03T09:00:00.000Z'],
    ['Tue, 3 Mar 2009 10:00:00 MET DST', '2009-03-03T10:00:00.000Z'],
    ['Tue Mar  3 10:00:00 CET 2009', '2009-03-03T10:00:00.000Z'],
    ['March 3, 2009 10:00 PM', '2009-03-03T22:00:00.000Z'],
    ['2009-03-03T10:00:00', '2009-03-03T10:00:00.000Z'],
    ['03/04/2009', null],
    ['unknown 1', null],
  ])('the date %s is %s', async (Date, date) => {
    expect((await parse({ Date })).date).toBe(date);
  });

  test('that are not UTF-8 are read as Western text', async () => {
    const raw = Buffer.from('From: J\xfcrgen <j@example.com>\nSubject: Gr\xfc\xdfe, 5 \x80\n\n', 'latin1');
    expect(await parseMessage(raw, null)).toMatchObject({ fromName: 'Jürgen', subject: 'Grüße, 5 €' });
  });

  test.each([
    'ann@example.com',
    'ann@example.com (Ann <boss@example.com>)',
    '"boss@example.com" <ann@example.com>',
    '"Boss <boss@example.com>" <ann@example.com>',
    'ann@example.com <ann@example.com>',
    'Lee, Ann <ann@example.com>',
    'Ann @ Home <ann@example.com>',
    'Lee, Ann@Acme Inc. <ann@example.com> (work)',
    'Ann@Example.com <ann@example.com>',
  ])('From: %s is Ann', async (From) => {
    expect((await parse({ From })).from).toBe('ann@example.com');
  });

  test.each([
    [undefined],
    [['ann@example.com', 'bob@example.com']],
    [['ann@example.com', 'ann@example.com']],
    ['ann@example.com, bob@example.com'],
    ['ann@example.com bob@example.com'],
    ['<ann@example.com> <bob@example.com>'],
    ['Both: ann@example.com, bob@example.com;'],
    ['=?utf-8?q?ann?=@example.com'],
    ['=?utf-8?q?ann=40example.com?='],
    ['"a b"@example.com'],
    ['Ann'],
    ['boss@example.com <ann@example.com>'],
    ['boss @ example . com <ann@example.com>'],
    ['"Ann <ann@example.com>"'],
    ['=?utf-8?q?Ann_=3Cann=40example.com=3E?='],
    ['Ann @ Home <ann@example.com>, Bo @ Home <bo@example.com>'],
  ])('From: %j is nobody', async (From) => {
    expect(await parse({ From })).toMatchObject({ from: null, fromName: null });
  });

  test.each([
    ['Jo <Jo@Bücher.example>', 'ann@example.com', 'jo@xn--bcher-kva.example'],
    ['Jo @ Home <jo@example.com>', 'ann@example.com', 'jo@example.com'],
    ['ANN@example.com', 'ann@example.com', undefined],
    ['www-data', 'ann@example.com', undefined],
    [['ann@example.com', 'jo@example.com'], 'ann@example.com', 'jo@example.com'],
    [['bob@example.com', 'jo@example.com'], null, undefined],
    ['bob@example.com, jo@example.com', null, undefined],
  ])('with Sender: %j, it is from %s and sent by %s', async (Sender, from, sender) => {
    const parsed = await parse({ From: 'ann@example.com', Sender });
    expect([parsed.from, parsed.sender]).toEqual([from, sender]);
  });

  test('an unquoted "@" in a name hides no recipient', async () => {
    const { cc } = await parse({ Cc: 'Jo @ Home <jo@example.com>, bo@old.example <bo@example.com>' });
    expect(cc).toEqual(['jo@example.com', 'bo@example.com']);
  });

  test('a second From cannot hide behind a mass of headers', async () => {
    const raw = mail({ 'X-Filler': Array(4000).fill('x'.repeat(70)), FROM: 'bob@example.com' });
    expect((await parseMessage(raw, null)).from).toBeNull();
  });

  test('of repeated fields, signed mail keeps the one that a signature covers', async () => {
    const repeated = { Subject: ['upper', 'lower'], To: ['upper@x.example', 'lower@x.example'] };
    const signed = await parse({ ...repeated, 'DKIM-Signature': 'v=1' });
    expect(signed).toMatchObject({ subject: 'lower', to: ['lower@x.example'] });
    expect(await parse(repeated)).toMatchObject({ subject: 'upper', to: repeated.To });
  });
});

describe('the body', () => {
  test('alternatives give both forms, and HTML alone gives no text', async () => {
    const both = await parse({}, multipart('alternative', [plain('Yes'), html('<p>Yes</p>')]));
    expect(both).toMatchObject({ text: 'Yes', html: '<p>Yes</p>', attachments: [] });
    expect(await parse({}, html('<p>Yes</p>'))).toMatchObject({ text: null, html: '<p>Yes</p>' });
  });

  test('stays whole around an inline image', async () => {
    const pieces = multipart('mixed', [html('<p>Approved</p>'), image, html('<p>if it fits</p>')]);
    expect((await parse({}, pieces)).html).toBe('<p>Approved</p>\n<p>if it fits</p>');
    const message = await parse({}, multipart('mixed', [plain('Approved'), image, plain('if it fits')]));
    expect(message.text).toBe('Approved\nif it fits');
    expect(message.attachments).toEqual([
      { filename: 'logo.png', contentType: 'image/png', content: Buffer.from('hi') },
    ]);
  });

  test('pieces in different forms are all in the HTML, and none passes for the whole text', async () => {
    const message = await parse({}, multipart('mixed', [plain('Approved <b>'), image, html('<p>if it fits</p>')]));
    expect(message).toMatchObject({ text: null, html: '<p>Approved &lt;b&gt;</p>\n<p>if it fits</p>' });
  });

  test.each([
    ['text/plain', 'd=E9j=E0', 'déjà'],
    ['text/plain', 'd=C3=A9j=C3=A0', 'déjà'],
    ['text/plain; charset=us-ascii; format=flowed', 'd=E9j=E0=20\r\nvu', 'déjà vu'],
    ['text/plain; charset=unknown-8bit', 'd=E9j=E0', 'déjà'],
    ['text/plain; charset=unicode-1-1-utf-7', 'd+AOk-j+AOA-', 'déjà'],
    ['text/html', '<meta charset=3Dwindows-1251>=C4=E0', '<meta charset=windows-1251>Да'],
  ])('%s: %j is read as mail programs show it', async (type, body, expected) => {
    const { text, html } = await parse({}, leaf(type, body, { 'Content-Transfer-Encoding': 'quoted-printable' }));
    expect(text ?? html).toBe(expected);
  });

  test('charsets and transfer encodings are undone', async () => {
    const content = leaf('text/plain; charset=windows-1252', '=80 5, d=E9j=\r\n=E0', {
      'Content-Transfer-Encoding': 'Quoted-Printable',
    });
    expect((await parse({}, content)).text).toBe('€ 5, déjà');
  });

  test.each([
    ['', 'I do not \r\napprove', 'I do not approve'],
    ['; delsp=yes', 'dis \r\napprove', 'disapprove'],
    ['', '> Please \r\n> approve\r\nNo', '> Please approve\nNo'],
    ['', '> Quoted \r\nOwn words', '> Quoted \nOwn words'],
    ['', 'Own words \r\n> Quoted', 'Own words \n> Quoted'],
    ['', 'Yes\r\n-- \r\nAnn', 'Yes\n-- \nAnn'],
  ])('format=flowed%s unwraps %j', async (parameter, body, text) => {
    expect((await parse({}, leaf(`text/plain; format=flowed${parameter}`, body))).text).toBe(text);
  });

  test('nothing that is attached or enclosed is ever in it', async () => {
    const secret = 'ENCLOSED';
    const enclosed = entity({ From: 'bob@example.com', Subject: secret }, secret);
    const attached = fc.constantFrom(
      leaf('message/rfc822', enclosed),
      leaf('message/rfc822', enclosed, { 'Content-Disposition': 'inline' }),
      leaf('message/delivery-status', `Status: ${secret}`),
      leaf('text/rfc822-headers', enclosed),
      leaf('text/plain; name=note.txt', secret),
      leaf('text/calendar', secret),
      plain(secret, { 'Content-Disposition': 'attachment' }),
      plain(secret, { 'Content-Disposition': 'inline; filename=note.txt' }),
      html(secret, { 'Content-Disposition': "inline; filename*=utf-8''page.html" }),
      multipart('mixed', [plain(secret)], { 'Content-Disposition': 'attachment' }),
      multipart('digest', [entity({}, enclosed)]),
      multipart('related', [html('own'), html(secret, { 'Content-ID': '<frame@x>' })]),
    );
    const { tree } = fc.letrec<{ tree: string }>((tie) => ({
      tree: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(attached, fc.constantFrom(plain('own'), html('own'), plain(''))),
        fc
          .tuple(
            fc.constantFrom('mixed', 'alternative', 'related'),
            fc.array(tie('tree'), { minLength: 1, maxLength: 3 }),
          )
          .map(([subtype, parts]) => multipart(subtype, parts)),
      ),
    }));
    await fc.assert(
      fc.asyncProperty(tree, async (content) => {
        const message = await parse({}, content);
        expect(`${message.text} ${message.html}`).not.toContain(secret);
        expect(message.attachments.some((file) => file.content.includes(secret))).toBe(content.includes(secret));
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe('attachments', () => {
  test('keep their bytes, and get a name and a type where they lack one', async () => {
    const base64 = { 'Content-Transfer-Encoding': 'base64' };
    const parts = [
      leaf('text/plain; charset=latin1; name="=?utf-8?q?caf=C3=A9.txt?="', '6Q0K', base64),
      leaf('application/octet-stream; name=bill.pdf', '%PDF'),
      leaf('message/rfc822', 'Subject: Hi'),
    ];
    expect((await parse({}, multipart('mixed', parts))).attachments).toEqual([
      { filename: 'café.txt', contentType: 'text/plain', charset: 'latin1', content: Buffer.from([0xe9, 13, 10]) },
      { filename: 'bill.pdf', contentType: 'application/pdf', content: Buffer.from('%PDF') },
      { filename: 'attachment.eml', contentType: 'message/rfc822', content: Buffer.from('Subject: Hi') },
    ]);
  });

  test.each(['pkcs7', 'x-pkcs7', 'pgp'])("a message's %s signature is none, but a file's is", async (kind) => {
    const signature = leaf(`application/${kind}-signature; name=bill.sig`, 'x');
    expect(await parse({}, multipart('signed', [plain('Yes'), signature]))).toMatchObject({
      text: 'Yes',
      attachments: [],
    });
    expect(names(await parse({}, multipart('mixed', [plain('Yes'), signature])))).toEqual(['bill.sig']);
  });

  test('encrypted mail has no text', async () => {
    const parts = [leaf('application/pgp-encrypted', 'Version: 1'), plain('-----BEGIN PGP MESSAGE-----')];
    expect(await parse({}, multipart('encrypted', parts))).toMatchObject({ text: null, html: null });
  });
});

describe('malformed mail', () => {
  test('keeps what can be read', async () => {
    expect(await parseMessage(Buffer.alloc(0), null)).toMatchObject({ from: null, subject: '', attachments: [] });
    expect((await parse({}, leaf('text', 'Hello'))).text).toBe('Hello');
    expect((await parse({}, leaf('text/plain; charset=martian', 'Hello'))).text).toBe('Hello');
    expect((await parse({}, leaf('multipart/mixed; boundary=b', `--b\r\n${plain('Cut off')}`))).text).toBe('Cut off');
    const lost = await parse({}, leaf('multipart/mixed; boundary=missing', 'Hello'));
    expect(lost.attachments.map(({ content }) => String(content))).toEqual(['Hello']);
  });

  test('too many parts, or too deep, still give the headers and the first parts', async () => {
    const wide = await parse({}, multipart('mixed', [plain('Hello'), ...Array(1500).fill(image)]));
    expect(wide).toMatchObject({ from: 'ann@example.com', text: 'Hello' });
    const deep = Array.from({ length: 3000 }, (_, i) => leaf(`multipart/mixed; boundary=b${i}x`, `--b${i}x\r\n`));
    expect(await parse({}, deep.join(''))).toMatchObject({ from: 'ann@example.com', text: null });
  });

  test('never throws, and gives only text that can be stored', async () => {
    const whole = mail({ References: '<a@x>' }, multipart('mixed', [plain('Hello'), html('<p>Hi</p>'), image]));
    const junk = fc.constantFrom(
      '\0',
      '\r\n',
      '\n\n',
      '"',
      '<',
      '\\',
      '\xff',
      '=?utf-16le?b?ANg=?=',
      '=?utf-8?q?=00?=',
    );
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(fc.nat(whole.length), junk), { maxLength: 8 }), async (edits) => {
        const damaged = edits.reduce((text, [at, piece]) => text.slice(0, at) + piece + text.slice(at), String(whole));
        const message = await parseMessage(Buffer.from(damaged, 'latin1'), null);
        expect(storageFault({ ...message, attachments: names(message) }, 8)).toBeUndefined();
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
