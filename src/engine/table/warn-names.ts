import { DEFAULT_CHOICES } from '../../model/request.ts';
import type { Finding } from '../../model/problem.ts';
import { didYouMean, pointerStep, suggest } from '../../model/schema.ts';
import type { Row, TableSource } from '../../model/table.ts';
import { sameChoice } from '../requests/terms.ts';
import { fieldLabelsOf } from './fields.ts';

/** A slip in `protect` would leave the real field open. The schema may allow more fields, so only near misses count. */
export function misspeltFields({ fields, protect }: Partial<TableSource>, rows: readonly Row[]): Finding[] {
  const labels = fieldLabelsOf(fields);
  const known = [...labels.keys()];
  const named = [
    ...Object.keys(protect ?? {}).map((field) => ({ field, path: `/protect${pointerStep(field)}` })),
    ...rows.flatMap(({ edits, index }) => edits.map((field, i) => ({ field, path: `/rows/${index}/edits/${i}` }))),
  ];
  return named.flatMap(({ field, path }) => {
    const fix = labels.has(field) ? undefined : didYouMean(field, known);
    return fix ? { path, message: `the fields schema has no "${field}"; ${fix}` } : [];
  });
}

/** Where no script sets choices of its own, the outcomes are known. */
export function unknownOutcomes(rows: readonly Row[], scripts: string): Finding[] {
  if (/\bchoices\b/.test(scripts)) return [];
  return rows.flatMap(({ outcome, index }) => {
    if (outcome === undefined || DEFAULT_CHOICES.some((choice) => sameChoice(choice, outcome))) return [];
    const message = `no request has the choice "${outcome}"; ${suggest(outcome, DEFAULT_CHOICES)}`;
    return { path: `/rows/${index}/outcome`, message };
  });
}
