import iconv from 'iconv-lite';
import { simpleParser } from 'mailparser';
import { msgToEml } from '../../src/documents/msg.ts';
import { parseMessage } from '../../src/mail/mime/parse.ts';
import { msgFile, rtfProperty, type Msg } from './msg-file.ts';

const parsed = async (message: Msg) => simpleParser(await msgToEml(msgFile(message)), { keepCidLinks: true });

const QUOTE: Msg = {
  properties: {
    '0037': 'Größe',
    '1000': 'See the plan.',
    '0C1A': 'Ann',
    '0C1F': '/O=EXAMPLE/CN=ANN',
    '5D01': 'ann@example.com',
    '0039': new Date('2019-05-06T07:08:09Z'),
    '1035': '<quote@example.com>',
    '1042': '<asked@example.com>',
  },
  recipients: [
    { '3001': 'Bob', '3003': 'bob@example.com', '0C15': 1 },
    { '3001': 'Cy', '3003': '/O=EXAMPLE/CN=CY', '39FE': 'cy@example.com', '0C15': 2 },
    { '3001': 'Di', '3003': 'di@example.com', '0C15': 3 },
    { '3001': 'Stores', '3003': '/O=EXAMPLE/CN=STORES', '0C15': 1 },
  ],
  attachments: [{ properties: { '3707': 'plan.pdf', '3701': Buffer.from([0, 255, 10, 13]) } }],
};

test('people, date, thread and files are carried over', async () => {
  const mail = await parsed(QUOTE);
  expect(mail).toMatchObject({
    subject: 'Größe',
    from: { value: [{ name: 'Ann', address: 'ann@example.com' }] },
    to: { value: [{ address: 'bob@example.com' }, { name: 'Stores', group: [] }] },
    cc: { value: [{ address: 'cy@example.com' }] },
    bcc: { value: [{ address: 'di@example.com' }] },
    date: new Date('2019-05-06T07:08:09Z'),
    messageId: '<quote@example.com>',
    inReplyTo: '<asked@example.com>',
    text: 'See the plan.',
    attachments: [{ filename: 'plan.pdf', contentType: 'application/pdf' }],
  });
  expect([...mail.attachments[0].content]).toEqual([0, 255, 10, 13]);
});

test('nothing is made up, so the same file gives the same bytes', async () => {
  const file = msgFile({ properties: { '0037': 'Draft' }, attachments: QUOTE.attachments });
  const eml = (await msgToEml(file)).toString();
  expect(eml).not.toMatch(/^(date|message-id):/im);
  expect((await msgToEml(file)).toString()).toBe(eml);
});

test('transport headers win, but for those that describe the body', async () => {
  const headers =
    'Microsoft Mail Internet Headers Version 2.0\r\nReceived: from a\r\n\tby b\r\nFrom: real@example.com\r\n' +
    'Content-Type: application/ms-tnef;\r\n name="winmail.dat"\r\n\r\n';
  const mail = await parsed({ ...QUOTE, properties: { ...QUOTE.properties, '007D': headers } });
  expect(mail.headerLines.slice(0, 2).map(({ line }) => line)).toEqual([
    'Received: from a\r\n\tby b',
    'From: real@example.com',
  ]);
  expect(mail).toMatchObject({ from: { text: 'real@example.com' }, subject: 'Größe', text: 'See the plan.' });
});

test.each([
  [{ '3FFD': 1251, '3FDE': 20866 }, 'cp1251', 'koi8-r', 'Счёт'],
  [{ '3FDE': 932 }, 'cp932', 'cp932', '請求書'],
  [{}, 'cp1252', 'cp1252', '5 €'],
])('code pages %j', async (pages, ofStrings, ofHtml, word) => {
  const properties = { '0037': { ansi: iconv.encode(word, ofStrings) }, '1013': iconv.encode(`<p>${word}`, ofHtml) };
  expect(await parsed({ properties: { ...pages, ...properties } })).toMatchObject({
    subject: word,
    html: `<p>${word}`,
  });
});

test.each([
  [
    'html',
    String.raw`{\rtf1\ansi\ansicpg1252\fromhtml1 {\*\htmltag64 <p>}\htmlrtf {\htmlrtf0 Caf\'e9\htmlrtf }\htmlrtf0}`,
    '<p>Café',
  ],
  [
    'text',
    String.raw`{\rtf1\ansi\ansicpg1251{\fonttbl{\f0 Arial;}}{\*\generator x;}\f0 \'c4\'e0{\pict\wmetafile8 0100ff}\par\b 5\u8364?}`,
    'Да\n5€',
  ],
])('a body in RTF alone gives %s', async (form, rtf, wanted) => {
  expect((await parsed({ properties: { '1009': rtfProperty(rtf) } }))[form].trim()).toBe(wanted);
});

test('an embedded message becomes an attached one, and an inline image keeps its id', async () => {
  const { attachments } = await parsed({
    properties: { '1013': '<img src="cid:logo">' },
    attachments: [
      { properties: { '3707': 'logo.png', '3712': 'logo', '3701': Buffer.from('png') } },
      { properties: { '3001': 'Quote' }, message: QUOTE },
    ],
  });
  expect(attachments).toMatchObject([{ cid: 'logo' }, { filename: 'Quote.eml', contentType: 'message/rfc822' }]);
  expect(await simpleParser(attachments[1].content)).toMatchObject({
    date: new Date('2019-05-06T07:08:09Z'),
    attachments: [{ filename: 'plan.pdf' }],
  });
});

test('another kind of file is refused', () =>
  expect(msgToEml(Buffer.alloc(600, 'text'))).rejects.toThrow('no Outlook message'));

test('a signed message gives the text and files of the MIME body that Outlook kept whole', async () => {
  const signed = [
    'Content-Type: multipart/signed; boundary=s\r\n\r\n--s\r\nContent-Type: multipart/mixed; boundary=m\r\n',
    '--m\r\n\r\nSigned words\r\n--m\r\nContent-Disposition: attachment; filename=plan.pdf\r\n\r\n%PDF\r\n--m--',
    '--s\r\nContent-Type: application/pkcs7-signature\r\n\r\nsignature\r\n--s--\r\n',
  ].join('\r\n');
  const properties = { ...QUOTE.properties, '001A': 'IPM.Note.SMIME.MultipartSigned' };
  const file = msgFile({
    properties,
    attachments: [{ properties: { '370E': 'multipart/signed', '3701': Buffer.from(signed) } }],
  });
  expect(await parseMessage(await msgToEml(file), null)).toMatchObject({
    subject: 'Größe',
    text: 'Signed words',
    attachments: [{ filename: 'plan.pdf' }],
    flaws: [],
  });
});
