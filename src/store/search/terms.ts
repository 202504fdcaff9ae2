import { allOf, anyOf, sql, unionOf, type Fragment } from '../sql.ts';

/** This is indexed in place of the words of an item that has more of them than a tsvector holds. */
export const ANY_WORD = '#';

/** At most this many of a search's clauses are each tried as the source of candidates. */
const MAX_SOURCES = 3;

export interface Term {
  negated: boolean;
  /** Without a field, the term may be anywhere. */
  field?: string;
  /** A tsquery that every match meets, if one can be given. */
  words?: string;
  /** A regular expression over a wording, the same to PostgreSQL and JavaScript. A range has none. */
  pattern?: string;
  /** A jsonpath predicate over an item's measures. */
  measure?: string;
  /** A tsquery that every match of a range meets. It is so broad that it is used only if no term has `words`. */
  bands?: string;
}

/** Every clause must hold, and a clause holds if one of its terms does. */
export type Search = Term[][];

/** Whether a term is looked for in the row `f` of search_files. */
function filesOf({ field, pattern }: Term): Fragment | undefined {
  if (!pattern) return undefined;
  if (field === 'text') return sql`f.is_text`;
  return field === 'attachment' ? sql`NOT f.is_text` : field === undefined ? sql`true` : undefined;
}

const hasWords = (words: string) => sql`words @@ ${words}::tsquery`;
const itemHasWords = (words: string) => hasWords(`${words} | ${ANY_WORD}`);
const meets = (measure: string) => sql`jsonb_path_match(measures, ${measure}::jsonpath)`;

/**
 * A condition on the passage `p` of the file `f`. IS TRUE keeps the planner from searching the whole index for each
 * file.
 */
export function isInPassage(term: Term): Fragment | undefined {
  const files = filesOf(term);
  const { words, pattern } = term;
  return files && sql`${allOf(files, words !== undefined && hasWords(words), sql`p.wording ~ ${pattern}`)} IS TRUE`;
}

function matchesTerm(term: Term): Fragment {
  const { negated, field, words, pattern, measure } = term;
  const line = field === undefined ? '' : `\n${field.replaceAll('.', '\\.')}(?:\\.[^\t]*)?\t[^\n]*`;
  const inItem = allOf(
    words !== undefined && itemHasWords(words),
    pattern !== undefined && sql`s.wording ~ ${line + pattern}`,
    measure !== undefined && meets(measure),
  );
  const inPassage = isInPassage(term);
  const inFiles =
    inPassage &&
    sql`SELECT true FROM search_files f, LATERAL (
      SELECT FROM search_passages p WHERE p.hash = f.hash AND ${inPassage} LIMIT 1) p
    WHERE f.item_id = s.item_id LIMIT 1`;
  return sql`${anyOf(inItem, inFiles)} ${negated ? sql`IS NOT TRUE` : sql`IS TRUE`}`;
}

/** A condition on the row `s` of search_items. Each term may be found in a different text of the item. */
export const matchesSearch = (search: Search): Fragment =>
  allOf(...search.map((clause) => anyOf(...clause.map(matchesTerm))));

const wordsOf = (terms: Term[]) => `(${terms.map(({ words, bands }) => words ?? bands).join(' | ')})`;

/** The items whose own words meet all of these clauses, and those with a file whose words meet any. */
function candidatesOf(clauses: Term[][], measures: Fragment): Fragment {
  const inFiles = clauses.flat().filter(filesOf);
  const own = allOf(clauses.length > 0 && itemHasWords(clauses.map(wordsOf).join(' & ')), measures);
  return unionOf(
    sql`SELECT item_id AS id FROM search_items WHERE ${own}`,
    inFiles.length > 0 &&
      sql`SELECT id FROM search_passages p, LATERAL (SELECT item_id AS id FROM search_files WHERE hash = p.hash OFFSET 0) f
        WHERE ${hasWords(wordsOf(inFiles))}`,
  );
}

/**
 * The sources of candidates: all clauses together, and then each alone, the longest first. The first source is not
 * enough, because one word that is common in files would make it too large.
 */
export function searchCandidates(search: Search): Fragment[] {
  const positive = search.filter((clause) => clause.every(({ negated }) => !negated));
  const worded = positive.filter((clause) => clause.every(({ words }) => words));
  const measured = positive.filter((clause) => clause.every(({ measure }) => measure));
  if (worded.length + measured.length === 0) return [];
  const measures = allOf(...measured.map((clause) => anyOf(...clause.map(({ measure = '' }) => meets(measure)))));
  const banded = measured.filter((clause) => clause.every(({ bands }) => bands));
  if (worded.length === 0 && banded.length > 0) {
    return banded.slice(0, MAX_SOURCES).map((clause) => candidatesOf([clause], measures));
  }
  const longest = worded.toSorted((a, b) => wordsOf(b).length - wordsOf(a).length).slice(0, MAX_SOURCES);
  const alone = worded.length > 1 && worded.flat().some(filesOf) ? longest.map((clause) => [clause]) : [];
  return [worded, ...alone].map((clauses) => candidatesOf(clauses, measures));
}
