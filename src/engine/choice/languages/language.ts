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

/** The words of one language. Each is a list in the notation of `Phrases`, unless it says otherwise. */
export interface Language {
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
  and: string;
  courtesy: string;
  please: string;
  /** May come before a choice that is no approval. */
  regret: string;
  goAhead: string;
  /** Holds a warning word, yet takes nothing away: "no concerns". */
  harmless: string;
  /** Praises, or says how to carry the request out. */
  goodwill: string;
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
