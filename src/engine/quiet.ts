import { recipientsOf } from '../model/letter.ts';
import type { Decision } from './turn.ts';

/**
 * Takes all that would be sent out of a decision, and says so in its audit entry. A request stays open and its people
 * may read the item, so they can answer through the API; with no mail they have no token, until `remind()` sends one.
 */
export function withhold(decision: Decision): void {
  const { item, entry } = decision;
  const unsent = [...decision.letters.map(({ letter }) => letter), ...decision.webhooks];
  if (unsent.length === 0) return;
  entry.details.withheld = unsent.map((letter) => ({
    kind: letter.kind,
    to: recipientsOf(letter),
    subject: letter.subject,
  }));
  entry.details.asked = entry.details.webhooks = undefined;
  decision.letters = [];
  decision.webhooks = [];

  const asked = unsent.flatMap((letter) => (letter.kind === 'request' ? letter.to : []));
  if (item?.request && asked.length) item.request.unmailed = [...new Set([...(item.request.unmailed ?? []), ...asked])];
}
