import type { OwnWords, Reading } from '../../model/message.ts';

const SYNONYMS = new Map([
  ['approve', ['approved', 'yes']],
  ['reject', ['rejected', 'no', 'denied', 'decline']],
]);

/** The choice that a person's own words open with. `choices[0]` is the one that needs agreement. */
export function readChoice(words: OwnWords, choices: readonly string[]): Reading {
  const [opening = '', ...rest] = words.text.split(/[.,!:\n]/);
  const said = opening.trim().toLowerCase();
  const choice = choices.find((one) => one.toLowerCase() === said || SYNONYMS.get(one)?.includes(said));
  if (choice === undefined) return { choice: null, why: 'The reply does not open with one of the choices.' };
  if (choice === choices[0] && words.doubt) return { choice: null, why: words.doubt };
  if (choice === choices[0] && /\?|\b(?:if|but|wait|not|will)\b/i.test(words.text)) {
    return { choice: null, why: 'The reply reads as a question or a condition.' };
  }
  return { choice, comment: rest.length > 0 ? words.text.slice(opening.length + 1).trim() : '' };
}
