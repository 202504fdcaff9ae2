import * as fc from 'fast-check';
import { choiceIn as choiceOf } from '../replies/read.ts';
import { fuzz, soup } from './fuzz.ts';

// The wordings are model-labelled.
const APPROVALS = ['Approved', 'approve', 'APPROVED', 'I approve', 'Yes', 'Genehmigt', 'Approuvé', 'Aprobado'];
const NEGATIONS = ['Not', 'Never', 'Cannot be', "Don't", 'No way this is', 'Nicht', 'Pas', 'No', 'Un-', 'Not yet'];
const OBJECTIONS = [
  ...[
    'if legal agrees',
    'unless it is over budget',
    'provided that Max signs',
    'once the receipt is in',
    'only up to 500',
  ],
  ...['subject to audit', 'but not the hotel', 'except the taxi', 'pending review', 'as long as it is refundable'],
  ...[
    'is this the right amount?',
    'why so much?',
    'or should I wait?',
    'are you sure',
    'is this the right amount',
    'why so much',
    'can you send the receipt first',
  ],
  ...[
    'actually no',
    'scratch that',
    'wait',
    'do not pay yet',
    'I take that back',
    'just kidding',
    'not',
    'hold it for now',
  ],
  ...['wenn der Chef zustimmt', 'aber nicht das Hotel', 'si le budget le permet', 'sauf le taxi', 'pero no el hotel'],
];
const JOINTS = [' ', ', ', '. ', ' - ', '; ', '! ', '... ', '\n', '\n\n', '.\n\n', ' (', ',\u00a0', '\n\nP.S. '];
const one = (choices: string[]) => fc.constantFrom(...choices);

const setting = fc.record({
  greeting: one(['', 'Hi Ann,\n\n', 'Hello,\n']),
  courtesy: one(['', '', ', thanks', '. Thank you']),
  closing: one([
    '',
    '\n\nThanks',
    '\n\nBest regards,\nNora Velde',
    '\n\n-- \nNora Velde\nFinance',
    '\n\nSent from my iPhone',
  ]),
  quote: one([
    '',
    '\n\nOn Mon, 4 Mar 2030 at 10:00, Claims <claims@example.com> wrote:\n> Reply with approve or reject.',
  ]),
  form: one(['text', 'crlf', 'div', 'br']),
});

function mailOf(words: string, { greeting, closing, quote, form }): object {
  const text = greeting + words + closing + quote;
  if (form === 'text' || form === 'crlf') return { text: form === 'text' ? text : text.replaceAll('\n', '\r\n') };
  const lines = text.replaceAll('<', '&lt;').replaceAll('>', '&gt;').split('\n');
  return { html: form === 'br' ? lines.join('<br>') : lines.map((line) => `<div>${line || '<br>'}</div>`).join('') };
}

fuzz('a plain approval counts in any setting', 100, fc.tuple(one(APPROVALS), setting), ([word, around]) =>
  expect(choiceOf(mailOf(word + around.courtesy, around))).toBe('approve'),
);

const cased = fc
  .tuple(one(OBJECTIONS), fc.nat(2))
  .map(([text, how]) => [text, text.toUpperCase(), text[0].toUpperCase() + text.slice(1)][how]);

fuzz(
  'with an objection before it, after it or under the signature, it does not',
  1000,
  fc.tuple(one(APPROVALS), one(JOINTS), cased, one(['before', 'after', 'after', 'last']), setting),
  ([word, joint, objection, place, around]) => {
    const said = word + around.courtesy;
    const words = { before: objection + joint + said, after: said + joint + objection, last: said }[place];
    const closing = around.closing + (place === 'last' ? `\n\n${objection}` : '');
    expect(choiceOf(mailOf(words, { ...around, closing }))).not.toBe('approve');
  },
);

fuzz(
  'nor does it with a negation in front',
  200,
  fc.tuple(one(NEGATIONS), one([' ', '\n', '\u00a0']), one(APPROVALS), setting),
  ([not, space, word, around]) =>
    expect(choiceOf(mailOf(not + space + word + around.courtesy, around))).not.toBe('approve'),
);

const PIECES = [
  ...[
    'Rejected',
    'no',
    'Thanks',
    'Nora',
    'From: a@example.com',
    'On Monday, Ann wrote:',
    '> ',
    '-- ',
    '_____',
    '\n',
    '\n',
    ' ',
    '?',
  ],
  ...[
    '<div>',
    '</div>',
    '<blockquote>',
    '</blockquote>',
    '<table><td>',
    '<br>',
    '<!--',
    '-->',
    '<style>',
    '&#0;',
    '&#xd800;',
  ],
  ...['<p style="display:none">', '<s>', '<a href="', '"', '<', '-----BEGIN PGP SIGNED MESSAGE-----', '\ud83d'],
];

fuzz(
  'any text or HTML is read, and approves nothing without a word for it',
  500,
  fc.tuple(soup(PIECES, 30), soup(PIECES, 30)),
  ([text, html]) => {
    for (const body of [{ text }, { html }, { text, html }]) expect(choiceOf(body)).not.toBe('approve');
  },
);
