import { open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { hasMoreValues } from '../../src/api/request-body.ts';
import { mailSetFromXml } from '../../src/api/mail-set-xml.ts';
import { readUsers } from '../../src/people/users-csv.ts';
import { mboxEntry, messageIn, readSpan, spansIn } from '../../src/archive/mbox.ts';
import { FieldSheet } from '../../src/archive/field-sheet.ts';
import { importRows } from '../../src/authoring/csv/import-rows.ts';
import { Calendar } from '../../src/engine/calendar.ts';
import { addDuration, parseDuration } from '../../src/engine/duration.ts';
import { outlineOf } from '../../src/mail/mime/outline.ts';
import { folded, wildcard } from '../../src/mail/wildcard.ts';
import { allParts, streamPart } from '../../src/mail/in/stored-message.ts';
import { parseMoment } from '../../src/model/time.ts';
import { parseDecimal, isoDate } from '../../src/runtime/spreadsheet.ts';
import { emptyFolder } from '../support/database.ts';
import { damaged, fuzz, orRefused, soup } from './fuzz.ts';

describe('times', () => {
  const [calendar, start] = [new Calendar(), Date.parse('2030-03-04T10:00:00Z')];
  const amount = fc.constantFrom('0', '1', '36', '1.5', '1,5', '0.0001', '2999', '9'.repeat(20), '-1', '1e3', '');
  const term = fc.tuple(
    amount,
    fc.constantFrom(...'y mo M w d D h H m s S ms bd bh T'.split(' '), ' business days'),
    soup([' ', ''], 1),
  );
  const durations = fc
    .tuple(fc.constantFrom('', '', 'P', 'PT'), fc.array(term, { maxLength: 2 }))
    .map((all) => all.flat(2).join(''));

  fuzz('a duration is refused, or leads to a whole moment that is no earlier', 1000, durations, (text) => {
    const duration = parseDuration(text);
    const end = duration ? addDuration(start, duration, calendar) : start;
    expect(Number.isSafeInteger(end) && end >= start).toBe(true);
  });

  const moments = fc
    .constantFrom('2027-03-31T09:00:00.123+02:00', '0001-01-01T00:00+14:00', '9999-12-31T24:00-12:00', '2028-02-29')
    .chain((text) => fc.oneof(fc.constant(text), damaged(text, [...'0129-:TZ+.W'.split(''), '[Europe/Paris]'])));

  fuzz('a moment is refused, or lies in the years 1 to 9999', 1000, moments, async (text) => {
    const moment = await orRefused(() => parseMoment('until', text, 'end'));
    if (moment) expect(moment.toISOString()).toMatch(/^(?!0000)\d{4}-/);
  });
});

fuzz(
  'a wildcard matches the text that it was made from',
  500,
  fc.array(fc.tuple(soup('a*?\\.[(^$+{|'.split(''), 3), fc.boolean())),
  (pieces) => {
    const texts = pieces.map(([piece]) => `x${piece}x`);
    const pattern = texts.map((text, index) => (pieces[index][1] ? '*' : text.replace(/[*?\\]/g, '\\$&'))).join('');
    expect(wildcard(pattern)(folded(texts.join('')))).toBe(true);
  },
);

describe('imports', () => {
  const lines = [
    'From ',
    'From a@example.com Mon Mar  4 10:00:00 2030',
    '>',
    'From',
    'To: a@example.com',
    '\n',
    '\n',
    '\r\n',
    'F',
  ];
  const messages = fc.array(
    soup(lines).map((body) => `Subject: Hello\n${body}\n`),
    { minLength: 1, maxLength: 4 },
  );

  fuzz(
    'an mbox gives back the messages that went in, however they were cut',
    100,
    fc.tuple(messages, fc.integer({ min: 1, max: 9 })),
    async ([texts, size]) => {
      const { dataDir, remove } = await emptyFolder();
      const cut = (bytes: Buffer) =>
        Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) => bytes.subarray(n * size, (n + 1) * size));
      const entries = texts.map((text) => buffer(mboxEntry(cut(Buffer.from(text)), null, '2030-03-04T10:00:00Z')));
      await writeFile(join(dataDir, 'mbox'), Buffer.concat(await Promise.all(entries)));
      const [file, found] = [await open(join(dataDir, 'mbox')), []];
      for await (const span of spansIn(file)) found.push(messageIn(await readSpan(file, span)).toString());
      await file.close().then(remove);
      expect(found).toEqual(texts);
    },
  );

  const marks = [
    ',',
    ';',
    '\t',
    '"',
    '""',
    '\n',
    '\r\n',
    '__proto__',
    'constructor',
    'email',
    'file',
    '=1',
    'sep=;',
    '31/02',
  ];
  for (const [name, sheet, read] of [
    [
      'users',
      'email,name,roles,active,delegate until,properties.cost\nann@example.com,"Ann, A",a;b,yes,2027-03-31,7\n',
      (csv) => readUsers(csv, undefined),
    ],
    [
      'fields',
      'file,subject,amount\na.pdf,"One\ntwo",12.50\nb.pdf,,3\n',
      (csv) => new FieldSheet('/a.csv', Buffer.from(csv)),
    ],
    [
      'rows',
      'event,state,condition,newState,after,by\nonCreate,,"a, b",Open,,\nonTimer,Open,,Shut,2d,role:x\n',
      importRows,
    ],
  ] as [string, string, (csv: string) => unknown][]) {
    fuzz(`a damaged sheet of ${name} is read or refused`, 150, damaged(sheet, marks), (csv) =>
      orRefused(() => read(csv)),
    );
  }

  fuzz(
    'a cell gives a finite number, a real date, or a refusal',
    300,
    soup([...'019.,-+ /'.split(''), '2027', '000', 'Mar'], 7),
    async (cell) => {
      expect(Number.isFinite((await orRefused(() => parseDecimal(cell, undefined))) ?? 0)).toBe(true);
      expect((await orRefused(() => isoDate(cell, 'dmy'))) ?? '2027-03-31').toMatch(/^\d{4}-\d\d-\d\d/);
    },
  );
});

describe('bodies', () => {
  const set =
    '<?xml version="1.0"?><set held="1"><messages><message><to>a@example.com</to><html><![CDATA[<b>]]></html><attachment filename="a"/></message></messages></set>';
  const tags = [
    '<',
    '>',
    '<message>',
    '</message>',
    '<to/>',
    '<messages/>',
    '<__proto__/>',
    ' to="a"',
    '&amp;',
    '&#0;',
    '&x;',
    '<!DOCTYPE a>',
    ' encoding="utf-16"',
    '<!--a-->',
  ];

  fuzz('a damaged XML mail set is read or refused', 500, damaged(set, tags), (xml) =>
    orRefused(() => mailSetFromXml(Buffer.from(xml))),
  );

  fuzz('text in an XML mail set stays that text', 200, soup(['<', '&', ']]>', '"', 'a', '&amp;']), async (given) => {
    const text = given.replaceAll('\0', '');
    const escaped = text.replace(/[<>&\r]/g, (mark) => `&#${mark.charCodeAt(0)};`);
    expect(await mailSetFromXml(Buffer.from(`<set><message><text>${escaped}</text></message></set>`))).toEqual({
      messages: [{ text }],
    });
  });

  fuzz(
    'the values of JSON are counted, whatever its strings hold',
    300,
    fc.array(soup('"\\,[{'.split('')), { minLength: 1 }),
    (texts) => {
      const json = Buffer.from(JSON.stringify(texts));
      expect([hasMoreValues(json, texts.length - 1), hasMoreValues(json, texts.length)]).toEqual([true, false]);
    },
  );
});

describe('part numbers', () => {
  const { tree } = fc.letrec<{ tree: any }>((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc.stringMatching(/^[a-z]{1,9}$/),
      fc.array(tie('tree'), { minLength: 1, maxLength: 3 }),
      fc.record({ encloses: tie('tree') }),
    ),
  }));

  function mimeOf(part: any, id = 'b'): string {
    if (typeof part === 'string') return `Content-Transfer-Encoding: base64\r\n\r\n${btoa(part)}`;
    if (part.encloses)
      return `Content-Type: message/rfc822\r\n\r\nSubject: Inner\r\n${mimeOf(part.encloses, `${id}e`)}`;
    const parts = part.map((one, index) => `--${id}.\r\n${mimeOf(one, id + index)}\r\n`);
    return `Content-Type: multipart/mixed; boundary="${id}."\r\n\r\n${parts.join('')}--${id}.--`;
  }

  /** RFC 3501 §6.4.5. */
  const leavesOfMessage = (body: any, prefix = '') =>
    [body].flat().flatMap((part, index) => leavesOf(part, `${prefix}${index + 1}`));
  const leavesOf = (part: any, number: string) =>
    typeof part === 'string' ? [[number, part]] : leavesOfMessage(part.encloses ?? part, `${number}.`);

  async function partsIn(mime: string) {
    const raw = Buffer.from(mime);
    const stored = {
      async *stream(start: number, end: number) {
        yield raw.subarray(start, end);
      },
    };
    const parts = allParts(await outlineOf(raw));
    return Promise.all(parts.map(async (part) => ({ ...part, content: await buffer(streamPart(stored, part)) })));
  }

  fuzz('each leads to the content that IMAP would give', 100, tree, async (body) => {
    const leaves = (await partsIn(mimeOf(body))).filter(({ parts }) => parts.length === 0);
    expect(leaves.map(({ number, content }) => [number, content.toString()])).toEqual(leavesOfMessage(body));
  });

  const broken = tree.chain((body) =>
    damaged(mimeOf(body), ['\r\n', '--b.', '--b.--', '--b0.', '=', 'Content-Type: message/rfc822\r\n']),
  );
  fuzz('in damaged mail they are unique, and each part has the size that it states', 150, broken, async (mime) => {
    const parts = await partsIn(mime);
    expect(new Set(parts.map(({ number }) => number)).size).toBe(parts.length);
    expect(parts.map(({ content }) => content.length)).toEqual(parts.map(({ size }) => size));
  });
});
