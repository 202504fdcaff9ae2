import type { Item } from '../model/item.ts';
import { sameJson } from '../model/json.ts';
import { Refusal, type Problem } from '../model/problem.ts';
import { changesBetween } from './content.ts';
import { EventContext, type Decision, type DecisionInput } from './context.ts';
import { answer, answerFailed, retryOutcome } from './events/answer.ts';
import { change, create, newItem, remove } from './events/edit.ts';
import { familyEventFailed, familyEventsOf, hearOfRelative } from './events/family.ts';
import { expose, followUp, reply, replyFailed, undelivered } from './events/mail.ts';
import { migrate } from './events/migrate.ts';
import { reassign } from './events/reassign.ts';
import { hearOfResult, resultFailed } from './events/result.ts';
import { timerFailed, fireTimer } from './events/timer.ts';

function itemOf(input: DecisionInput): Item {
  const { event, item } = input;
  if (event.type === 'create') return newItem(input, event);
  if (!item) throw new Error(`a ${event.type} event needs an item`);
  return item;
}

function dispatch(ctx: EventContext): Promise<void> | void {
  const { event, item } = ctx.input;
  if ('ifVersion' in event && item && event.ifVersion && !event.ifVersion.includes(item.version)) {
    throw new Refusal('version_conflict', `The item has changed: it is now at version ${item.version}.`);
  }
  switch (event.type) {
    case 'create':
      return create(ctx, event);
    case 'change':
      return change(ctx, event);
    case 'delete':
      return remove(ctx, event);
    case 'answer':
      return answer(ctx, event);
    case 'reassign':
      return reassign(ctx, event);
    case 'migrate':
      return migrate(ctx, event);
    case 'reply':
      return reply(ctx, event);
    case 'followUp':
      return followUp(ctx, event);
    case 'timer':
      return fireTimer(ctx, event);
    case 'outcome':
      return retryOutcome(ctx, event);
    case 'child':
    case 'parent':
      return hearOfRelative(ctx, event);
    case 'result':
      return hearOfResult(ctx, event);
    case 'undelivered':
      return undelivered(ctx, event);
    case 'exposure':
      return expose(ctx, event);
  }
}

/** Puts one event to an item's table. It does no I/O: all that follows from the event is in what it returns. */
export async function decide(input: DecisionInput): Promise<Decision> {
  const ctx = new EventContext(input, itemOf(input));
  try {
    await dispatch(ctx);
  } catch (error) {
    if (error instanceof Refusal) return refuse(input, error.problem, ctx);
    throw error;
  }
  const { item, entry, letters, calls, routes, incidents, effects } = ctx;
  if (entry.result !== 'ignored') {
    item.version += 1;
    if (item.state !== null) item.stateSince ??= item.updatedAt;
    item.updatedAt = ctx.at;
    entry.details.changes = changesBetween(input.item, item);
    if (!sameJson(ctx.ownChanges, entry.details.changes)) entry.details.ownChanges = ctx.ownChanges;
  }
  entry.to = item.deleted ? null : item.state;
  entry.details.version = item.version;
  const familyEvents = familyEventsOf(input.item, item, ['create', 'child', 'parent'].includes(input.event.type));
  return { item, entry, letters, calls, familyEvents, routes, incidents, effects };
}

/** The decision for an event that is refused. Nothing of the attempt is kept, except what it tried and looked up. */
export function refuse(input: DecisionInput, problem: Problem, attempt?: EventContext): Decision {
  const { event } = input;
  const ctx = new EventContext(input, itemOf(input));
  const { entry, letters, incidents } = ctx;
  const failed = problem.code === 'script_error' || problem.code === 'script_limit';
  entry.result = failed ? 'failed' : 'refused';
  entry.row = attempt?.entry.row ?? null;
  entry.details.code = problem.code;
  entry.details.reason = problem.detail;
  entry.details.ran = attempt?.entry.details.ran;
  entry.details.skipped = attempt?.entry.details.skipped;
  entry.details.tried = problem.tried ?? attempt?.entry.details.tried;
  entry.details.lists = attempt?.entry.details.lists;
  entry.details.found = attempt?.entry.details.found;

  if (event.type === 'child' || event.type === 'parent') familyEventFailed(ctx, event, problem);
  if (event.type === 'result') resultFailed(ctx, event, problem);
  if (event.type === 'timer') timerFailed(ctx, event, problem);
  if (event.type === 'reply') replyFailed(ctx, event, problem);
  if ((event.type === 'answer' && failed) || event.type === 'outcome') answerFailed(ctx, event, problem);
  const refusal = { letters, calls: [], familyEvents: [], routes: [], incidents, effects: 0, problem };
  if (event.type === 'create') return { item: null, entry: { ...entry, itemId: null }, ...refusal };
  return { item: ctx.item, entry, ...refusal };
}
