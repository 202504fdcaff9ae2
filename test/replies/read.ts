import { readChoice } from '../../src/replies/choice.ts';
import { earlierReply, readReply } from '../../src/replies/confirmation.ts';
import { ownWords } from '../../src/replies/own-words.ts';
import { typedIn } from '../../src/replies/typed.ts';
import { WROTE } from './clients.ts';

export const SENDER = { name: 'Nora Velde', address: 'nvelde@corp.test' };
export const CHOICES = ['approve', 'reject'];
export const QUOTE = `${WROTE}\n> Invoice 77\n> Answer approve or reject.`;

export const wordsOf = (body: object, sender: any = SENDER, known = {}) =>
  ownWords(typedIn({ text: null, html: null, ...body }), sender, known);

export const choiceIn = (body: object, choices = CHOICES) => readChoice(wordsOf(body), choices).choice;

/** Reads replies that are typed above a quote, each after the first in answer to the mail that the one before led to. */
export function converse(
  texts: string[],
  { choices = CHOICES, sender = SENDER, verified = true, known = {} }: any = {},
) {
  let [earlier, last]: any[] = [];
  for (const text of texts) {
    const words = wordsOf({ text: `${text}\n\n${QUOTE}` }, sender, known);
    last = readReply(words, choices, earlier);
    earlier = earlierReply(words, last.reading, choices, {
      senderVerified: verified,
      doubted: !verified,
      before: earlier,
    });
  }
  return { ...last.reading, learned: last.learned };
}

/** It approves at once, or else after one "Yes" with its words as the comment. */
export function isSettled(text: string, options = {}): boolean {
  if (converse([text], options).choice === 'approve') return true;
  const { choice, comment } = converse([text, 'Yes'], options);
  return choice === 'approve' && comment !== '';
}
