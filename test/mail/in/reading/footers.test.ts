import { readChoice } from '../../../../src/engine/choice/read-choice.ts';
import { ownWords } from '../../../../src/mail/in/reading/own-words.ts';
import { WROTE } from './clients.ts';
import { FOOTERS, REMARKS_IN_LEGAL_WORDS } from './footers.ts';

const SENDER = { name: 'Nora Velde', address: 'nvelde@corp.test' };
const QUOTE = `${WROTE}\n> Invoice 77\n> Answer approve or reject.`;

const choiceOf = (text) => readChoice(ownWords({ text, html: null }, SENDER), ['approve', 'reject']).choice;

describe.each([
  ['above the quote', (text) => `Approved\n\n${text}\n\n${QUOTE}`],
  ['in a marked signature', (text) => `Approved\n\n-- \nNora Velde\n${text}\n\n${QUOTE}`],
  ['below the quote', (text) => `Approved\n\n${QUOTE}\n\n${text}`],
])('%s', (_, replyWith) => {
  test.each(FOOTERS)('%j leaves an approval whole, and a postscript after it does not', (footer) => {
    expect(choiceOf(replyWith(footer))).toBe('approve');
    expect(choiceOf(replyWith(`${footer}\nPS: get the receipt first`))).toBeNull();
  });

  test.each(REMARKS_IN_LEGAL_WORDS)('%j is no footer', (remark) => expect(choiceOf(replyWith(remark))).toBeNull());
});
