import type { Item } from '../model/item.ts';
import { sameJson } from '../model/json.ts';
import { Refusal, type Problem } from '../model/problem.ts';
import { changesBetween } from './content.ts';
import { Turn, type Decision, type Situation } from './context.ts';
import { answer, answerFailed, retryOutcome } from './events/answer.ts';
import { change, create, newItem, remove } from './events/edit.ts';
import { expose, followUp, reply, replyFailed, undelivered } from './events/mail.ts';
import { migrate } from './events/migrate.ts';
import { reassign } from './events/reassign.ts';
import { timerFailed, wake } from './events/timer.ts';

function subjectOf(situation: Situation): Item {
  const { event, item } = situation;
  if (event.type === 'create') return newItem(situation, event);
  if (!item) throw new Error(`a ${event.type} event needs an item`);
  return item;
}

function play(turn: Turn): Promise<void> | void {
  const { event, item } = turn.situation;
  if ('ifVersion' in event && item && event.ifVersion && !event.ifVersion.includes(item.version)) {
    throw new Refusal('version_conflict', `The item has changed: it is now at version ${item.version}.`);
  }
  switch (event.type) {
    case 'create':
      return create(turn, event);
    case 'change':
      return change(turn, event);
    case 'delete':
      return remove(turn, event);
    case 'answer':
      return answer(turn, event);
    case 'reassign':
      return reassign(turn, event);
    case 'migrate':
      return migrate(turn, event);
    case 'reply':
      return reply(turn, event);
    case 'followUp':
      return followUp(turn, event);
    case 'timer':
      return wake(turn, event);
    case 'outcome':
      return retryOutcome(turn, event);
    case 'undelivered':
      return undelivered(turn, event);
    case 'exposure':
      return expose(turn, event);
  }
}

/** Puts one event to an item's table. It does no I/O: all that follows from the event is in what it returns. */
export async function decide(situation: Situation): Promise<Decision> {
  const turn = new Turn(situation, subjectOf(situation));
  try {
    await play(turn);
  } catch (error) {
    if (error instanceof Refusal) return refuse(situation, error.problem, turn);
    throw error;
  }
  const { item, entry, letters, webhooks, departures, troubles, effects } = turn;
  if (entry.result !== 'ignored') {
    item.version += 1;
    if (item.state !== null) item.stateSince ??= item.updatedAt;
    item.updatedAt = turn.at;
    entry.details.changes = changesBetween(situation.item, item);
    if (!sameJson(turn.ownChanges, entry.details.changes)) entry.details.ownChanges = turn.ownChanges;
  }
  entry.to = item.deleted ? null : item.state;
  entry.details.version = item.version;
  return { item, entry, letters, webhooks, departures, troubles, effects };
}

/** The decision for an event that does not happen. Of the attempt, only the story of how far it got is kept. */
export function refuse(situation: Situation, problem: Problem, attempt?: Turn): Decision {
  const { event } = situation;
  const turn = new Turn(situation, subjectOf(situation));
  const { entry, letters, troubles } = turn;
  const failed = problem.code === 'script_error' || problem.code === 'script_limit';
  entry.result = failed ? 'failed' : 'refused';
  entry.row = attempt?.entry.row ?? null;
  entry.details.code = problem.code;
  entry.details.reason = problem.detail;
  entry.details.ran = attempt?.entry.details.ran;
  entry.details.skipped = attempt?.entry.details.skipped;
  entry.details.tried = problem.tried ?? attempt?.entry.details.tried;

  if (event.type === 'timer') timerFailed(turn, event, problem);
  if (event.type === 'reply') replyFailed(turn, event, problem);
  if ((event.type === 'answer' && failed) || event.type === 'outcome') answerFailed(turn, event, problem);
  const refusal = { letters, webhooks: [], departures: [], troubles, effects: 0, problem };
  if (event.type === 'create') return { item: null, entry: { ...entry, itemId: null }, ...refusal };
  return { item: turn.item, entry, ...refusal };
}
