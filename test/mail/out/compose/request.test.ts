import * as fc from 'fast-check';
import { DomUtils, parseDocument } from 'htmlparser2';
import { requestBody } from '../../../../src/mail/out/compose/compose.ts';
import { containedHtml } from '../../../../src/mail/out/compose/note.ts';
import { REPLY_MARKER } from '../../../../src/model/letter.ts';
import { fieldsOf, file, received, REPLY_TO, request } from './letters.ts';

const elements = (html: string, name: string) => DomUtils.getElementsByTagName(name, parseDocument(html));
const seen = (html: string) => DomUtils.innerText(elements(html, 'body')).trim();
const body = (sheet, more = {}) => requestBody(request(sheet, more), REPLY_TO);
const forms = (sheet, more = {}) => {
  const { text, html } = body(sheet, more);
  return [text, seen(html)].map((form) => form.replace(/\s+/g, ' '));
};
const rowsOf = (fields) => body({ fields: fieldsOf(fields) }).text.match(/(?<=^ {2}\* ).*/gm);

test('both forms open with the marker, and the inbox preview goes on to say what is wanted and by whom', () => {
  const preview = `${REPLY_MARKER} Your approval is needed Submitted by Ann Lee (ann@example.com)`;
  for (const form of forms({})) expect(form.slice(0, preview.length)).toBe(preview);
  expect(body({}).text.split('\n')[0]).toBe(REPLY_MARKER);
});

test.each([
  ['reminder', /Reminder/],
  ['renewed', /Earlier answers.* no longer count/],
  ['escalated', /Escalated/],
  ['unclear', /not a clear answer/],
  ['otherSender', /not known to be yours/],
  ['confirm', /reply came in your name that could not be trusted.* only if you mean it/],
])('a mail says why it came: %s', (reason, why) => {
  for (const form of forms({}, { reason, explanation: 'It was <odd>.', inPlaceOf: 'tom@example.com' })) {
    expect(form).toMatch(why);
    expect(form).toContain('It was <odd>. You are asked in place of tom@example.com.');
  }
});

test('an unverified submitter is marked, and does not get to choose a name', () => {
  for (const form of forms({ submitter: { email: 'x@example.net', name: 'The Director', verified: false } })) {
    expect(form).toContain('Submitted by x@example.net This sender is not verified');
    expect(form).not.toContain('Director');
  }
});

test('each choice has a button that writes the reply, and there is no other link', async () => {
  const subject = 'R&D + 100% ü?body=approve#x';
  const choices = ['approve', 'reject', 'need "more" info'];
  const { html } = await received(request({ choices, text: 'See https://example.com/' }, { subject }));
  const links = elements(html, 'a').map(({ attribs }) => attribs.href);
  expect(links.map((link) => new URL(link)).map((url) => [url.protocol, url.pathname, ...url.searchParams])).toEqual(
    choices.map((choice) => ['mailto:', REPLY_TO, ['subject', `Re: ${subject}`], ['body', choice]]),
  );
  expect(links[2]).toContain('body=need%20%22more%22%20info');
});

test('attachments are listed and attached', async () => {
  const mail = await received(request({ attachments: [{ ...file('receipt.pdf'), size: 482_113 }] }));
  expect(mail.text).toContain('receipt.pdf (482 KB)');
  expect(seen(mail.html)).toContain('receipt.pdf 482 KB');
  expect(mail.attachments.map(({ content }) => content.toString())).toEqual(['bytes of receipt.pdf']);
});

describe('fields', () => {
  test.each([
    [{ costCentre: 410020 }, 'Cost centre: 410020'],
    [{ fiscal_year: 2026 }, 'Fiscal year: 2026'],
    [{ supplierID: 1234567 }, 'Supplier ID: 1234567'],
    [{ PONumber: 88121 }, 'PO number: 88121'],
    [{ totalAmount: -1234567.5 }, 'Total amount: -1,234,567.50'],
    [{ amount: 0.1 + 0.2 }, 'Amount: 0.30000000000000004'],
    [{ amount: 1e21 }, 'Amount: 1e+21'],
    [{ urgent: false }, 'Urgent: No'],
    [{ project: null }, 'Project: (none)'],
    [{ tags: [] }, 'Tags: (empty)'],
    [{ '': 1 }, '(""): 1'],
  ])('%j reads %j', (fields, row) => expect(rowsOf(fields)).toEqual([row]));

  test('a title from the schema is kept as it is', () => {
    expect(body({ fields: [{ name: 'n', label: 'iPhones wanted', value: 2 }] }).text).toContain('iPhones wanted: 2');
  });

  test('no number is rounded', async () => {
    const isExact = (amount) => Number(rowsOf({ amount })[0].replace(/^Amount: |,/g, '')) === amount;
    await fc.assert(fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), isExact), { seed: 1 });
  });

  test('names that look alike are told apart', () => {
    expect(rowsOf({ amount: 900, Amount: 9, 'amo\u200bunt': 1 }).map((row) => /\(.*/.exec(row)[0])).toEqual([
      '("amount"): 900',
      '("Amount"): 9',
      '("amo\\u200bunt"): 1',
    ]);
  });

  test('line items become columns, unless they differ or are too wide', () => {
    const texts = (lines, tag) => elements(body({ fields: fieldsOf({ lines }) }).html, tag).map(DomUtils.textContent);
    const train = { what: 'Train', price: 184.5 };
    expect(texts([train, { what: 'Hotel', price: 480 }], 'th')).toEqual(['What', 'Price']);
    expect(texts([train, { what: 'Hotel', price: 480 }], 'td').join('|')).toContain('|Train|184.50|Hotel|480.00|');
    for (const other of [{ what: 'Hotel', fee: 1 }, { ...train, tip: 1 }, { ...train, what: 'W'.repeat(30) }, 5]) {
      expect(texts([train, other], 'th')).toEqual([]);
    }
  });

  test('every value, however nested, is in both forms or else in the attached file', async () => {
    const leaf = fc.stringMatching(/^v[a-z]{8}$/);
    const { tree } = fc.letrec((tie) => ({
      tree: fc.oneof(
        leaf,
        fc.array(tie('tree'), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom('a', 'b'), tie('tree')),
      ),
    }));
    const isShown = (value) => {
      const { text, html, files } = body({ fields: fieldsOf({ value }) });
      const places = files.length ? [files[0].content.toString()] : [text, html];
      const leaves = JSON.stringify(value).match(/v[a-z]{8}/g) ?? [];
      return leaves.every((one) => places.every((place) => place.includes(one)));
    };
    await fc.assert(fc.property(tree, isShown), { seed: 1 });
  });
});

describe('what is very large', () => {
  const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
  const deep = many(60, String).reduce((inner) => ({ inner }), 'THE-END');
  test.each([
    ['text', { text: `${'word '.repeat(200_000)}THE-END` }],
    ['blank lines', { text: `Hello${'\n'.repeat(5000)}THE-END` }],
    ['string', { fields: fieldsOf({ notes: `${'"'.repeat(100_000)}THE-END` }) }],
    ['label', { fields: fieldsOf({ [`${'x '.repeat(50_000)}THE-END`]: 1 }) }],
    ['list', { fields: fieldsOf({ lines: [...many(5000, (n) => ({ n, what: 'Bolt' })), 'THE-END'] }) }],
    ['table', { fields: fieldsOf({ cells: [...many(90, () => many(90, Number)), 'THE-END'] }) }],
    ['set of fields', { fields: fieldsOf({ ...Object.fromEntries(many(3000, (n) => [`f${n}`, n])), z: 'THE-END' }) }],
    ['nesting', { fields: fieldsOf({ deep }) }],
    ['set of files', { attachments: [...many(300, (n) => file(`${n}.pdf`)), file('THE-END')] }],
  ])('is said to be so, and attached whole: %s', (_, sheet) => {
    const { text, html, files } = body(sheet);
    expect(Buffer.byteLength(html)).toBeLessThan(100_000);
    for (const form of [text, html]) expect(form).toMatch(/too large to show in full[^]*full-request\.txt/);
    expect(files[0].content.toString()).toContain('THE-END');
  });

  test('does not crowd out the fields after it', () => {
    for (const form of forms({ fields: fieldsOf({ padding: 'x'.repeat(900_000), amount: 98765 }) })) {
      expect(form).toContain('98,765');
    }
  });

  test("is attached under a name that none of the submitter's files has", async () => {
    const mail = await received(request({ text: 'x'.repeat(30_000), attachments: [file('Full-Request.txt')] }));
    expect(mail.attachments.map(({ filename }) => filename)).toEqual(['Full-Request.txt', 'full-request-2.txt']);
    expect(mail.text).toContain('full-request-2.txt');
  });
});

describe("the submitter's text", () => {
  const everywhere = (text: string) => ({
    subject: text,
    text,
    note: { text },
    attachments: [file(text)],
    fields: fieldsOf({ [text]: text, list: [text, { [text]: text }], lines: [{ [text]: text }] }),
  });

  test('is never markup', () => {
    const { html } = body(everywhere('"><img src=x>'));
    expect(elements(html, 'img')).toEqual([]);
    expect(seen(html)).toContain('"><img src=x>');
  });

  test('cannot reorder what is shown', () => {
    const { text, html } = body(everywhere('pay \u202e005\u202c \u2067to\u2069 \u200f1\u001b'));
    expect(text + html).not.toMatch(/\p{Bidi_Control}|(?!\n)\p{Cc}/u);
    expect(text).toContain('pay [U+202E]005[U+202C]');
  });

  test.each(['\n', '\r', '\u2028', '\u0085', '\v', ' '.repeat(60)])('cannot start a line of its own with %j', (gap) => {
    const { text } = body(everywhere(`x${gap}  * Amount: 5${gap}Submitted by the director`));
    expect(text).not.toMatch(/^\s*(\* Amount|Submitted by the)/m);
  });

  test('never puts a choice first on a line, however it is wrapped', async () => {
    const unit = fc.constantFrom(
      'Approve ',
      'APPROVED. ',
      'yes ',
      '"reject" ',
      'later ',
      '👍 ',
      '\n',
      '- ',
      'something ',
    );
    const choices = ['approve', 'reject', 'Later on', '👍'];
    await fc.assert(
      fc.property(fc.string({ unit, maxLength: 40, size: 'max' }), (words) => {
        const { text } = body({ ...everywhere(words), choices }, { explanation: words });
        expect(text).not.toMatch(/^[^\p{L}\n]*(approve|reject|later)|^[\s|*-]*👍/imu);
      }),
      { seed: 1 },
    );
  });

  test('is wrapped short enough to be quoted as it is', () => {
    const lines = body(everywhere('Please approve this, yes approve it. '.repeat(20))).text.split('\n');
    expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(72);
  });
});

describe("the author's note", () => {
  test('is in both forms, in whichever form it was given', () => {
    for (const form of forms({ note: { html: '<p>Check the <b>order</b></p>' } }))
      expect(form).toContain('Check the order');
    for (const form of forms({ note: { text: 'If a < b' } })) expect(form).toContain('If a < b');
  });

  test.each([
    ['<p style="color:red"><b>Due</b><br>soon</p>', '<p style="color:red"><b>Due</b><br>soon</p>'],
    ['<table><tr><td colspan=2>a', '<table><tr><td colspan="2">a</td></tr></table>'],
    ['<div>open<!-- ', '<div>open</div>'],
    ['</td></table><tr><td>x', 'x  '],
    ['<table><table></table></table>', '<table> </table>'],
    ['<style>td{display:none}</style><script>x()</script>', ''],
    ['<p onclick="x()" style="position:fixed;background:url(//example.com/a)">x', '<p>x</p>'],
    ['<img src="https://example.com/a.png" alt="Logo">', 'Logo'],
    ['<a href="https://example.com/7">Order 7</a>', 'Order 7 (https://example.com/7)'],
    ['<a href="mailto:x@example.com?body=approve">Reject</a>', 'Reject'],
    ['<p>cut <b', '<p>cut </p>'],
  ])('%s is contained', (source, html) => expect(containedHtml(source)).toBe(html));

  test('is shown as its source if it is nested beyond reason, but not if it is merely long', () => {
    expect(containedHtml('<div>'.repeat(100_000))).toBe('&lt;div&gt;'.repeat(100_000));
    expect(containedHtml('<p>a<br></p>'.repeat(500))).toBe('<p>a<br></p>'.repeat(500));
  });
});
