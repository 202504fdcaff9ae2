import { checkTable } from '../../engine/check/check.ts';
import type { Table } from '../../engine/table/compile.ts';
import { own } from '../../model/json.ts';
import type { Finding } from '../../model/problem.ts';
import { pointerStep, suggest, type Checked } from '../../model/schema.ts';
import type { TableSource } from '../../model/table.ts';
import { compileJoined } from '../drafts.ts';
import { checkScenarioFile } from './check-file.ts';
import type { ScenarioFile } from './format.ts';
import type { Suite } from './report.ts';

/** A suite that has been checked and compiled. */
export interface PreparedSuite {
  name: string;
  table: Table;
  file: ScenarioFile;
  privileged: boolean;
}

type StandIns = NonNullable<ScenarioFile['standIns']>;

const under = (root: string, findings: Finding[] = []) =>
  findings.map(({ path, message }) => ({ path: root + path, message }));

const labelsOf = ({ rows }: TableSource) => rows.map(({ name }, index) => name ?? `row ${index + 1}`);

function* misplacedStandIns(source: TableSource, standIns: StandIns | undefined): Generator<Finding> {
  if (standIns && source.mode !== 'privileged') {
    yield { path: '/tests/standIns', message: 'only a privileged table takes stand-ins; remove them' };
  }
  const labels = labelsOf(source);
  for (const kind of ['actions', 'conditions'] as const) {
    for (const label of Object.keys(standIns?.[kind] ?? {}).filter((one) => !labels.includes(one))) {
      const message = `the table has no row "${label}"; ${suggest(label, labels)}`;
      yield { path: `/tests/standIns/${kind}${pointerStep(label)}`, message };
    }
  }
}

/** Turns a privileged table into a restricted one, so that no script in a suite can reach the host. */
function asRestricted(source: TableSource, { script, actions = {}, conditions = {} }: StandIns): TableSource {
  const labels = labelsOf(source);
  const rows = source.rows.map(({ compensate, ...row }, index) => {
    const [action, condition] = [actions, conditions].map((standIns) => own(standIns, labels[index]!));
    return { ...row, ...(action !== undefined && { action }), ...(condition !== undefined && { condition }) };
  });
  return { ...source, mode: 'restricted', rows, ...(script !== undefined && { script }) };
}

/** Points an error in the restricted table at the place to fix it: the stand-in, or the script that needs one. */
function locateError({ path, message }: Finding, source: TableSource, standIns: StandIns): Finding {
  const [, index, key] = /^\/rows\/(\d+)\/(action|condition)/.exec(path) ?? [];
  const label = labelsOf(source)[Number(index)] ?? '';
  const kind = key === 'action' ? 'actions' : 'conditions';
  const place = key ? `/${kind}${pointerStep(label)}` : '/script';
  const isGiven = (key ? own(standIns[kind] ?? {}, label) : standIns.script) !== undefined;
  if (isGiven) return { path: `/tests/standIns${place}`, message };
  const fix = key ? `{ "${kind}": { ${JSON.stringify(label)}: "…" } }` : '{ "script": "…" }';
  return { path: `/table${path}`, message: `scenarios run without privileges; give their file "standIns": ${fix}` };
}

export function prepare(suite: Suite): Checked<PreparedSuite> {
  const { value: file, findings } = checkScenarioFile(suite.tests);
  const errors = [...under('/table', checkTable(suite.table).errors), ...under('/tests', findings)];
  if (!file || errors.length) return { findings: errors };

  const given = suite.table as TableSource;
  const { standIns = {} } = file;
  const privileged = given.mode === 'privileged';
  const source = privileged ? asRestricted(given, standIns) : given;
  errors.push(...misplacedStandIns(given, file.standIns));
  if (privileged) errors.push(...checkTable(source).errors.map((error) => locateError(error, given, standIns)));
  if (errors.length) return { findings: errors };

  const unpublished = { version: 1, publishedBy: '' };
  const scripts = Object.entries(suite.scripts ?? {}).map(([name, text]) => ({ name, source: text, ...unpublished }));
  const joined = compileJoined(source, scripts, 'name its file under "scripts" in the scenario file');
  if (joined.findings) return { findings: under('/table', joined.findings) };
  // The engine still treats the table as privileged and refuses the same edits, but its scripts run in the sandbox.
  const table = privileged ? { ...joined.value, privileged: { authors: [] } } : joined.value;
  return { value: { name: given.name ?? suite.name ?? 'test', table, file, privileged } };
}
