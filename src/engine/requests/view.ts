import type { Request } from '../../model/request.ts';
import { neededSeats } from './tally.ts';

/** Those who have been asked, and whose answer is still wanted. */
export function pendingOf(request: Request): string[] {
  const answered = new Set(request.answers.map((answer) => answer.from));
  const asked = neededSeats(request).flatMap((seat) => (seat.holder ? [seat.holder, ...seat.deputies] : []));
  return [...new Set(asked)].filter((person) => !answered.has(person));
}

/** A request as scripts and the API show it. */
export const requestView = (request: Request) => ({
  id: request.id,
  status: request.status,
  choices: request.terms.choices,
  pending: pendingOf(request),
  answers: request.answers.map((answer) => ({ ...answer })),
  outcome: request.outcome,
});
