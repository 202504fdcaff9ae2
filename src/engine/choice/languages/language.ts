/** The ways in which a comment can take away from an approval, the plainest first. */
export const WARNING_KINDS = [
  'question',
  'condition',
  'retraction',
  'deferral',
  'limit',
  'report',
  'negation',
  'reservation',
] as const;

export type WarningKind = (typeof WARNING_KINDS)[number];

/** The sentences whose nouns are free. Each is a list in the notation of `Phrases`. */
export interface Remarks {
  /** Reasons, notes and wishes that are harmless whatever their nouns are: "we need ~ for ~". */
  remarks: string;
  /** May stand before or after a remark: "also", "next week". */
  asides: string;
  /** Says nothing itself, where a comment follows it: "for reference". */
  leadIns: string;
  /** Joins two noun phrases into one. */
  links: string;
  /** Is a noun phrase by itself. */
  pronouns: string;
  /** The other small words, which would carry the sentence on. */
  neverNouns: string;
  /** Nouns that are not free: the decision, who takes it, what it may wait for, and the parts of a claim. */
  delicate: string;
}

/** The words of one language. Each is a list in the notation of `Phrases`, unless it says otherwise. */
export interface Language extends Remarks {
  /** Approves, and may be followed by a comment. */
  approve: string;
  /** Approves only where nothing but a courtesy or a go-ahead comes with it. */
  yes: string;
  reject: string;
  /** Rejects only where it stands apart, and nothing after it points the other way. */
  no: string;
  /** May follow a choice with no punctuation between, and leaves it whole: "approved for payment". */
  tails: string;
  /** Opens the reason for a rejection with no punctuation before it: "rejected too dear". */
  reasons: string;
  /** Carries on from any choice that is no approval: "need more info about". */
  about: string;
  /** Joins two statements. */
  and: string;
  courtesy: string;
  please: string;
  /** May come before a choice that is no approval. */
  regret: string;
  goAhead: string;
  /** Holds a warning word, yet takes nothing away: "no concerns". */
  harmless: string;
  /** Opens thanks, praise or a good wish, which may go on about anything: "thanks for". */
  wishes: string;
  /** Says how to carry the request out: "pay", "cost centre 7". */
  actions: string;
  /** Finds it in order. */
  verdicts: string;
  /**
   * May stand beside those: small words, and names for the request as a whole. `@` is a name. Nothing here
   * may name a part ("the hotel"), a sum, or something that has yet to happen ("on delivery").
   */
  filler: string;
  /** May stand beside an action, but would put a verdict off: "will", "by Friday". */
  timing: string;
  /** Shows that a clause tells of the past: "I spoke to". */
  facts: string;
  /** Gives a freely worded clause a point, as an action or a verdict does. */
  general: string;
  /** Bars free wording: a part of the request, a time, something to wait for, or someone else to pay or decide. */
  narrowing: string;
  /** Makes a reservation into advice for another day. */
  nextTime: string;
  warnings: Record<WarningKind, string>;
  /** Right after a choice that is no approval, leaves it open: "reject, unless". */
  hedges: string;
  /** Brings in a second choice in place of the first. */
  corrections: string;
  /** Takes back any choice. */
  secondThoughts: string;
  /** Shows that a "no" only means "not yet". */
  undecided: string;
  /** Shows that a question in a signature is a slogan. */
  slogans: string;
  /** Calls a decision off in words that no signature or legal footer uses. */
  stops: string;
  /** Single words, with spaces between, that a noun follows. */
  determiners: string;
  /** Single verbs, with spaces between, that show the word before them to be a name: "Tomas can". */
  auxiliaries: string;
  /** Single nouns, with spaces between. */
  things: string;
  /** Other single words, with spaces between, that ordinary comments are made of. */
  ordinary: string;
  /** The inflections that are ignored in `things` and `ordinary`. */
  endings: RegExp;
}
