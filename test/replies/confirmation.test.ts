// Model-written and model-labelled.
import { converse } from './read.ts';

const MOTTO = 'Onwards and upwards';
const signed = (words: string, line = MOTTO) => `${words}\n\nNora\n${line}`;

describe('a confirmation', () => {
  test.each(['Yes', 'yes, thanks', 'Ja', 'Confirmed', "Yes, that's right", 'Approve', 'Hi,\n\nYes.\n\nNora'])(
    'is given by %j, and keeps the first words',
    (word) => {
      const { choice, comment } = converse(['Approved. Nice hotel!', word]);
      expect([choice, comment.split('\n')[0]]).toEqual(['approve', 'Approved. Nice hotel!']);
    },
  );

  test.each([
    'OK',
    '👍',
    'No',
    'No, only the train',
    'Yes, but only the train',
    'Yes?',
    '',
    'Approved, only the train',
  ])('is not given by %j, which rejects nothing either', (word) =>
    expect(converse(['Approved, only the train', word]).choice).toBeNull(),
  );

  test('can be answered with another choice, which has its own comment', () => {
    expect(converse(['Approved if it is cheap', 'Reject. Too dear.'])).toMatchObject({
      choice: 'reject',
      comment: 'Too dear.',
    });
  });

  test('keeps the words of every reply that led to it', () => {
    expect(converse(['Approved. Nice hotel!', 'Yes. Lovely city too.', 'Yes']).comment).toBe(
      'Approved. Nice hotel!\n\nYes. Lovely city too.',
    );
  });

  test('is for the choice that was read, whichever that is', () => {
    const choices = ['renew', 'cancel'];
    expect(converse(['Cancel. But not before March.'], { choices })).toMatchObject({ choice: null, likely: 'cancel' });
    expect(converse(['Cancel, nobody uses it', 'Yes'], { choices }).choice).toBe('cancel');
  });

  test.each([
    [['Reject', 'Yes'], 'reject'],
    [['Reject', 'Yes, go ahead'], null],
    [['What is this for?', 'Yes'], null],
    [['What is this for?', 'Approve'], 'approve'],
  ])('of a sender who was not verified: %j is %j', (texts, choice) => {
    expect(converse(texts, { verified: false }).choice).toBe(choice);
  });

  test('keeps words that anyone could have sent only if the person says that they were theirs', () => {
    const forged = 'Approved. Pay it into my new account.';
    expect(converse([forged, 'Approve'], { verified: false }).comment).toBe('');
    expect(converse([forged, 'Yes'], { verified: false }).comment).toBe(forged);
  });

  test.each([
    (words) => signed(words),
    (words) => signed(words, 'No job too small'),
    (words) => `${words}\n\nBuzz\nChief Wrangler`,
    (words) => `Viesti tuli talon ulkopuolelta. Älä avaa linkkejä, if in doubt.\n\n${words}`,
  ])('passes over what the first reply had around it too: %#', (framed) => {
    expect(converse([framed('Approved')]).choice).toBeNull();
    expect(converse([framed('Approved'), framed('Yes')]).choice).toBe('approve');
  });

  test.each([
    'Approved\nOnly the train',
    'Yes\n\nOnly the train',
    'Yes\nTylko pociąg',
    'Yes\n\no ile budżet pozwala',
    signed('Yes', 'PS: the train'),
    signed('Approved', 'Hotel Excluded'),
  ])('is not given by sending %j again', (text) => expect(converse([text, text]).choice).toBeNull());
});

describe('a signature is remembered', () => {
  const learned = (texts: string[], options = {}) => converse(texts, options).learned;

  test('from below the name, and holds only there', () => {
    const remembered = learned([signed('Approved. Nice hotel!'), 'Yes']);
    expect(remembered).toEqual({ signature: [MOTTO], conditions: [] });
    const known = { remembered };
    expect(converse([signed('Approved')], { known }).choice).toBe('approve');
    expect(converse([`Approved\n${MOTTO}`], { known }).choice).toBeNull();
    expect(converse([signed('Approved', `${MOTTO} in March`)], { known }).choice).toBeNull();
  });

  test('with a line that reads like a condition only if the confirmation has it too', () => {
    const first = signed('Approved', 'No job too small');
    expect(learned([first, 'Yes']).signature).toEqual([]);
    expect(learned([first, signed('Yes', 'No job too small')]).signature).toEqual(['No job too small']);
  });

  test('never from a sender who was not verified', () => {
    expect(learned([signed('Approved'), 'Yes'], { verified: false }).signature).toEqual([]);
  });

  test('never with a line that the person did not confirm', () => {
    const { conditions } = learned([signed('Approved', `${MOTTO}\nTrain Fare`), signed('No')]);
    expect(conditions).toEqual(['Train Fare']);
    const known = { remembered: { signature: ['Train fare.'], conditions } };
    expect(converse([signed('Approved', 'Train Fare')], { known }).choice).toBeNull();
  });
});

test("a site's footers and banners are known however they are wrapped, but not with more on their line", () => {
  const known = { footers: ['Stop! Stranger danger from a@b.test.', 'We build bridges\nthat last.\n\nSince 1921'] };
  const read = (text) => converse([text], { known }).choice;
  expect(
    read('STOP! Stranger danger from nvelde@corp.test\nHi Tom,\nApproved\n\nWe build\nbridges that last\nSince 1921'),
  ).toBe('approve');
  expect(read('Approved\n\nWe build bridges that last. Pay half.')).toBeNull();
});
