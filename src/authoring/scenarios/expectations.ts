import { pendingOf } from '../../engine/requests/tally.ts';
import type { Table } from '../../engine/table/compile.ts';
import type { Decision } from '../../engine/context.ts';
import { requestBody } from '../../mail/out/compose/compose.ts';
import type { Entry } from '../../model/audit.ts';
import type { Attachment } from '../../model/item.ts';
import { isObject, own, sameJson, type Json } from '../../model/json.ts';
import { recipientsOf, type Letter } from '../../model/letter.ts';
import type { Finding, Problem } from '../../model/problem.ts';
import { didYouMean, listOf, pointerStep } from '../../model/schema.ts';
import { ROW_EVENTS, type Row } from '../../model/table.ts';
import { htmlToPlain } from '../../replies/visible.ts';
import { outcomesOf, type Stage } from './environment.ts';
import type { Expectation, ExpectedMail } from './format.ts';
import { addressOf } from './people.ts';
import { clipped, miss, shown } from './report.ts';

/**
 * An audit entry knows rows by their labels, which need not be unique. Only onChange rows are asked for by label,
 * so any other can be given a label of its own.
 */
export function labelApart({ rows }: Table): void {
  const counts = new Map<string, number>();
  for (const { label } of rows) counts.set(label, (counts.get(label) ?? 0) + 1);
  for (const row of rows) {
    if (row.event !== 'onChange' && counts.get(row.label)! > 1) row.label += ` (row ${row.index + 1})`;
  }
}

/** The rows that an entry shows to have fired. One that called `fail()` did its job, and one that broke did not. */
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

const squeezed = (text: string) => text.replace(/\s+/g, ' ');

/** Blind to where lines break, since mail is wrapped. */
export const holds = (text: string, part: string): boolean => squeezed(text).includes(squeezed(part));

export const sameSet = (a: string[], b: string[]): boolean => sameJson(a.toSorted(), b.toSorted());

export const namesOf = (files: Attachment[] = []): string[] => files.map(({ filename }) => filename);

export const filesOf = (letter: Letter) =>
  namesOf(letter.kind === 'request' ? letter.sheet.attachments : letter.attachments);

export const bodyOf = (letter: Letter): string =>
  letter.kind === 'request' ? requestBody(letter, '').text : (letter.text ?? htmlToPlain(letter.html ?? ''));

export const goesTo = (letter: Letter, person: string): boolean => recipientsOf(letter).includes(addressOf(person));

/** How a letter falls short of a description, whoever it goes to. */
export function shortfallOf(letter: Letter, { subject, text, attachments, reason }: ExpectedMail): string | undefined {
  const itsReason = letter.kind === 'request' ? letter.reason : undefined;
  if (reason && reason !== itsReason) return itsReason ? `its reason is "${itsReason}"` : 'it is no request';
  if (!listOf(subject).every((part) => holds(letter.subject, part))) return `its subject is ${shown(letter.subject)}`;
  if (attachments && !sameSet(attachments, filesOf(letter))) return `its files are ${shown(filesOf(letter))}`;
  const missing = listOf(text).find((part) => !holds(bodyOf(letter), part));
  return missing && `${shown(missing)} is not in ${shown(bodyOf(letter))}`;
}

export function describeLetter(letter: Letter): string {
  const addressed = `to ${recipientsOf(letter).join(', ')}: ${shown(letter.subject)}`;
  if (letter.kind === 'request') return `request (${letter.reason}) ${addressed}`;
  return `mail ${addressed}, ${shown(bodyOf(letter))}`;
}

export function* routes({ movedTo, copiedTo }: Expectation, decisions: Decision[]): Generator<Finding> {
  const all = decisions.flatMap(({ routes }) => routes);
  const moved = all.find(({ how }) => how === 'move')?.folder ?? null;
  if (movedTo !== undefined && movedTo !== moved) {
    yield miss(
      'movedTo',
      movedTo ? `a move to ${movedTo}` : 'no move',
      moved ? `it moved to ${moved}` : 'there was none',
    );
  }
  const copied = all.filter(({ how }) => how === 'copy').map(({ folder }) => folder);
  if (copiedTo === undefined || sameSet(listOf(copiedTo), copied)) return;
  const [wanted, actual] = [listOf(copiedTo), copied].map((folders) => folders.join(', ') || 'no folder');
  yield miss('copiedTo', `copies in ${wanted}`, `it was copied to ${actual}`);
}

const fits = (wanted: unknown, data: Json): boolean =>
  isObject(wanted) && isObject(data)
    ? Object.entries(wanted).every(([key, value]) => sameJson(value, own(data, key) ?? null))
    : sameJson(wanted, data);

export function* calls({ webhooks: expected }: Expectation, decisions: Decision[]): Generator<Finding> {
  if (!expected) return;
  const made = decisions.flatMap(({ webhooks }) => webhooks);
  const [wanted, actual] = [expected.map(({ name }) => name), made.map(({ to }) => to[0])];
  if (!sameJson(wanted, actual)) {
    return yield miss('webhooks', `calls to ${shown(wanted)}`, `they went to ${shown(actual)}`);
  }
  for (const [index, { data }] of expected.entries()) {
    const sent = made[index]?.data ?? null;
    if (data === undefined || fits(data, sent)) continue;
    yield miss(`webhooks/${index}/data`, `data like ${shown(data)}`, `it is ${shown(sent)}`);
  }
}

const listed = (names: string[], none: string) => clipped([...new Set(names)].join(', ')) || none;

function* refusal({ refused }: Expectation, problem: Problem | undefined): Generator<Finding> {
  const actual = problem ? `it was refused with ${problem.code}: ${problem.detail}` : 'it was not refused';
  if (!refused) {
    if (problem) yield { path: '', message: `${actual} If that is meant, expect "refused": "${problem.code}".` };
    return;
  }
  const { code, text = '' } = typeof refused === 'string' ? { code: refused } : refused;
  if (problem?.code === code && holds(problem.detail, text)) return;
  yield miss('refused', `a refusal with ${code}${text && ` that says ${shown(text)}`}`, actual);
}

function* incidents({ incident }: Expectation, { happened }: Stage): Generator<Finding> {
  const incidents = outcomesOf(happened).flatMap((outcome) => (outcome.entry ? outcome.incidents : []));
  const details = incidents.map(({ detail }) => detail);
  const expected = listOf(incident);
  const surprise = details.find((detail) => !expected.some((text) => holds(detail, text)));
  if (surprise) yield { path: '', message: `an incident was raised that the step does not expect: ${surprise}` };
  for (const text of expected.filter((one) => !details.some((detail) => holds(detail, one)))) {
    yield miss('incident', `an incident that says ${shown(text)}`, details.length ? 'none does' : 'there was none');
  }
}

function* itemAsLeft(expected: Expectation, { item }: Stage): Generator<Finding> {
  function* compare(key: string, name: string, wanted: unknown, actual: unknown) {
    if (wanted === undefined || sameJson(wanted, actual)) return;
    yield miss(key, `${name} to be ${shown(wanted)}`, `it is ${shown(actual)}`);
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
  yield miss('pending', `to wait for ${listed(wanted, 'nobody')}`, `it waits for ${listed(actual, 'nobody')}`);
}

function* trail({ row, result, audit }: Expectation, { happened, table }: Stage): Generator<Finding> {
  const entries = outcomesOf(happened).flatMap(({ entry }) => entry ?? []);
  const fired = entries.flatMap((entry) => rowsFired(table, entry)).map(({ name, label }) => name ?? label);
  for (const name of listOf(row).filter((one) => !fired.includes(one))) {
    const names = table.rows.map((one) => one.name ?? one.label);
    const unknown = `the table has no such row; ${didYouMean(name, names) ?? 'check its name'}`;
    yield miss('row', `"${name}" to fire`, names.includes(name) ? `${listed(fired, 'no row')} fired` : unknown);
  }
  const actual = happened.own?.entry?.result;
  if (result && result !== actual) {
    yield miss('result', `the result ${result}`, actual ? `it is ${actual}` : 'the step has no audit entry of its own');
  }
  const said = entries.flatMap(({ details: { reason, notes = [] } }) => [
    reason ?? '',
    ...notes.map((one) => one.text),
  ]);
  for (const text of listOf(audit).filter((one) => !said.some((line) => holds(line, one)))) {
    yield miss('audit', `the audit trail to say ${shown(text)}`, 'it does not');
  }
}

const whereMailWent = (sent: Letter[]) =>
  sent.length ? `mail went to ${listed(sent.flatMap(recipientsOf), '')}` : 'no mail went out';

function* mailLike(key: string, wanted: ExpectedMail, sent: Letter[]): Generator<Finding> {
  const { to, count, ...like } = wanted;
  for (const person of to === undefined ? [undefined] : listOf(to)) {
    const theirs = sent.filter((letter) => !person || goesTo(letter, person));
    const shortfalls = theirs.map((letter) => shortfallOf(letter, wanted));
    const found = shortfalls.filter((shortfall) => !shortfall).length;
    if (count === undefined ? found > 0 : found === count) continue;
    const expected = [
      count === undefined ? 'mail' : `${count} ${count === 1 ? 'mail' : 'mails'}`,
      ...(person ? [`to ${addressOf(person)}`] : []),
      ...(Object.keys(like).length ? [`like ${shown(like)}`] : []),
    ];
    yield miss(key, expected.join(' '), found ? `${found} went out` : (shortfalls.at(-1) ?? whereMailWent(sent)));
  }
}

function* post({ mail, noMail }: Expectation, sent: Letter[]): Generator<Finding> {
  for (const [index, wanted] of listOf(mail).entries()) {
    yield* mailLike(Array.isArray(mail) ? `mail/${index}` : 'mail', wanted, sent);
  }
  if (noMail === true && sent.length) yield miss('noMail', 'no mail', whereMailWent(sent));
  for (const person of typeof noMail === 'boolean' ? [] : listOf(noMail)) {
    const { length } = sent.filter((letter) => goesTo(letter, person));
    if (length) yield miss('noMail', `no mail to ${addressOf(person)}`, `${length} went out`);
  }
}

/** How the step just played differs from what was expected of it. Paths start from the step. */
export function mismatches(expected: Expectation, stage: Stage): Finding[] {
  const { own: outcome, mail } = stage.happened;
  // Whatever else differs would follow from these.
  const causes = [...refusal(expected, outcome?.problem), ...incidents(expected, stage)];
  if (causes.length) return causes;
  const decisions = outcomesOf(stage.happened).filter((one) => one.entry !== undefined);
  const sent = [...post(expected, mail), ...routes(expected, decisions), ...calls(expected, decisions)];
  return [...itemAsLeft(expected, stage), ...trail(expected, stage), ...sent];
}
