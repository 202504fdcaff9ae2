// The work of the test command: finds scenario files, plays them, and prints the results.
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, normalize } from 'node:path';
import type { ScenarioReport, ScenarioResult, Suite } from '../../authoring/scenarios/report.ts';
import { ScenarioRunner } from '../../authoring/scenarios/runner.ts';
import { isObject } from '../../model/json.ts';
import { messageOf, type Finding } from '../../model/problem.ts';
import { pointerStep } from '../../model/schema.ts';
import { readText } from '../files.ts';
import { JsonDocument } from '../json-document.ts';
import { pointerPrefix } from '../table-file.ts';
import { readDraftFile } from '../table-operand.ts';
import { counted, Failure, print, printJson } from '../terminal.ts';

const ENDING = '.test.json';

async function filesBelow(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
    // A folder that this user may not read, such as a server's data folder, is skipped.
    if (error.code === 'EACCES') return [];
    throw error;
  });
  const found = [];
  for (const entry of entries.filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) found.push(...(await filesBelow(path)));
    else if (path.endsWith(ENDING)) found.push(path);
  }
  return found.sort();
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) {
    return [normalize(path.endsWith(ENDING) ? path : path.replace(/(?:\.json)?$/, ENDING))];
  }
  const found = await filesBelow(path);
  if (found.length) return found;
  throw new Failure(`There is no scenario file in ${path}. Those for NAME.json go beside it, in NAME${ENDING}.`);
}

/** Naming a table means its scenario file. Duplicates are removed, since `*.json` names both. */
const findScenarioFiles = async (paths: string[]): Promise<string[]> => [
  ...new Set((await Promise.all(paths.map(filesAt))).flat()),
];

/** Reads the script files that a scenario file names. A malformed `scripts` is reported later, by the full check. */
async function readScripts(file: string, document: JsonDocument): Promise<Record<string, string>> {
  const named = isObject(document.value) && isObject(document.value.scripts) ? document.value.scripts : {};
  const sources: [string, string][] = [];
  for (const [name, path] of Object.entries(named)) {
    const place = document.placeOf(`/scripts${pointerStep(name)}`);
    if (typeof path !== 'string') continue;
    if (!path.endsWith('.js')) throw new Failure(`${place}: it must name a .js file`);
    const source = await readText(join(dirname(file), path)).catch((error: unknown) => {
      throw new Failure(`${place}: ${messageOf(error)}`);
    });
    sources.push([name, source]);
  }
  return Object.fromEntries(sources);
}

interface SuiteFile {
  suite: Suite;
  /** Returns FILE:LINE:COLUMN for a path in the suite. */
  placeOf(this: void, path: string): string;
  /** Describes a finding in the table or the scenario file, with its position. */
  described(this: void, finding: Finding): string;
}

async function readSuite(file: string): Promise<SuiteFile> {
  const document = new JsonDocument(file, await readText(file));
  const tableFile = `${file.slice(0, -ENDING.length)}.json`;
  const { source, text } = await readDraftFile(tableFile);
  const table = new JsonDocument(tableFile, text);
  const scripts = await readScripts(file, document);
  const within = (path: string) => path.replace(/^\/\w+/, '');
  const placeOf = (path: string) => (path.startsWith('/table') ? table : document).placeOf(within(path));
  return {
    suite: { table: source, name: basename(file, ENDING).toLowerCase(), tests: document.value, scripts },
    placeOf,
    described: ({ path, message }) => `${placeOf(path)}: ${pointerPrefix(within(path))}${message}`,
  };
}

export interface TestOptions {
  cover?: boolean;
  only?: string;
  json?: boolean;
}

type LocatedFinding<T> = T & { place: string };
type Result = Omit<ScenarioResult, 'problems'> & { problems: LocatedFinding<ScenarioResult['problems'][number]>[] };

/** A report in which each problem has its position in a file. */
interface FileReport extends Pick<ScenarioReport, 'passed' | 'rows' | 'privileged'> {
  file: string;
  errors: string[];
  scenarios: Result[];
  uncovered: LocatedFinding<ScenarioReport['uncovered'][number]>[];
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
  // Coverage would mislead after a failure, or when only some scenarios were played.
  const showsCoverage = failures.length === 0 && only === undefined;
  const played = counted(scenarios.length, 'scenario');
  const summary = failures.length ? `${played}, ${failures.length} failed` : played;
  const details = [
    ...(privileged ? ['The table is privileged. It ran without privileges, and no compensate was tried.'] : []),
    ...failures.flatMap(failureLines),
    ...(showsCoverage ? uncovered.map(({ place, row }) => `${place}: no scenario fires ${row}`) : []),
  ];
  const coverage = showsCoverage ? `, ${rows - uncovered.length} of ${counted(rows, 'row')}` : '';
  return [`${passed ? 'ok  ' : 'FAIL'}  ${file}: ${summary}${coverage}`, ...details.map((line) => `  ${line}`)];
}

/** Returns whether everything passed. A fault in one file does not stop the others from being played. */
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
