import { Type, type Static } from 'typebox';
import type { Finding } from '../../model/problem.ts';

const Lines = (description: string) => Type.Array(Type.String(), { description });
const Findings = (description: string) =>
  Type.Array(Type.Object({ path: Type.String(), message: Type.String() }), { description });

const ResultSchema = Type.Object({
  name: Type.String(),
  passed: Type.Boolean(),
  step: Type.Optional(Type.Integer({ description: 'The step that failed, counting from 1.' })),
  problems: Findings('What was expected, and what happened.'),
  story: Lines('The events of the step that failed, with the rows that were passed over.'),
});

export const ScenarioReportSchema = Type.Object({
  passed: Type.Boolean({ description: 'There are no errors, and every scenario passed.' }),
  errors: Findings('Faults of the table or the scenario file. With any, nothing is played.'),
  scenarios: Type.Array(ResultSchema),
  rows: Type.Integer(),
  uncovered: Type.Array(Type.Object({ path: Type.String(), row: Type.String() }), {
    description: 'The rows that fired in no scenario that passed.',
  }),
  privileged: Type.Boolean({ description: 'The table is privileged, and ran in the restricted sandbox.' }),
});

/** Each path in it is a JSON Pointer into the `Suite`. */
export type ScenarioReport = Static<typeof ScenarioReportSchema>;
export type ScenarioResult = Static<typeof ResultSchema>;

/** A table and its scenarios, both unchecked. */
export interface Suite {
  table: unknown;
  tests: unknown;
  /** For a table that has no name of its own. */
  name?: string;
  /** The source of each script that the table names in `use`. */
  scripts?: Record<string, string>;
}

export type Played = Omit<ScenarioResult, 'name'> & {
  /** The indexes of the rows that fired, if it passed. */
  covered: number[];
};

export const failed = (problems: Finding[], step?: number, story: string[] = []): Played => ({
  passed: false,
  step,
  problems,
  story,
  covered: [],
});

export const stepPath = (scenario: number, step: number): string => `/tests/scenarios/${scenario}/steps/${step}`;

const MAX_SHOWN = 300;

export const clipped = (text: string): string => (text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text);

export const shown = (value: unknown): string => clipped(JSON.stringify(value));

export const miss = (key: string, expected: string, actual: string): Finding => ({
  path: `/expect/${key}`,
  message: `expected ${expected}, but ${actual}`,
});
