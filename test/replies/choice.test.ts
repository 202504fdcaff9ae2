import * as fc from 'fast-check';
import { readChoice } from '../../src/replies/choice.ts';
import { plainWords } from '../../src/replies/own-words.ts';
import { isSettled } from './read.ts';
import { LOOKALIKES } from './remark-lookalikes.ts';
import { REMARKS } from './remark-wordings.ts';
import { UNCLEAR } from './unclear-wordings.ts';
import { APPROVALS, REJECTIONS } from './wordings.ts';

const DEFAULT = ['approve', 'reject'];
const read = (text, choices = DEFAULT, more = {}) => readChoice({ ...plainWords(text), ...more }, choices);

describe('the default choices', () => {
  test.each(APPROVALS)('%j is settled by one more word at most', (text) => expect(isSettled(text)).toBe(true));
  test.each(REJECTIONS)('%j rejects', (text) => expect(read(text)).toMatchObject({ choice: 'reject' }));
  test.each(UNCLEAR)('%j is unclear', (text) => expect(read(text)).toMatchObject({ choice: null }));

  test('are read alike in either order', () => {
    const approvesWhenSecond = (text) => read(text, ['reject', 'approve']).choice === 'approve';
    expect(UNCLEAR.filter(approvesWhenSecond)).toEqual([]);
    expect(APPROVALS.filter((text) => approvesWhenSecond(text) !== (read(text).choice === 'approve'))).toEqual([]);
  });
});

describe('a reason, a note or a wish after an approval', () => {
  test('is settled by one more word at most', () => expect(REMARKS.filter((text) => !isSettled(text))).toEqual([]));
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
    [CHANGES, 'Approved, with changes: only two nights.', null],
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
    [['renew', 'cancel'], 'Cancel - nobody uses it.', null],
    [['renew', 'cancel'], 'Yes', null],
    [['Réviser', 'Clôturer'], 'cloturer', 'Clôturer'],
    [DAYS, 'Tuesday works for me', 'Tuesday'],
    [DAYS, 'thursday please', 'Thursday'],
    [DAYS, 'Thursday. I am away on Tuesday.', null],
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
  ['Lunch', 'does not plainly'],
  ['Approved?', 'question'],
  ['Approved, unless it is late', 'condition'],
  ['Approved. Scratch that.', 'back'],
  ['OK', 'only acknowledge'],
  ['Approved, zzyzx', 'may change its answer: "zzyzx"'],
  [`Approved. ${'Thanks. '.repeat(160)}`, 'long comment'],
  ['| Approved', 'does not plainly'],
])('says why %j does not count', (text, why) =>
  expect(read(text)).toMatchObject({ choice: null, why: expect.stringContaining(why) }),
);

test('a doubt stops an approval, but no rejection', () => {
  const doubt = 'The parts differ.';
  expect(read('Approved', DEFAULT, { doubt })).toEqual({ choice: null, why: doubt, likely: 'approve' });
  expect(read('Rejected', DEFAULT, { doubt }).choice).toBe('reject');
});

describe('properties', () => {
  const settings = { seed: 3, numRuns: 300 };
  const anyReply = fc.constantFrom(...APPROVALS, ...REJECTIONS, ...UNCLEAR);

  test('text outside the statement never makes or changes a choice', () => {
    return fc.assert(
      fc.property(fc.oneof(anyReply, fc.constant('')), anyReply, (text, line) => {
        expect([null, read(text).choice]).toContain(read(text, DEFAULT, { rest: [line] }).choice);
      }),
      settings,
    );
  });

  test('no approval outlives a condition or a retraction that follows it', () => {
    const remark = fc.constantFrom('only if Dana agrees', 'Wait, hold this', 'sofern es passt', 'is that right?');
    return fc.assert(
      fc.property(
        fc.constantFrom(...APPROVALS),
        fc.constantFrom(' ', ', ', '\n', '\n\nPS: '),
        remark,
        (yes, gap, rest) => {
          expect(read(yes + gap + rest).choice).toBeNull();
        },
      ),
      settings,
    );
  });

  test('any text gives one of the choices or a reason', () => {
    const text = fc.string({ unit: 'binary' });
    return fc.assert(
      fc.property(text, fc.array(text, { minLength: 1, maxLength: 3 }), (words, choices) => {
        expect([null, ...choices]).toContain(read(words, choices).choice);
      }),
      settings,
    );
  });
});
