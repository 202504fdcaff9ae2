import { maskPossibleTokens } from '../mail/tokens.ts';
import { storableText } from '../model/json.ts';
import type { Extraction, IndexedPassage } from '../store/search/files.ts';
import { Vocabulary } from './words.ts';
import type { FileText } from '../documents/text.ts';

/** Some 5,000 pages. */
const MAX_CHARACTERS = 16_000_000;
const LENGTH = 32_000;
/** A passage repeats the end of the one before, so that a phrase is found even where it crosses between them. */
const OVERLAP = 1500;
const LONGEST_WORD = 200;

export type Extracted = Extraction & { passages: IndexedPassage[]; needsOffice?: true };

/** The first place from here on that is not within a word, if there is one near. */
const breakAt = (text: string, place: number) =>
  place + Math.max(text.slice(place, place + LONGEST_WORD).search(/[^\p{L}\p{M}\p{N}\p{Cs}]/u), 0);

export function passagesOf(text: string): IndexedPassage[] {
  const passages: IndexedPassage[] = [];
  for (let start = 0, end = 0; end < text.length; start = breakAt(text, end - OVERLAP)) {
    end = breakAt(text, start + LENGTH);
    const [passage, vocabulary] = [storableText(text.slice(start, end)), new Vocabulary()];
    passages.push({ text: passage, wording: vocabulary.add(passage), words: vocabulary.toString() });
  }
  return passages;
}

export function extractedFrom({ text, status, reason, needsOffice }: FileText): Extracted {
  const compact = maskPossibleTokens(text).replace(/\s{3,}/g, '\n');
  const passages = passagesOf(compact.slice(0, MAX_CHARACTERS));
  if (compact.length > MAX_CHARACTERS) {
    return { status: 'partial', reason: `Only its first ${MAX_CHARACTERS} characters are indexed.`, passages };
  }
  return { status, reason: reason && storableText(maskPossibleTokens(reason).slice(0, 300)), passages, needsOffice };
}
