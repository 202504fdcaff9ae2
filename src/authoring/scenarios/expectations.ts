import type { DecidedEvent } from '../../engine/job.ts';
import { pendingOf } from '../../engine/requests/tally.ts';
import type { Table } from '../../engine/table/compile.ts';
import type { Decision } from '../../engine/context.ts';
import { requestBody } from '../../mail/out/compose/compose.ts';
import type { Entry } from '../../model/audit.ts';
import type { Attachment } from '../../model/attachment.ts';
import { parentOf } from '../../model/item.ts';
import { isObject, own, sameJson, type Json, type JsonObject } from '../../model/json.ts';
import { recipientsOf, type Letter } from '../../model/letter.ts';
import type { Finding, Problem } from '../../model/problem.ts';
import { didYouMean, listOf, pointerStep } from '../../model/schema.ts';
import { ROW_EVENTS, type Row } from '../../model/table.ts';
import { htmlToPlain } from '../../replies/visible.ts';
import { decisionsOf, type TestEnvironment } from './environment.ts';
import type { Expectation, ExpectedMail } from './format.ts';
import { addressOf } from './people.ts';
import { truncated, mismatch, quoted } from './report.ts';

/**
 * Audit entries name rows by their labels, which need not be unique. Only onChange rows are requested by label, so the
 * others can be relabelled.
 */
export function makeLabelsUnique({ rows }: Table): void {
  const byLabel = Map.groupBy(rows, ({ label }) => label);
  for (const row of rows) {
    if (row.event !== 'onChange' && byLabel.get(row.label)!.length > 1) row.label += ` (row ${row.index + 1})`;
  }
}

/** The rows that fired in an entry. A row that called `fail()` counts, but one whose script threw does not. */
export function rowsFired(table: Table, { event, row, from, result, details }: Entry): Row[] {
  const rowEvent = ROW_EVENTS.find((one) => one === event);
  if (!rowEvent || row === null || (result !== 'applied' && details.code !== 'refused')) return [];
  const candidates = table.rowsFor(rowEvent, from);
  const chosen = candidates.slice(details.tried?.length).find(({ label }) => label === row);
  const ran = new Set(details.ran);
  if (!chosen || ran.size === 0) return chosen ? [chosen] : [];
  const around = [...table.rowsFor('onExit', from), ...table.rowsFor('onEnter', chosen.newState ?? null)];
  return [chosen, ...around.filter(({ label }) => ran.has(label))];
}

const collapseSpaces = (text: string) => text.replace(/\s+/g, ' ');

/** Ignores line breaks, because mail is wrapped. */
const contains = (text: string, part: string): boolean => collapseSpaces(text).includes(collapseSpaces(part));

const sameSet = (a: string[], b: string[]): boolean => sameJson(a.toSorted(), b.toSorted());

const namesOf = (files: Attachment[] = []): string[] => files.map(({ filename }) => filename);

export const filesOf = (letter: Letter) =>
  namesOf(letter.kind === 'request' ? letter.sheet.attachments : letter.attachments);

export const bodyOf = (letter: Letter): string =>
  letter.kind === 'request' ? requestBody(letter, '').text : (letter.text ?? htmlToPlain(letter.html ?? ''));

const goesTo = (letter: Letter, person: string): boolean => recipientsOf(letter).includes(addressOf(person));

/** Says how a letter differs from the expected mail, leaving aside its recipients. */
function differenceFrom(letter: Letter, { subject, text, attachments, reason }: ExpectedMail): string | undefined {
  const itsReason = letter.kind === 'request' ? letter.reason : undefined;
  if (reason && reason !== itsReason) return itsReason ? `its reason is "${itsReason}"` : 'it is no request';
  if (!listOf(subject).every((part) => contains(letter.subject, part)))
    return `its subject is ${quoted(letter.subject)}`;
  if (attachments && !sameSet(attachments, filesOf(letter))) return `its files are ${quoted(filesOf(letter))}`;
  const missing = listOf(text).find((part) => !contains(bodyOf(letter), part));
  return missing && `${quoted(missing)} is not in ${quoted(bodyOf(letter))}`;
}

export function describeLetter(letter: Letter): string {
  const addressed = `to ${recipientsOf(letter).join(', ')}: ${quoted(letter.subject)}`;
  if (letter.kind === 'request') return `request (${letter.reason}) ${addressed}`;
  return `mail ${addressed}, ${quoted(bodyOf(letter))}`;
}

export function* checkRoutes({ movedTo, copiedTo }: Expectation, decisions: Decision[]): Generator<Finding> {
  const all = decisions.flatMap(({ routes }) => routes);
  const moved = all.find(({ how }) => how === 'move')?.folder ?? null;
  if (movedTo !== undefined && movedTo !== moved) {
    const actual = moved ? `it moved to ${moved}` : 'there was none';
    yield mismatch('movedTo', movedTo ? `a move to ${movedTo}` : 'no move', actual);
  }
  const copied = all.filter(({ how }) => how === 'copy').map(({ folder }) => folder);
  if (copiedTo === undefined || sameSet(listOf(copiedTo), copied)) return;
  const [wanted, actual] = [listOf(copiedTo), copied].map((folders) => folders.join(', ') || 'no folder');
  yield mismatch('copiedTo', `copies in ${wanted}`, `it was copied to ${actual}`);
}

const matchesData = (wanted: unknown, data: Json): boolean =>
  isObject(wanted) && isObject(data)
    ? Object.entries(wanted).every(([key, value]) => sameJson(value, own(data, key) ?? null))
    : sameJson(wanted, data);

/** Compares two lists in order. Of each element, only the keys that are expected are looked at. */
function* checkEach(
  key: string,
  expected: object[] | undefined,
  actual: JsonObject[],
  nameKey: string,
): Generator<Finding> {
  if (!expected) return;
  if (expected.length !== actual.length) {
    return yield mismatch(
      key,
      `${expected.length} ${key}`,
      `there were ${actual.length}: ${quoted(actual.map((one) => one[nameKey]))}`,
    );
  }
  for (const [index, wanted] of expected.entries()) {
    for (const [part, value] of Object.entries(wanted)) {
      const found = actual[index]?.[part] ?? null;
      if (!matchesData(value, found))
        yield mismatch(`${key}/${index}/${part}`, `${part} like ${quoted(value)}`, `it is ${quoted(found)}`);
    }
  }
}

export function* checkEffects(
  { webhooks, calls, children }: Expectation,
  decisions: DecidedEvent[],
): Generator<Finding> {
  const made = decisions.flatMap((decision) => decision.calls);
  const posted = made.flatMap(({ kind, to: [name], data }) => (kind === 'webhook' ? { name, data } : []));
  const called = made
    .filter((one) => one.kind === 'call')
    .map(({ to: [connection], method, path, data }) => ({ connection, method, path, body: data }));
  const born = decisions
    .flatMap(({ followers = [] }) => followers)
    .flatMap(({ item }) =>
      item && parentOf(item)
        ? { folder: item.folder, subject: item.subject, fields: item.fields, attachments: namesOf(item.attachments) }
        : [],
    );
  yield* checkEach('webhooks', webhooks, posted, 'name');
  yield* checkEach('calls', calls, called, 'connection');
  yield* checkEach('children', children, born, 'subject');
}

const listed = (names: string[], none: string) => truncated([...new Set(names)].join(', ')) || none;

function* checkRefusal({ refused }: Expectation, problem: Problem | undefined): Generator<Finding> {
  const actual = problem ? `it was refused with ${problem.code}: ${problem.detail}` : 'it was not refused';
  if (!refused) {
    if (problem) yield { path: '', message: `${actual} If that is meant, expect "refused": "${problem.code}".` };
    return;
  }
  const { code, text = '' } = typeof refused === 'string' ? { code: refused } : refused;
  if (problem?.code === code && contains(problem.detail, text)) return;
  yield mismatch('refused', `a refusal with ${code}${text && ` that says ${quoted(text)}`}`, actual);
}

function* checkIncidents({ incident }: Expectation, { lastStep }: TestEnvironment): Generator<Finding> {
  const incidents = decisionsOf(lastStep).flatMap((decision) => decision.incidents);
  const details = incidents.map(({ detail }) => detail);
  const expected = listOf(incident);
  const unexpected = details.find((detail) => !expected.some((text) => contains(detail, text)));
  if (unexpected) yield { path: '', message: `an incident was raised that the step does not expect: ${unexpected}` };
  for (const text of expected.filter((one) => !details.some((detail) => contains(detail, one)))) {
    yield mismatch(
      'incident',
      `an incident that says ${quoted(text)}`,
      details.length ? 'none does' : 'there was none',
    );
  }
}

function* checkItem(expected: Expectation, { item }: TestEnvironment): Generator<Finding> {
  function* compare(key: string, name: string, wanted: unknown, actual: unknown) {
    if (wanted === undefined || sameJson(wanted, actual)) return;
    yield mismatch(key, `${name} to be ${quoted(wanted)}`, `it is ${quoted(actual)}`);
  }
  const { state, fields = {}, outcome, attachments, pending } = expected;
  yield* compare('state', 'the state', state, item && !item.deleted ? item.state : null);
  for (const [name, value] of Object.entries(fields)) {
    yield* compare(`fields${pointerStep(name)}`, name, value, own(item?.fields ?? {}, name) ?? null);
  }
  yield* compare('outcome', 'the outcome', outcome, item?.request?.outcome ?? null);
  yield* compare('attachments', 'the list of files', attachments?.toSorted(), namesOf(item?.attachments).sort());
  const [wanted, actual] = [listOf(pending).map(addressOf), item?.request ? pendingOf(item.request) : []];
  if (pending === undefined || sameSet(wanted, actual)) return;
  yield mismatch('pending', `to wait for ${listed(wanted, 'nobody')}`, `it waits for ${listed(actual, 'nobody')}`);
}

function* checkAudit({ row, result, audit }: Expectation, { lastStep, table }: TestEnvironment): Generator<Finding> {
  const entries = decisionsOf(lastStep).map(({ entry }) => entry);
  const fired = entries.flatMap((entry) => rowsFired(table, entry)).map(({ name, label }) => name ?? label);
  for (const name of listOf(row).filter((one) => !fired.includes(one))) {
    const names = table.rows.map((one) => one.name ?? one.label);
    const unknown = `the table has no such row; ${didYouMean(name, names) ?? 'check its name'}`;
    yield mismatch('row', `"${name}" to fire`, names.includes(name) ? `${listed(fired, 'no row')} fired` : unknown);
  }
  const actual = lastStep.own?.entry?.result;
  if (result && result !== actual) {
    yield mismatch(
      'result',
      `the result ${result}`,
      actual ? `it is ${actual}` : 'the step has no audit entry of its own',
    );
  }
  const said = entries.flatMap(({ details }) => [details.reason ?? '', ...(details.notes ?? []).map((n) => n.text)]);
  for (const text of listOf(audit).filter((one) => !said.some((line) => contains(line, one)))) {
    yield mismatch('audit', `the audit trail to say ${quoted(text)}`, 'it does not');
  }
}

const whereMailWent = (sent: Letter[]) =>
  sent.length ? `mail went to ${listed(sent.flatMap(recipientsOf), '')}` : 'no mail went out';

function* checkExpectedMail(key: string, wanted: ExpectedMail, sent: Letter[]): Generator<Finding> {
  const { to, count, ...like } = wanted;
  for (const person of to === undefined ? [undefined] : listOf(to)) {
    const theirs = sent.filter((letter) => !person || goesTo(letter, person));
    const differences = theirs.map((letter) => differenceFrom(letter, wanted));
    const found = differences.filter((difference) => !difference).length;
    if (count === undefined ? found > 0 : found === count) continue;
    const expected = [
      count === undefined ? 'mail' : `${count} ${count === 1 ? 'mail' : 'mails'}`,
      ...(person ? [`to ${addressOf(person)}`] : []),
      ...(Object.keys(like).length ? [`like ${quoted(like)}`] : []),
    ];
    yield mismatch(key, expected.join(' '), found ? `${found} went out` : (differences.at(-1) ?? whereMailWent(sent)));
  }
}

function* checkMail({ mail, noMail }: Expectation, sent: Letter[]): Generator<Finding> {
  for (const [index, wanted] of listOf(mail).entries()) {
    yield* checkExpectedMail(Array.isArray(mail) ? `mail/${index}` : 'mail', wanted, sent);
  }
  if (noMail === true && sent.length) yield mismatch('noMail', 'no mail', whereMailWent(sent));
  for (const person of typeof noMail === 'boolean' ? [] : listOf(noMail)) {
    const { length } = sent.filter((letter) => goesTo(letter, person));
    if (length) yield mismatch('noMail', `no mail to ${addressOf(person)}`, `${length} went out`);
  }
}

/** Compares the last step with what was expected of it. Paths are relative to the step. */
export function mismatches(expected: Expectation, env: TestEnvironment): Finding[] {
  const { own: outcome, mail } = env.lastStep;
  // An unexpected refusal or incident would cause every other difference, so it is reported alone.
  const causes = [...checkRefusal(expected, outcome?.problem), ...checkIncidents(expected, env)];
  if (causes.length) return causes;
  const decisions = decisionsOf(env.lastStep);
  const sent = [
    ...checkMail(expected, mail),
    ...checkRoutes(expected, decisions),
    ...checkEffects(expected, decisions),
  ];
  return [...checkItem(expected, env), ...checkAudit(expected, env), ...sent];
}
