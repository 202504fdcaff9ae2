import { DURATION_EXAMPLES, parseDuration } from '../../engine/duration.ts';
import { isAddress } from '../../model/address.ts';
import { storageFault } from '../../model/json.ts';
import { messageOf, type Finding } from '../../model/problem.ts';
import { checker, didYouMean, listOf, pointerStep, type Checked } from '../../model/schema.ts';
import { parseMoment } from '../../model/time.ts';
import {
  ScenarioFileSchema,
  VERBS,
  verbsIn,
  type Expectation,
  type Profiles,
  type Scenario,
  type ScenarioFile,
  type ScenarioStep,
} from './format.ts';
import { addressOf, isPerson, userOf } from './people.ts';
import { listIndexOf } from './surroundings.ts';

const MAX_DEPTH = 80;
const checkShape = checker(ScenarioFileSchema);

/** The addresses of the people who are declared so far: those of the file, then those of the scenario. */
type Known = ReadonlySet<string>[];

const addressesIn = (profiles: Profiles = {}) =>
  new Set(Object.entries(profiles).flatMap(([person, { aliases = [] }]) => [person, ...aliases].map(addressOf)));

function* findingIfThrows(path: string, read: () => unknown): Generator<Finding> {
  try {
    read();
  } catch (error) {
    yield { path, message: messageOf(error) };
  }
}

/** Short names must be declared, because "refused" and "noMail" would pass for a misspelt one. */
function* checkKnown(path: string, given: string | string[] | null | undefined, known: Known): Generator<Finding> {
  for (const [index, person] of listOf(given ?? undefined).entries()) {
    if (person.includes('@') || known.some((some) => some.has(addressOf(person)))) continue;
    const names = known.flatMap((some) => [...some].map((address) => address.replace(/@example\.com$/, '')));
    const fix = didYouMean(person, names) ?? 'add them, or write a whole address';
    yield { path: Array.isArray(given) ? `${path}/${index}` : path, message: `"${person}" is not in people; ${fix}` };
  }
}

function* checkPeople(path: string, profiles: Profiles | undefined, known: Known): Generator<Finding> {
  const taken = new Set<string>();
  for (const [person, profile] of Object.entries(profiles ?? {})) {
    const place = path + pointerStep(person);
    if (!isAddress(addressOf(person))) yield { path: place, message: 'must be an address, or a name such as "ann"' };
    for (const address of addressesIn({ [person]: profile })) {
      if (taken.has(address)) yield { path: place, message: `${address} is someone else's too; remove one` };
      taken.add(address);
    }
    yield* checkKnown(`${place}/manager`, profile.manager, known);
    yield* checkKnown(`${place}/delegate/to`, profile.delegate?.to, known);
    yield* findingIfThrows(`${place}/delegate`, () => userOf(person, profile));
  }
}

function* checkSetup(path: string, { people, folder, start, lists = {} }: Scenario | ScenarioFile, known: Known) {
  yield* checkPeople(`${path}/people`, people, known);
  for (const key of ['managers', 'readers', 'submitters'] as const) {
    for (const [index, principal] of (folder?.[key] ?? []).entries()) {
      if (isPerson(principal)) yield* checkKnown(`${path}/folder/${key}/${index}`, principal, known);
    }
  }
  for (const [name, rows] of Object.entries(lists)) {
    yield* findingIfThrows(`${path}/lists${pointerStep(name)}`, () => listIndexOf(name, rows));
  }
  if (start !== undefined) yield* findingIfThrows(`${path}/start`, () => parseMoment('it', start));
}

function* checkExpectation(path: string, expected: Expectation, known: Known): Generator<Finding> {
  const { pending, mail, noMail } = expected;
  for (const key of ['fields', 'row', 'audit', 'mail', 'noMail', 'incident'] as const) {
    const value = expected[key];
    if (value !== false && (typeof value !== 'object' || Object.keys(value).length > 0)) continue;
    const fix = key === 'mail' ? 'describe the mail, or write "noMail": true' : 'remove it';
    yield { path: `${path}/${key}`, message: `${JSON.stringify(value)} checks nothing; ${fix}` };
  }
  yield* checkKnown(`${path}/pending`, pending, known);
  if (typeof noMail !== 'boolean') yield* checkKnown(`${path}/noMail`, noMail, known);
  for (const [index, { to, subject, text }] of listOf(mail).entries()) {
    const place = `${path}/mail${Array.isArray(mail) ? `/${index}` : ''}`;
    for (const [key, value] of Object.entries({ to, subject, text })) {
      if (value?.length === 0) yield { path: `${place}/${key}`, message: '[] checks nothing; remove it' };
    }
    yield* checkKnown(`${place}/to`, to, known);
  }
}

function* checkStep(path: string, step: ScenarioStep, known: Known): Generator<Finding> {
  const [verb, second] = verbsIn(step);
  if (!verb) {
    const fix = step.expect ? 'move "expect" into the step that it is about, or give' : 'give';
    return yield { path, message: `this step does nothing; ${fix} it one of: ${Object.keys(VERBS).join(', ')}` };
  }
  if (second) return yield { path: `${path}/${second}`, message: `this step already has "${verb}"; make it two steps` };

  const takes: string[] = [...VERBS[verb], 'expect', 'description'];
  for (const key of Object.keys(step).filter((one) => one !== verb && !takes.includes(one))) {
    yield { path: `${path}/${key}`, message: `does not go with "${verb}", which takes: ${takes.join(', ')}` };
  }
  if (takes.includes('by') && !step.by) yield { path, message: `"${verb}" needs "by"; say who does it` };
  for (const key of ['by', 'onBehalfOf', 'sender', 'sentTo', 'cc'] as const)
    yield* checkKnown(`${path}/${key}`, step[key], known);
  for (const key of ['from', 'to'] as const) yield* checkKnown(`${path}/reassign/${key}`, step.reassign?.[key], known);
  yield* checkPeople(`${path}/people`, step.people, known);
  const { wait } = step;
  if (wait !== undefined && !parseDuration(wait)) {
    const message = `must be a date such as "2030-06-01", or a duration: ${DURATION_EXAMPLES}`;
    for (const finding of findingIfThrows(`${path}/wait`, () => parseMoment('it', wait))) yield { ...finding, message };
  }
  if (step.expect) yield* checkExpectation(`${path}/expect`, step.expect, known);
}

function* checkMeaning(file: ScenarioFile): Generator<Finding> {
  const shared = addressesIn(file.people);
  yield* checkSetup('', file, [shared]);
  for (const [number, scenario] of file.scenarios.entries()) {
    const own = addressesIn(scenario.people);
    yield* checkSetup(`/scenarios/${number}`, scenario, [shared, own]);
    for (const [index, step] of scenario.steps.entries()) {
      for (const address of addressesIn(step.people)) own.add(address);
      yield* checkStep(`/scenarios/${number}/steps/${index}`, step, [shared, own]);
    }
  }
}

/** Reports every error in a scenario file that can be found without its table. */
export function checkScenarioFile(given: unknown): Checked<ScenarioFile> {
  const fault = storageFault(given, MAX_DEPTH);
  if (fault) return { findings: [{ path: '', message: `the file ${fault}; remove that part` }] };
  const checked = checkShape(given);
  const findings = checked.findings ?? [...checkMeaning(checked.value)];
  return findings.length ? { findings } : checked;
}
