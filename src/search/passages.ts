// Cuts the text of a file into passages, each of which is one row of the index.
import type { FileText } from '../documents/text.ts';
import { maskPossibleTokens } from '../mail/tokens.ts';
import { storableText } from '../model/json.ts';
import type { Extraction, IndexedPassage } from '../store/search/files.ts';
import { Vocabulary } from './words.ts';

/** This is about 5,000 pages. */
const MAX_CHARACTERS = 16_000_000;
const PASSAGE_LENGTH = 32_000;
/** A passage repeats the end of the one before, so that a phrase is found even where it crosses between them. */
const OVERLAP = 1500;
const MAX_WORD_LENGTH = 200;

export type Extracted = Extraction & { passages: IndexedPassage[] };

/** The next boundary between words, or the position itself if there is none nearby. */
const nextBreak = (text: string, position: number) =>
  position + Math.max(text.slice(position, position + MAX_WORD_LENGTH).search(/[^\p{L}\p{M}\p{N}\p{Cs}]/u), 0);

export function passagesOf(text: string): IndexedPassage[] {
  const passages: IndexedPassage[] = [];
  for (let start = 0, end = 0; end < text.length; start = nextBreak(text, end - OVERLAP)) {
    end = nextBreak(text, start + PASSAGE_LENGTH);
    const [passage, vocabulary] = [storableText(text.slice(start, end)), new Vocabulary()];
    passages.push({ text: passage, wording: vocabulary.add(passage), words: vocabulary.toString() });
  }
  return passages;
}

export function extractedFrom({ text, status, reason }: FileText): Extracted {
  const compact = maskPossibleTokens(text).replace(/\s{3,}/g, '\n');
  const passages = passagesOf(compact.slice(0, MAX_CHARACTERS));
  if (compact.length > MAX_CHARACTERS) {
    return { status: 'partial', reason: `Only its first ${MAX_CHARACTERS} characters are indexed.`, passages };
  }
  return { status, reason: reason && storableText(maskPossibleTokens(reason).slice(0, 300)), passages };
}
