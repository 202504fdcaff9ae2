import { mailSetFromXml } from '../../../../src/api/mail-set-xml.ts';
import { isNoSuchMailbox, nextWait } from '../../../../src/mail/out/delivery-status.ts';
import { Throttle } from '../../../../src/mail/out/lanes.ts';

describe('a set in XML', () => {
  const xml = (encoding: string) =>
    `<?xml version="1.0" encoding="${encoding}"?>\r\n<set held="1">\r\n<messages><message>\r\n<to> a@example.com </to>` +
    `<to>b@example.com</to><subject>Café &amp; 5 €</subject><text>One\r\n two</text><html><![CDATA[<b>1</b>]]></html>` +
    `<cc/><delay> </delay><fileIn/><attachment filename="a.txt"><base64>YQ==</base64></attachment></message></messages></set>\r\n`;
  const message = {
    to: ['a@example.com', 'b@example.com'],
    subject: 'Café & 5 €',
    text: 'One\n two',
    html: '<b>1</b>',
    fileIn: null,
    attachments: [{ filename: 'a.txt', base64: 'YQ==' }],
  };
  const cp1252 = (text: string) => Buffer.from(text.replace('€', '\x80'), 'latin1');

  test.each([
    ['UTF-8', Buffer.from(xml('UTF-8')), undefined],
    ['UTF-8 with a mark', Buffer.from(`\ufeff${xml('UTF-8')}`), undefined],
    ['UTF-16LE', Buffer.from(`\ufeff${xml('UTF-16')}`, 'utf16le'), undefined],
    ['UTF-16BE', Buffer.from(`\ufeff${xml('UTF-16')}`, 'utf16le').swap16(), undefined],
    ['Windows-1252', cp1252(xml('windows-1252')), undefined],
    ['the charset of the request', cp1252(xml('UTF-8')), 'windows-1252'],
  ])('is read in %s', async (_, bytes, charset) => {
    expect(await mailSetFromXml(bytes, charset)).toEqual({ held: true, messages: [message] });
  });

  test.each([
    ['<!DOCTYPE set [<!ENTITY a "b">]><set/>', 'DOCTYPE'],
    ['<set><message><text>&nbsp;</text></message></set>', '&nbsp;'],
    ['<set>\n<message></set>', 'line 2'],
    ['<set><message/><message><html><b>1</b></html></message></set>', '/messages/1/html may hold only text'],
    ['<set><message subject="a"><subject>b</subject></message></set>', '/messages/0/subject is given twice'],
    ['<set><message>Hello</message></set>', 'text outside'],
    ['<set><messages><to>a@example.com</to></messages></set>', 'cannot hold <to>'],
    ['<set><subject>\xe9</subject></set>', 'cannot be read as utf-8'],
    ['<message>'.repeat(100_000), 'too deep'],
  ])('is refused, with the cause (%#)', async (text, cause) => {
    await expect(mailSetFromXml(Buffer.from(text, 'latin1'))).rejects.toThrow(cause);
  });
});

test.each([
  ['550 5.1.1 <ann@example.com>: Recipient address rejected', true],
  ['550 No such user', true],
  ['550 5.1.10 RESOLVER.ADR.RecipientNotFound', true],
  ['552 5.2.2 Mailbox full', false],
  ['554 5.7.1 Blocked: 5.1.1.9 is listed', false],
  ['550 5.1.1 Sender unknown user', false],
])('%s says that there is no such mailbox: %s', (reply, expected) => {
  expect(isNoSuchMailbox({ address: 'ann@example.com', status: 'rejected', reply })).toBe(expected);
});

test('a recipient whose transport was away has used no attempt', () => {
  const after = (...fates: object[]): any => ({
    letter: { kind: 'notice', to: ['a'] },
    attempts: fates.map((fate) => ({ recipients: [{ address: 'a', status: 'deferred', ...fate }] })),
    cycleStart: 0,
    freshStart: 0,
  });
  const untried = { untried: 'fault' };
  const waits = [after(untried), after({}, untried), after({}, {}), after({}, {}, {})].map((one) =>
    nextWait(one, [1, 2]),
  );
  expect(waits).toEqual([0, 1, 2, undefined]);
});

test('a lane widens while sends are quick, narrows when busy, and probes with one message after a fault', () => {
  const throttle = new Throttle('bulk');
  const place = throttle.begin(() => {});
  expect(throttle.room(0)).toBe(9);
  place.vacate();
  expect(throttle.room(0)).toBe(10);
  place.end();
  for (let sent = 0; sent < 100; sent++) throttle.taken(5);
  expect(throttle.room(0)).toBe(32);
  throttle.busy(0, 500);
  expect([throttle.room(0), throttle.room(500)]).toEqual([0, 16]);
  expect([1000, 1001, 2000, 4000, 8000, 16_000].map((now) => throttle.fault(now))).toEqual([
    2000, 2000, 4000, 8000, 16_000, 24_000,
  ]);
  expect([throttle.room(23_999), throttle.room(24_000)]).toEqual([0, 1]);
});
