import type { AnswerEvent, OutcomeEvent } from '../../model/event.ts';
import { Refusal, type Problem } from '../../model/problem.ts';
import { isCovered, isOnlyTask, sameChoice, type Answer, type Request } from '../../model/request.ts';
import { mergePatch, own, type Json, type JsonObject } from '../../model/json.ts';
import { pointerStep, suggest } from '../../model/schema.ts';
import type { Row } from '../../model/table.ts';
import type { EventContext } from '../context.ts';
import { actorFor } from '../people.ts';
import { eligibilityOf, type Eligible } from '../requests/eligibility.ts';
import { askThoseDue } from '../requests/mailing.ts';
import { needsId } from '../requests/open.ts';
import { outcomeOf } from '../requests/tally.ts';
import { whyNotNamed } from '../rights.ts';
import { recordChanges, recordEditor } from '../renewal/renew.ts';
import { checkOwnChanges } from './edit.ts';
import { checkFields, RowRunner } from '../rows.ts';
import type { Received } from '../scope.ts';

function whyOtherOutcome({ outcome: wanted }: Row, { outcome }: Received): string | undefined {
  if (wanted === undefined || (outcome !== null && sameChoice(wanted, outcome))) return undefined;
  return `it waits for the outcome ${wanted}`;
}

/** Raises onReceive. With no row for it, an answer or other mail is recorded all the same. */
export async function receive(ctx: EventContext, received: Received, changed: string[] = []): Promise<void> {
  const { item } = ctx;
  const { table } = ctx.input;
  if (!table) return;
  const rows = new RowRunner(ctx, table, { received, changed });
  const row = await rows.choose(
    table.rowsFor('onReceive', item.state),
    (one) => whyOtherOutcome(one, received),
    (one) => whyNotNamed(one, ctx.actor, item),
  );
  if (row) return rows.fire(row);
  if (changed.length) {
    checkFields(ctx, table);
    await rows.setAtTimers(item.state);
    recordEditor(ctx, { changed });
    recordChanges(ctx);
  }
  if (received.outcome === null || !item.request) return;
  const request = item.request.id;
  ctx.report('outcome', request, `No row takes the outcome "${received.outcome}" in state ${item.state}.`, {
    event: { type: 'outcome', itemId: item.id, request, enteredAt: item.enteredAt },
  });
}

/** Raises onReceive for mail that makes no choice. */
export const receiveMail = (ctx: EventContext, from: string | null, text: string): Promise<void> =>
  receive(ctx, { from, text, via: 'mail', choice: null, comment: null, outcome: null });

type Said = Pick<Answer, 'from' | 'choice' | 'comment' | 'via'> & { text: string; fields?: JsonObject };

/** The fields of a task that this answer must give, and does not. Only the first choice needs them. */
export function fieldsMissing({ terms }: Request, choice: string, given: JsonObject = {}): string[] {
  const isEmpty = (value: Json = null) => value === null || (typeof value === 'string' && !value.trim());
  return choice === terms.choices[0] ? (terms.fields ?? []).filter((name) => isEmpty(own(given, name))) : [];
}

/** Sets the fields that an answer brings, and gives the names that changed. */
function fillIn(ctx: EventContext, request: Request, choice: string, fields: JsonObject | undefined): string[] {
  const allowed = request.terms.fields ?? [];
  const beyond = Object.keys(fields ?? {}).filter((name) => !allowed.includes(name));
  if (beyond.length) {
    const fault = `An answer to this request may set ${allowed.join(', ') || 'no field'}`;
    throw new Refusal('forbidden', `${fault}, and this one sets ${beyond.join(', ').slice(0, 500).toWellFormed()}.`);
  }
  const missing = fieldsMissing(request, choice, fields);
  if (missing.length) {
    const problems = missing.map((name) => ({ path: `/fields${pointerStep(name)}`, message: 'is required' }));
    throw new Refusal('invalid_fields', `The answer "${choice}" needs ${missing.join(', ')}.`, { problems });
  }
  if (!fields) return [];
  ctx.item.fields = mergePatch(ctx.item.fields, fields);
  ctx.entry.details.filled = Object.keys(fields);
  const changed = checkOwnChanges(ctx);
  const agreed =
    request.answers.length && !isOnlyTask(request.terms)
      ? changed.filter((name) => isCovered(request.terms, name))
      : [];
  if (agreed.length) {
    const fault = `Others have answered about the present ${agreed.join(', ')}, so this answer cannot change that.`;
    throw new Refusal('conflict', `${fault} Edit the item, which asks them again.`);
  }
  return changed;
}

/** Counts an answer that has passed every check, by mail or by the API, and raises onReceive. */
export async function countAnswer(
  ctx: EventContext,
  request: Request,
  { seat, lapsed }: Eligible,
  { text, fields, ...said }: Said,
): Promise<void> {
  const changed = fillIn(ctx, request, said.choice, fields);
  const counted: Answer = { ...said, for: seat.owner, at: ctx.at };
  if (lapsed.length) seat.lapsed = lapsed;
  request.answers.push(counted);
  const outcome = (request.outcome = outcomeOf(request));
  if (outcome !== null) request.status = 'decided';
  ctx.entry.details.answer = { ...counted, request: request.id, outcome };
  await receive(ctx, { ...said, text, outcome }, changed);
  if (ctx.item.request === request) askThoseDue(ctx, request);
}

export async function answer(ctx: EventContext, event: AnswerEvent): Promise<void> {
  const { request } = ctx.item;
  const { actor, comment, fields } = event;
  if (!request) throw new Refusal('no_open_request', 'Nobody has been asked about this item.');
  const fix = 'Read the item again, and give the id of its request with your answer.';
  if (event.request === undefined && request.status === 'open' && needsId(ctx.item, request)) {
    throw new Refusal('version_conflict', `The item has changed since an earlier request. ${fix}`);
  }
  if (event.request !== undefined && event.request !== request.id) {
    throw new Refusal('version_conflict', `That is not the latest request. ${fix}`);
  }
  const eligibility = eligibilityOf(ctx, request, actor.email);
  if (!eligibility.seat) throw new Refusal(eligibility.code, eligibility.reason);
  const { choices } = request.terms;
  const choice = choices.find((one) => sameChoice(one, event.choice));
  if (!choice) throw new Refusal('invalid_choice', `"${event.choice}" is no choice; ${suggest(event.choice, choices)}`);
  await countAnswer(ctx, request, eligibility, {
    from: actor.email,
    choice,
    comment,
    fields,
    text: comment,
    via: 'api',
  });
}

export async function retryOutcome(ctx: EventContext, event: OutcomeEvent): Promise<void> {
  const { request, enteredAt, deleted } = ctx.item;
  const last = request?.answers.at(-1);
  if (deleted || request?.id !== event.request || enteredAt !== event.enteredAt || !last) {
    return ctx.ignore('The item has moved on since the request was decided.');
  }
  if (request.outdated) return ctx.ignore('What the request covered has changed since it was decided.');
  const { from, choice, comment, via } = last;
  // Rows and scripts must see whose answer it was. How they proved it is in the answer's own audit entry.
  ctx.actAs(actorFor(ctx.input.people, from));
  ctx.entry.details.credential = undefined;
  await receive(ctx, { from, choice, comment, via, text: comment, outcome: request.outcome });
}

/** Raises an incident. Its retry names the present request, so that it cannot answer a later one. */
export function answerFailed(ctx: EventContext, event: AnswerEvent | OutcomeEvent, { detail }: Problem): void {
  if (event.type === 'outcome') return ctx.report('outcome', event.request, detail, { event });
  const { email } = event.actor;
  ctx.report('answer', email, `The answer "${event.choice}" of ${email} failed. ${detail}`, {
    event: { ...event, request: event.request ?? ctx.item.request?.id, ifVersion: undefined },
  });
}
