import { readChoice } from '../../src/replies/choice.ts';
import { readSubject } from '../../src/replies/subject.ts';
import { CHOICES, SENDER, wordsOf } from './read.ts';

function read(subject: string, known = {}) {
  const { words } = readSubject(wordsOf({ text: 'Approved' }, SENDER, known), subject, { subject: 'PO: Two ladders' });
  return { choice: readChoice(words, CHOICES).choice, typed: words.typed };
}

test.each([
  'Re: PO: Two ladders',
  'RE: Two lad ders',
  'AW: [EXTERN] Re[2]: PO: Two ladders',
  '回复：PO: Two ladders',
  '***SPAM*** Re: PO: [EXT] Two ladders [Ticket #4711]',
  'Re: PO: Two ladders [SEC=OFFICIAL]',
])('%j adds no words', (subject) => expect(read(subject)).toEqual({ choice: 'approve', typed: 'Approved' }));

test.each([
  'Re: PO: Two ladders - just one',
  'NO: Two ladders',
  'Re: PO: Two [short] ladders',
  '[ON HOLD] Re: PO: Two ladders',
  'Re: PO: Two ladders?',
  'Re: PO: Two ladders (200)',
])('%j stops an approval, and is kept', (subject) => {
  expect(read(subject)).toEqual({ choice: null, typed: `Subject: ${subject}\n\nApproved` });
});

test("a gateway's own tag adds no words once it is among the site's footers", () => {
  expect(read('[Outsider] Re: PO: Two ladders').choice).toBeNull();
  expect(read('[Outsider] Re: PO: Two ladders', { footers: ['[Outsider]'] }).choice).toBe('approve');
});

test.each([
  ['Invoice 77', 'Invoice 77 is approved.', 'approve'],
  ['Invoice 77 from Acme', 'I hereby approve invoice 77.', 'approve'],
  ['Rechnung 77', 'Rechnung 77 ist freigegeben.', 'approve'],
  ['Invoice 77', 'Invoice 78 is approved.', null],
  ['Invoice 77', 'Approved 77', null],
  ['Invoice 77 and 78', 'Invoice 77 is approved.', null],
  ['Expenses 500', 'Approved expenses 500', null],
])('under the subject %j, %j gives %j', (subject, text, choice) => {
  const { words } = readSubject(wordsOf({ text }, SENDER), `Re: ${subject}`, { subject });
  expect(readChoice(words, CHOICES).choice).toBe(choice);
});
