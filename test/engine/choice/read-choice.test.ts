import * as fc from 'fast-check';
import { readChoice } from '../../../src/engine/choice/read-choice.ts';
import { LOOKALIKES } from './remark-lookalikes.ts';
import { REMARKS } from './remark-wordings.ts';
import { UNCLEAR } from './unclear-wordings.ts';
import { APPROVALS, REJECTIONS } from './wordings.ts';

const DEFAULT = ['approve', 'reject'];
const read = (text, choices = DEFAULT, more = {}) => readChoice({ text, margin: '', doubt: null, ...more }, choices);

describe('the default choices', () => {
  test.each(APPROVALS)('%j approves', (text) => expect(read(text)).toMatchObject({ choice: 'approve' }));
  test.each(REJECTIONS)('%j rejects', (text) => expect(read(text)).toMatchObject({ choice: 'reject' }));
  test.each(UNCLEAR)('%j is unclear', (text) => expect(read(text)).toMatchObject({ choice: null }));

  test('are read alike in either order', () => {
    const approvesWhenSecond = (text) => read(text, ['reject', 'approve']).choice === 'approve';
    expect(UNCLEAR.filter(approvesWhenSecond)).toEqual([]);
    expect(APPROVALS.filter((text) => !approvesWhenSecond(text))).toEqual([]);
  });
});

describe('a reason, a note or a wish after an approval', () => {
  test.each(REMARKS)('%j approves', (text) => expect(read(text)).toMatchObject({ choice: 'approve' }));
  test.each(LOOKALIKES)('%j is unclear', (text) => expect(read(text)).toMatchObject({ choice: null }));

  test.each([' if Dana agrees', ' only', '?', ' sofern es passt', ' o ile budżet pozwala'])('ends at %j', (ending) => {
    expect(REMARKS.filter((text) => read(text.replace(/[.!]?$/, ending)).choice)).toEqual([]);
  });
});

describe('custom choices (model-labelled)', () => {
  const INFO = ['approve', 'reject', 'need more info'];
  const CHANGES = ['approve', 'approve with changes', 'reject'];
  const DAYS = ['Tuesday', 'Thursday', 'No preference'];

  test.each([
    [INFO, 'Need more info', 'need more info'],
    [INFO, 'NEED MORE INFO: who went, and why?', 'need more info'],
    [INFO, 'need-more-info', 'need more info'],
    [INFO, 'Need more\ninfo on the hotel.', 'need more info'],
    [INFO, 'Need more info before I can approve.', 'need more info'],
    [INFO, 'Need more time', null],
    [INFO, 'Need more info?', null],
    [INFO, 'Approved. Need more info on the taxi.', null],
    [['approve', 'needMoreInfo'], 'Need more info.', 'needMoreInfo'],
    [['approve', 'need_info'], 'need info', 'need_info'],
    [CHANGES, 'Approve', 'approve'],
    [CHANGES, 'Approve with changes', 'approve with changes'],
    [CHANGES, 'Approved, with changes: only two nights.', 'approve with changes'],
    [CHANGES, 'Approve with changes if Dana agrees', null],
    [CHANGES, 'Approve with changes. Is that OK?', null],
    [CHANGES, 'Approve with some changes', null],
    [CHANGES, 'Approve.\nWith changes.', null],
    [['approve with changes', 'reject'], 'Approved', null],
    [['yes', 'no'], 'Yes please', 'yes'],
    [['yes', 'no'], 'Approved', 'yes'],
    [['yes', 'no'], 'Oui', 'yes'],
    [['yes', 'no'], 'Yes, I saw it', null],
    [['yes', 'no'], 'No, I am away then.', 'no'],
    [['yes', 'no'], 'No idea', null],
    [['no', 'yes'], 'Yes, if I can', null],
    [['Genehmigen', 'Ablehnen'], 'Approved', 'Genehmigen'],
    [['Genehmigen', 'Ablehnen'], 'Nein.', 'Ablehnen'],
    [['accept', 'approve', 'reject'], 'approve', 'approve'],
    [['accept', 'approve', 'reject'], 'yes', null],
    [['renew', 'cancel'], 'Renew, thanks.', 'renew'],
    [['renew', 'cancel'], 'Renew if the price holds', null],
    [['renew', 'cancel'], 'Cancel - nobody uses it.', 'cancel'],
    [['renew', 'cancel'], 'Yes', null],
    [['Réviser', 'Clôturer'], 'cloturer', 'Clôturer'],
    [DAYS, 'Tuesday works for me', 'Tuesday'],
    [DAYS, 'thursday please', 'Thursday'],
    [DAYS, 'Thursday. I am away on Tuesday.', 'Thursday'],
    [DAYS, "Thursday doesn't work", null],
    [DAYS, 'Thursday is out', null],
    [DAYS, 'Thursday no', null],
    [DAYS, 'Thursday or Tuesday', null],
    [DAYS, 'Tuesday, Thursday', null],
    [DAYS, 'No preference', 'No preference'],
    [DAYS, 'No', null],
    [['10:00', '10:30'], '10:30, thanks', '10:30'],
    [['1', '2', '12'], '12', '12'],
    [['1', '2', '12'], '1, 2', null],
    [['C', 'C++', 'C#'], 'C#', 'C#'],
    [['C', 'C++', 'C#'], 'c++', 'C++'],
    [['👍', '👎'], '👍', '👍'],
    [['👍', '👎'], '👎', '👎'],
    [['承認', '却下'], '承認。', '承認'],
    [['承認', '却下'], '承認しません', null],
  ])('%j: %j is %j', (choices, text, choice) => expect(read(text, choices)).toMatchObject({ choice }));
});

test.each([
  ['Approved', ''],
  ['**Approved!**', ''],
  ['Approved - use PO 7.', 'use PO 7.'],
  ['Yes, approved. Enjoy!', 'Enjoy!'],
  ['Rejected.\n\nToo dear.\nTry again.', 'Too dear.\nTry again.'],
  ['Reject: -40 is no amount', '-40 is no amount'],
  ['Refusé : déjà payé', 'déjà payé'],
])('the comment of %j is %j', (text, comment) => expect(read(text)).toMatchObject({ comment }));

test.each([
  ['', 'no words'],
  ['Lunch', 'does not open'],
  ['Approved?', 'question'],
  ['Approved, unless it is late', 'condition'],
  ['Approved. Scratch that.', 'back'],
  ['Yes, seen', 'plain yes'],
  ['Approved, zzyzx', 'not be understood'],
  [`Approved. ${'Thanks. '.repeat(60)}`, 'long comment'],
  ['| Approved', 'does not open'],
])('says why %j does not count', (text, why) =>
  expect(read(text)).toEqual({ choice: null, why: expect.stringContaining(why) }),
);

test('a doubt stops an approval and no other choice', () => {
  const doubt = 'The parts differ.';
  expect(read('Approved', DEFAULT, { doubt })).toEqual({ choice: null, why: doubt });
  expect(read('Rejected', DEFAULT, { doubt }).choice).toBe('reject');
});

test.each([
  ['Head of Risk Review\nAcme SE\nNo. 5 Still Lane, Boston, MA', 'approve'],
  ['Responsable des achats\nDirectora de compras', 'approve'],
  ['If you are not the intended recipient, do not read this message but delete it and tell the sender.', 'approve'],
  ['DO NOT PAY YET', null],
  ['only if it is under 500', null],
  ['On Hold', null],
  ['Wait', null],
  ['sofern das Budget reicht', null],
  ['如果有发票', null],
])('with the margin %j, an approval is %j', (margin, choice) => {
  expect(read('Approved', DEFAULT, { margin }).choice).toBe(choice);
});

describe('properties', () => {
  const settings = { seed: 3, numRuns: 300 };
  const anyReply = fc.constantFrom(...APPROVALS, ...REJECTIONS, ...UNCLEAR);

  test('the margin never makes or changes a choice', () => {
    fc.assert(
      fc.property(fc.oneof(anyReply, fc.constant('')), anyReply, (text, margin) => {
        expect([null, read(text).choice]).toContain(read(text, DEFAULT, { margin }).choice);
      }),
      settings,
    );
  });

  test('no approval outlives a condition or a retraction that follows it', () => {
    const remark = fc.constantFrom('only if Dana agrees', 'Wait, hold this', 'sofern es passt', 'is that right?');
    fc.assert(
      fc.property(fc.constantFrom(...APPROVALS), fc.constantFrom(' ', ', ', '\n', '\n\nPS: '), remark, (...parts) => {
        expect(read(parts.join('')).choice).toBeNull();
      }),
      settings,
    );
  });

  test('any text gives one of the choices or a reason', () => {
    const text = fc.string({ unit: 'binary' });
    fc.assert(
      fc.property(text, fc.array(text, { minLength: 1, maxLength: 3 }), (words, choices) => {
        expect([null, ...choices]).toContain(read(words, choices).choice);
      }),
      settings,
    );
  });
});
