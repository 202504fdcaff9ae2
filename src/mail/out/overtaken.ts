import { awaits } from '../../model/request.ts';
import { requestsOf } from '../../store/items/items.ts';
import type { AnyOutgoing } from '../../store/outbox/outbox.ts';
import type { MailParts } from '../parts.ts';

/** Mail that goes this soon is not checked, which spares the usual case a query. */
const PROMPT_MS = 60_000;

/** The ids of the request mail that has waited, and meanwhile lost its point: no answer to it could count. */
export async function overtakenAmong({ db, clock }: MailParts, messages: AnyOutgoing[]): Promise<Set<string>> {
  const hasWaited = ({ createdAt, dueAt, attempts }: AnyOutgoing) =>
    attempts.length > 1 || Number(dueAt) > Number(createdAt) || clock() - Number(createdAt) > PROMPT_MS;
  const late = messages
    .filter(hasWaited)
    .flatMap(({ id, itemId, letter }) => (itemId && letter.kind === 'request' ? { id, itemId, letter } : []));
  const requests = await requestsOf(db, [...new Set(late.map(({ itemId }) => itemId))]);
  const overtaken = late.filter(({ itemId, letter }) => {
    const request = requests.get(itemId);
    return request?.id !== letter.requestId || !awaits(request, letter.to[0]);
  });
  return new Set(overtaken.map(({ id }) => id));
}
