import type { Json } from '../model/json.ts';
import { Refusal } from '../model/problem.ts';
import { didYouMean } from '../model/schema.ts';
import { isAdhoc } from '../model/table.ts';
import type { Turn } from './turn.ts';

/** The type of event that the endpoint is told of. */
const SCRIPT_CALL = 'script.called';

/** Carries out `webhook()`. */
export function callWebhook(turn: Turn, name: Json | undefined, data: Json = null): void {
  if (isAdhoc(turn.item.workflow)) throw new Refusal('script_error', 'an ad-hoc table cannot call webhooks');
  if (typeof name !== 'string' || !name) throw new Refusal('script_error', 'it takes the name of an endpoint first');
  const known = turn.situation.endpoints?.otherThan(name);
  if (known) {
    const fix = didYouMean(name, known) ?? 'have an administrator register it';
    throw new Refusal('script_error', `there is no endpoint "${name.slice(0, 100)}"; ${fix}`);
  }
  turn.webhooks.push({ kind: 'webhook', to: [name], subject: SCRIPT_CALL, data });
  (turn.entry.details.webhooks ??= []).push(name);
}
