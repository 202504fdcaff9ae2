import { dutch } from './languages/dutch.ts';
import { english } from './languages/english.ts';
import { french } from './languages/french.ts';
import { german } from './languages/german.ts';
import { italian } from './languages/italian.ts';
import { type Language, type Remarks, WARNING_KINDS, type WarningKind } from './languages/language.ts';
import { otherWarnings } from './languages/others.ts';
import { portuguese } from './languages/portuguese.ts';
import { spanish } from './languages/spanish.ts';
import { Phrases } from './phrases.ts';
import { fold } from './tokens.ts';

const LANGUAGES = [english, german, french, spanish, dutch, italian, portuguese];

type List = Exclude<keyof Language, 'warnings' | 'endings'>;

const inAnyLanguage = (...lists: List[]) =>
  new Phrases(LANGUAGES.flatMap((language) => lists.map((list) => language[list])));

export const APPROVE = inAnyLanguage('approve');
export const YES = inAnyLanguage('yes');
export const REJECT = inAnyLanguage('reject');
export const NO = inAnyLanguage('no');
export const TAILS = inAnyLanguage('tails');
export const REASONS = inAnyLanguage('reasons', 'about');
export const ABOUT = inAnyLanguage('about');
export const AND = inAnyLanguage('and');
export const COURTESY = inAnyLanguage('courtesy');
export const PLEASE = inAnyLanguage('please');
export const LEAD_INS = inAnyLanguage('leadIns');
export const REGRET = inAnyLanguage('regret');
export const GO_AHEAD = inAnyLanguage('goAhead');
export const HARMLESS = inAnyLanguage('harmless', 'courtesy', 'please', 'nextTime');
export const NEXT_TIME = inAnyLanguage('nextTime');
export const HEDGES = inAnyLanguage('hedges');
export const CORRECTIONS = inAnyLanguage('corrections');
export const SECOND_THOUGHTS = inAnyLanguage('secondThoughts');
export const UNDECIDED = inAnyLanguage('undecided');
export const SLOGANS = inAnyLanguage('slogans');
export const STOPS = inAnyLanguage('stops');

type Role = 'determiner' | 'auxiliary' | 'thing' | 'ordinary';

/** What one language makes of folded words. */
export interface Vocabulary {
  roleOf(word: string): Role | undefined;
  warnings: { kind: WarningKind; phrases: Phrases }[];
}

/** The kinds of comment that leave an approval whole, in one language. */
export type Grammar = Vocabulary &
  Record<'and' | 'wishes' | 'actions' | 'verdicts' | 'filler' | 'timing' | 'facts' | 'general' | 'narrowing', Phrases> &
  Record<Exclude<keyof Remarks, 'leadIns'>, Phrases>;

function warningsOf(lists: Partial<Language['warnings']>): Vocabulary['warnings'] {
  return WARNING_KINDS.map((kind) => ({ kind, phrases: new Phrases([lists[kind] ?? '']) }));
}

function grammarOf(language: Language): Grammar {
  const { determiners, auxiliaries, things, ordinary, endings } = language;
  const wordsOf = (list: string) => fold(list).split(/\s+/);
  const entries = (list: string, role: Role) => wordsOf(list).map((word) => [word, role] as const);
  const inflected = [...entries(things, 'thing'), ...entries(ordinary, 'ordinary')];
  const exact = new Map([...inflected, ...entries(determiners, 'determiner'), ...entries(auxiliaries, 'auxiliary')]);
  const stems = new Map(
    inflected.flatMap(([word, role]) => [word, word.replace(endings, '')].map((stem) => [stem, role] as const)),
  );
  return {
    roleOf: (word) => exact.get(word) ?? (endings.test(word) ? stems.get(word.replace(endings, '')) : undefined),
    warnings: warningsOf(language.warnings),
    and: new Phrases([language.and]),
    wishes: new Phrases([language.wishes]),
    actions: new Phrases([language.actions]),
    verdicts: new Phrases([language.verdicts, language.harmless, language.goAhead]),
    filler: new Phrases([language.filler, language.courtesy, language.please]),
    timing: new Phrases([language.timing]),
    facts: new Phrases([language.facts]),
    general: new Phrases([language.general]),
    narrowing: new Phrases([language.narrowing]),
    remarks: new Phrases([language.remarks]),
    asides: new Phrases([language.asides]),
    links: new Phrases([language.links]),
    pronouns: new Phrases([language.pronouns]),
    neverNouns: new Phrases([language.neverNouns]),
    delicate: new Phrases([language.delicate]),
  };
}

export const GRAMMARS: readonly Grammar[] = LANGUAGES.map(grammarOf);

export const VOCABULARIES: readonly Vocabulary[] = [
  ...GRAMMARS,
  { roleOf: () => undefined, warnings: warningsOf(otherWarnings) },
];

export const isKnownWord = (word: string) => GRAMMARS.some((language) => language.roleOf(word));
