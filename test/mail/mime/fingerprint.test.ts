import { fingerprint } from '../../../src/mail/mime/fingerprint.ts';
import { entity, mail, plain } from './build.ts';

const trace = entity({
  'Return-Path': '<ann@example.com>',
  'Delivered-To': 'leave@flow.example.com',
  Received: ['from a\r\n by b', 'from c by a'],
  'Authentication-Results': 'mx; dmarc=pass',
  'ARC-Seal': 'i=1',
  'X-Spam-Score': '0.1',
}).slice(0, -2);

test.each(['<one@example.com>', undefined])('a message with the id %s is the same by any route', (id) => {
  const raw = mail({ 'Message-ID': id }, plain('A line\r\n'.repeat(20_000)));
  const text = raw.toString();
  const copies = [trace + text, text.replaceAll('\r\n', '\n'), `${text}\r\n`, text.replace('Re: ', 'Re:\r\n\t')];
  expect(fingerprint(raw)).toMatch(/^[0-9a-f]{64}$/);
  for (const copy of copies) expect(fingerprint(Buffer.from(copy))).toBe(fingerprint(raw));
});

test('a stamp of any name makes no new message out of one with an id', () => {
  expect(fingerprint(mail({ 'Acme-Scanned': 'at noon' }))).toBe(fingerprint(mail()));
});

test('different messages differ, even with one id or none', () => {
  const messages = [
    mail(),
    mail({ 'Message-ID': '<two@example.com>' }),
    mail({ Subject: 'Other' }),
    mail({ From: 'bob@example.com' }),
    mail({ Cc: 'bob@example.com' }),
    mail({}, plain('Rejected\r\n')),
    mail({ 'Message-ID': undefined, 'X-Invoice': '1' }),
    mail({ 'Message-ID': undefined, 'X-Invoice': '2' }),
    Buffer.from('Subject: \xe9\r\n\r\n', 'latin1'),
    Buffer.from('Subject: \xe8\r\n\r\n', 'latin1'),
    Buffer.from(`${'x'.repeat(300_000)}1`),
    Buffer.from(`${'x'.repeat(300_000)}2`),
    Buffer.alloc(0),
    ...['17', '27'].flatMap((number) => [
      Buffer.from(`Please pay invoice ${number}.\r\n`),
      Buffer.from(`Message-ID: <1@scanner>\r\nSubject: Scan\r\nPlease pay invoice ${number}.\r\n`),
      Buffer.from(`Return-Path: <ann@example.com>\rSubject: Scan\r\rPlease pay invoice ${number}.\r`),
    ]),
  ];
  expect(new Set(messages.map(fingerprint)).size).toBe(messages.length);
});
