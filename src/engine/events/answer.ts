import type { AnswerEvent, OutcomeEvent } from '../../model/event.ts';
import { Refusal, type Problem } from '../../model/problem.ts';
import type { Answer, Request } from '../../model/request.ts';
import { suggest } from '../../model/schema.ts';
import { actorFor } from '../people.ts';
import { askThoseDue } from '../requests/mailing.ts';
import { needsId } from '../requests/open.ts';
import { standingOf, type Entitled } from '../requests/standing.ts';
import { outcomeOf } from '../requests/tally.ts';
import { sameChoice } from '../requests/terms.ts';
import type { Turn } from '../turn.ts';
import { receive } from './receive.ts';

type Said = Pick<Answer, 'from' | 'choice' | 'comment' | 'via'> & { text: string };

/** Counts an answer that has passed every check, by mail or by the API, and raises onReceive. */
export async function countAnswer(
  turn: Turn,
  request: Request,
  { seat, lapsed }: Entitled,
  { text, ...said }: Said,
): Promise<void> {
  const counted: Answer = { ...said, for: seat.owner, at: turn.at };
  if (lapsed.length) seat.lapsed = lapsed;
  request.answers.push(counted);
  const outcome = (request.outcome = outcomeOf(request));
  if (outcome !== null) request.status = 'decided';
  turn.entry.details.answer = { ...counted, request: request.id, outcome };
  await receive(turn, { ...said, text, outcome });
  if (turn.item.request === request) askThoseDue(turn, request);
}

export async function answer(turn: Turn, event: AnswerEvent): Promise<void> {
  const { request } = turn.item;
  const { actor, comment } = event;
  if (!request) throw new Refusal('no_open_request', 'Nobody has been asked about this item.');
  if (
    event.request === undefined
      ? request.status === 'open' && needsId(turn.item, request)
      : event.request !== request.id
  ) {
    const fact =
      event.request === undefined ? 'The item has changed since an earlier request' : 'That is not the latest request';
    throw new Refusal(
      'version_conflict',
      `${fact}. Read the item again, and give the id of its request with your answer.`,
    );
  }
  const standing = standingOf(turn, request, actor.email);
  if (!standing.seat) throw new Refusal(standing.code, standing.reason);
  const { choices } = request.terms;
  const choice = choices.find((one) => sameChoice(one, event.choice));
  if (!choice) throw new Refusal('invalid_choice', `"${event.choice}" is no choice; ${suggest(event.choice, choices)}`);
  await countAnswer(turn, request, standing, { from: actor.email, choice, comment, text: comment, via: 'api' });
}

export async function retryOutcome(turn: Turn, event: OutcomeEvent): Promise<void> {
  const { request, enteredAt, deleted } = turn.item;
  const last = request?.answers.at(-1);
  if (deleted || request?.id !== event.request || enteredAt !== event.enteredAt || !last) {
    return turn.ignore('The item has moved on since the request was decided.');
  }
  if (request.outdated) return turn.ignore('What the request covered has changed since it was decided.');
  const { from, choice, comment, via } = last;
  // Rows and scripts must see whose answer it was. How they proved it is in the answer's own audit entry.
  turn.actAs(actorFor(turn.situation.people, from));
  turn.entry.details.credential = undefined;
  await receive(turn, { from, choice, comment, via, text: comment, outcome: request.outcome });
}

/** A retry is tied to the request of this moment, so that it cannot answer a later one. */
export function answerFailed(turn: Turn, event: AnswerEvent | OutcomeEvent, { detail }: Problem): void {
  if (event.type === 'outcome') return turn.report('outcome', event.request, detail, { event });
  const { email } = event.actor;
  turn.report('answer', email, `The answer "${event.choice}" of ${email} failed. ${detail}`, {
    event: { ...event, request: event.request ?? turn.item.request?.id, ifVersion: undefined },
  });
}
