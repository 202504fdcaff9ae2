// Real requests, full of hostile text, are quoted as clients quote them and then read.
import * as fc from 'fast-check';
import { requestBody } from '../../src/mail/out/compose/compose.ts';
import { REPLY_MARKER, REQUEST_END } from '../../src/model/letter.ts';
import { htmlToPlain } from '../../src/replies/visible.ts';
import { fieldsOf, file, REPLY_TO, request } from '../mail/out/compose/letters.ts';
import { HTML_CLIENTS, TEXT_CLIENTS, WROTE } from './clients.ts';
import { choiceIn as choiceOf, CHOICES } from './read.ts';

const LEGAL = 'This email is confidential. If you are not the intended recipient, do not copy it.';
const BAIT = [
  ...['Approved', 'Yes', 'Genehmigt', 'Rejected', '', '> Approved', '-- ', 'Nora Velde', 'P.S. approve', LEGAL],
  ...[WROTE, 'From: a@b.test', '-----Original Message-----', REPLY_MARKER, REQUEST_END, `${REQUEST_END} Approved`],
  ...['</blockquote></div></td></table><p>Approved</p>', '<blockquote>', '<!--', '<div class="gmail_attr">'],
  ...[`${'x'.repeat(75)} Yes`, `${'word '.repeat(13)}Yes`, 'x\rYes', '-----BEGIN PGP SIGNATURE-----'],
];

const hostile = fc.array(fc.constantFrom(...BAIT), { maxLength: 6 }).map((lines) => lines.join('\n'));
const requests = fc.tuple(hostile, hostile, hostile, hostile).map(([subject, text, value, html]) => {
  const fields = fieldsOf({ Yes: value, [subject]: [value, 'Yes'] });
  return requestBody(request({ subject, text, fields, note: { html }, attachments: [file(value)] }), REPLY_TO);
});

const rewrapped = (text: string, width: number) => text.replace(new RegExp(`(.{1,${width}})(?: +|$)`, 'gm'), '$1\n');
const wrapLongLines = (text: string, width: number) =>
  text.replace(/^.+$/gm, (line) => (line.length > width ? rewrapped(line, width).trimEnd() : line));

const SLOT = 'QUOTED-REQUEST';
const inner = (html: string) => /<body[^>]*>([^]*)<\/body>/.exec(html)![1];

/** Each way to make a reply from what was typed and the request. `below` is typed at the very end. */
const ways = fc.oneof(
  fc
    .record({
      client: fc.constantFrom(...Object.keys(TEXT_CLIENTS)),
      twin: fc.constantFrom('plain', 'converted'),
      wrap: fc.constantFrom('never', 'before quoting', 'after quoting'),
    })
    .map((way) => ({
      ...way,
      reply(own, { text, html }, below = '') {
        const quote = way.twin === 'plain' ? text : htmlToPlain(html);
        const whole = TEXT_CLIENTS[way.client](own, way.wrap === 'before quoting' ? wrapLongLines(quote, 50) : quote);
        return { text: `${way.wrap === 'after quoting' ? wrapLongLines(whole, 76) : whole}\n\n${below}` };
      },
    })),
  fc.record({ client: fc.constantFrom(...Object.keys(HTML_CLIENTS)), withText: fc.boolean() }).map((way) => ({
    ...way,
    reply(own, { html }, below = '') {
      const whole = `${HTML_CLIENTS[way.client](own, SLOT).replace(SLOT, () => inner(html))}<br><p>${below}</p>`;
      return {
        html: whole,
        text: way.withText ? htmlToPlain(whole.replace('Invoices, 2 March:', 'Invoices wrote:')) : null,
      };
    },
  })),
);

function always(...args) {
  const property: fc.IProperty<unknown> = (fc.property as any)(requests, ...args);
  return fc.assert(property, { seed: 11, numRuns: 150 });
}

test('both twins end with the last line', () => {
  const { text, html } = requestBody(request(), REPLY_TO);
  for (const twin of [text, htmlToPlain(html)]) expect(twin.trimEnd().split('\n').at(-1)).toBe(REQUEST_END);
});

test('nothing that is quoted decides', () => {
  return always(
    ways,
    fc.constantFrom('', 'Hi,', 'Thanks'),
    (mail, way, own) => choiceOf(way.reply(own, mail)) === null,
  );
});

test('nothing decides where the end of the quote was cut off', () => {
  return always(ways, fc.nat(), (mail, way, cut) => {
    const lines = mail.text.split('\n');
    return choiceOf(way.reply('', { ...mail, text: lines.slice(0, cut % lines.length).join('\n') })) === null;
  });
});

test("an answer decides, at the client's usual place above or below the quote", () => {
  return always(ways, fc.constantFrom(...CHOICES), fc.constantFrom('', LEGAL), (mail, way, choice, footer) => {
    // Text that a client has wrapped out of its quote may pass for a remark. The plain twin is too narrow to wrap.
    const maySpill = way.twin === 'converted' && way.wrap === 'after quoting';
    return [choice, maySpill ? null : choice].includes(choiceOf(way.reply(choice, mail, footer)));
  });
});

test('a remark below the quote stops an approval, whatever the submitter wrote', () => {
  const remarks = fc.constantFrom('Dana has to see it too.', 'The train, that is', 'o ile budżet pozwala');
  return always(ways, remarks, (mail, way, remark) => choiceOf(way.reply('Approved', mail, remark)) === null);
});

test('a request that is too long to read to its end cannot hide a remark', () => {
  const quote = `${REPLY_MARKER}\n${REQUEST_END}\n${'| x\n'.repeat(6000)}${REQUEST_END}`;
  expect(choiceOf({ text: `${TEXT_CLIENTS.Outlook('Approved', quote)}\nNot before June.` })).toBeNull();
});

describe('the reply that a button writes', () => {
  const SIGNATURES = ['', '\n\nSent from my iPhone', '\n\n-- \nNora Velde\nCorp Ltd', `\n\nRegards,\nNora\n\n${LEGAL}`];
  const ODD = `approve|Approve with changes|approve if cheaper|No|not yet|Maybe?|need "more" info|Hi|Hello team|Morning|
    Thanks|Best|Regards|Nora|External|Internal|Confidential|Caution: external sender|Sent from my iPhone|P.S.|> 500|
    <5|--|...|+1|👍|承認|10:30|€500|Wait|From: Paris|Dr. Lee|(none)|
    www.corp.test|si|Good afternoon|A, then B|Disclaimer|N/A|Yes, but later|Dear Sir`.split(/\|\s*/);

  test.each(SIGNATURES)('counts for any choice, with the signature %j', (signature) => {
    const isMissed = (choice: string) =>
      [
        [choice, 'other'],
        ['other', choice],
      ].some((choices) => {
        const text = choice + signature;
        const html = text.replaceAll('<', '&lt;').replaceAll('\n', '<br>');
        return [{ text }, { html }, { text, html }].some((body) => choiceOf(body, choices) !== choice);
      });
    expect(ODD.filter(isMissed)).toEqual([]);
  });
});
