import { english } from './languages/english.ts';
import { dutch, french, german, italian, portuguese, spanish } from './languages/european.ts';
import type { Language } from './languages/language.ts';
import { asian, centralAndEastern, nordic } from './languages/others.ts';

const LANGUAGES = [english, german, french, spanish, dutch, italian, portuguese, nordic, centralAndEastern, asian];

/** The source of a pattern that matches any entry of these lists, in any language, the longest first. */
export function anyOf(...lists: (keyof Language)[]): string {
  const entries = LANGUAGES.flatMap((language) => lists.flatMap((list) => language[list]?.split(/,\s+/) ?? []));
  return `(?:${[...new Set(entries)].sort((one, other) => other.length - one.length).join('|')})`;
}

/** The edges of a word. `\b` knows no accented letters, and Chinese and Japanese have no edges. */
export const START = '(?<![a-zß-ÿа-я])';
export const END = '(?![a-zß-ÿа-я])';

export const ADDRESS = /[\w.+=-]@[\w-]{1,63}\.\w/;

/** A pattern that is blind to case, written without doubled backslashes. Line breaks in it are left out. */
export function pattern(strings: TemplateStringsArray, ...parts: string[]): RegExp {
  return new RegExp(String.raw(strings, ...parts).replace(/\n */g, ''), 'i');
}

/** A pattern for a sentence of ours, however a client has wrapped and marked it. */
export const wrapped = (sentence: string) => pattern`${(sentence.match(/\w+/g) ?? []).join(String.raw`[\s>|*_]{0,8}`)}`;
