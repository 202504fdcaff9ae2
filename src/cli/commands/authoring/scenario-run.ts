import type { ScenarioReport, ScenarioResult } from '../../../authoring/scenarios/report.ts';
import { ScenarioRunner } from '../../../authoring/scenarios/runner.ts';
import { Failure } from '../../client/failure.ts';
import { print, printJson } from '../../client/terminal.ts';
import { findScenarioFiles, readSuite } from './scenario-files.ts';

export interface TestOptions {
  cover?: boolean;
  only?: string;
  json?: boolean;
}

type Placed<T> = T & { place: string };
type Result = Omit<ScenarioResult, 'problems'> & { problems: Placed<ScenarioResult['problems'][number]>[] };

/** A report whose places are in files. */
interface FileReport extends Pick<ScenarioReport, 'passed' | 'rows' | 'privileged'> {
  file: string;
  errors: string[];
  scenarios: Result[];
  uncovered: Placed<ScenarioReport['uncovered'][number]>[];
}

async function testFile(runner: ScenarioRunner, file: string, { cover, only }: TestOptions): Promise<FileReport> {
  try {
    const { suite, placeOf, described } = await readSuite(file);
    const report = await runner.run(suite, { only });
    const placed = <T extends { path: string }>(one: T) => ({ ...one, place: placeOf(one.path) });
    return {
      file,
      ...report,
      passed: report.passed && !(cover && report.uncovered.length > 0),
      errors: report.errors.map(described),
      scenarios: report.scenarios.map((one) => ({ ...one, problems: one.problems.map(placed) })),
      uncovered: report.uncovered.map(placed),
    };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { file, passed: false, errors: error.lines, scenarios: [], rows: 0, uncovered: [], privileged: false };
  }
}

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

const failureLines = ({ name, step, problems, story }: Result): string[] => [
  `${name}${step ? `, step ${step}` : ''}`,
  ...problems.map(({ place, message }) => `  ${place}: ${message}`),
  ...(story.length ? ['  What happened:', ...story.map((line) => `    ${line}`)] : []),
];

function linesOf(report: FileReport, { only }: TestOptions): string[] {
  const { file, passed, errors, scenarios, rows, uncovered, privileged } = report;
  if (errors.length) return [`FAIL  ${file}: nothing was played`, ...errors.map((line) => `  ${line}`)];
  if (scenarios.length === 0) return [];
  const failures = scenarios.filter((scenario) => !scenario.passed);
  // After a failure, or with some left out, the list of rows would mislead.
  const isWhole = failures.length === 0 && only === undefined;
  const played = counted(scenarios.length, 'scenario');
  const summary = failures.length ? `${played}, ${failures.length} failed` : played;
  const details = [
    ...(privileged ? ['The table is privileged. It ran without privileges, and no compensate was tried.'] : []),
    ...failures.flatMap(failureLines),
    ...(isWhole ? uncovered.map(({ place, row }) => `${place}: no scenario fires ${row}`) : []),
  ];
  const coverage = isWhole ? `, ${rows - uncovered.length} of ${counted(rows, 'row')}` : '';
  return [`${passed ? 'ok  ' : 'FAIL'}  ${file}: ${summary}${coverage}`, ...details.map((line) => `  ${line}`)];
}

/** Says whether all is well. One file's faults do not hold back the others. */
export async function testPaths(paths: string[], options: TestOptions): Promise<boolean> {
  const files = await findScenarioFiles(paths);
  const runner = new ScenarioRunner();
  const reports: FileReport[] = [];
  try {
    for (const file of files) {
      const report = await testFile(runner, file, options);
      if (!options.json) print(linesOf(report, options));
      reports.push(report);
    }
  } finally {
    await runner.close();
  }
  const passed = reports.every((report) => report.passed);
  if (passed && reports.every(({ scenarios }) => scenarios.length === 0)) {
    throw new Failure(`No scenario has "${options.only}" in its name.`);
  }
  if (options.json) printJson({ passed, files: reports });
  return passed;
}
