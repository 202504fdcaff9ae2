import type { AdminWork } from '../../administration/administer.ts';
import { isHttp, recipientsOf, type Notice } from '../../model/letter.ts';
import { Refusal } from '../../model/problem.ts';
import {
  changeOutgoing,
  closeDeliveryIncidents,
  findOutgoing,
  lockOutgoing,
  replaceLetter,
  type AnyOutgoing,
  type OutboxChange,
  type OutboxFilter,
  type OutboxStatus,
} from '../../store/outbox/outbox.ts';
import { unreached } from './delivery-status.ts';
import { addressesIn, MAX_IN_SET } from './mail-set.ts';

export const VERBS = ['hold', 'release', 'cancel', 'resend'] as const;
export type OutboxVerb = (typeof VERBS)[number];

const HEADERS = ['to', 'cc', 'bcc'] as const;
type Addresses = Partial<Record<(typeof HEADERS)[number], string | string[]>>;

/** With `now`, a release does not wait for the send time or the next attempt. */
type OutboxCommand = { verb: OutboxVerb; now?: boolean } & Addresses;

const MAX_IDS_AUDITED = 1000;

/** `from` has the statuses that a verb changes, and `done` the one in which there is nothing left for it to do. */
const RULES: Record<OutboxVerb, { from: OutboxStatus[]; done?: OutboxStatus; onReturn?: OutboxChange; past: string }> =
  {
    hold: { from: ['queued'], done: 'held', onReturn: 'holdOnReturn', past: 'held' },
    release: { from: ['held'], done: 'queued', onReturn: 'releaseOnReturn', past: 'released' },
    cancel: { from: ['queued', 'held', 'failed'], done: 'cancelled', onReturn: 'cancelOnReturn', past: 'cancelled' },
    resend: { from: ['failed', 'cancelled', 'held', 'queued', 'sent'], past: 'sent again' },
  };

const statusesFor = ({ verb, now }: OutboxCommand): OutboxStatus[] => (now ? ['held', 'queued'] : RULES[verb].from);

async function apply(
  { trx, now, audit }: AdminWork,
  command: OutboxCommand,
  ids: string[],
  subject: string,
  more?: object,
) {
  const { verb, ...options } = command;
  await changeOutgoing(trx, command.now ? 'hurry' : verb, ids, now);
  if (verb !== 'hold') await closeDeliveryIncidents(trx, ids, verb === 'cancel' ? 'dismissed' : 'retried');
  audit('outbox', subject, { action: verb, ...options, ...more });
}

/** In each header that is given, the new addresses take the place of those who did not get it. */
function readdressed(message: AnyOutgoing, given: Addresses): Notice {
  const { letter } = message;
  if (letter.kind === 'request') {
    throw new Refusal('conflict', "Request mail is for one person only. Reassign their seat in the item's request.");
  }
  if (isHttp(letter)) throw new Refusal('conflict', 'A call cannot go to another endpoint.');
  if (message.lane === 'digest')
    throw new Refusal('conflict', 'It waits for a digest. Readdress that, once it exists.');
  const [missed, changed] = [new Set(unreached(message)), { ...letter }];
  for (const header of HEADERS.filter((name) => given[name])) {
    changed[header] = addressesIn([
      ...(letter[header] ?? []).filter((one) => !missed.has(one)),
      ...addressesIn(given[header]),
    ]);
  }
  if (unreached({ ...message, letter: changed }).length > 0) return changed;
  throw new Refusal('conflict', `Everyone has it already: ${recipientsOf(changed).slice(0, 20).join(', ')}.`);
}

function whyNot({ status, digestId }: AnyOutgoing, command: OutboxCommand): string {
  if (digestId) return `It is part of the digest ${digestId}, and goes where that goes.`;
  if (status === 'sending') return 'It is being sent just now. Look again in a moment.';
  if (statusesFor(command).includes(status)) return 'Its content has been erased.';
  return `It cannot be ${RULES[command.verb].past}, since it is ${status}.`;
}

/** A message that is being sent is not touched, so the answer is never "cancelled" for mail that then arrives. */
export async function steerOne(work: AdminWork, id: string, command: OutboxCommand): Promise<void> {
  const { trx, now } = work;
  const [locked] = await lockOutgoing(trx, { ids: [id] }, statusesFor(command), 1);
  const message = (await findOutgoing(trx, { ids: [id] })) as AnyOutgoing;
  if (!locked && message.status === RULES[command.verb].done && !message.digestId) return;
  if (!locked) throw new Refusal('conflict', whyNot(message, command));
  const isReaddressed = HEADERS.some((name) => command[name]);
  if (isReaddressed) await replaceLetter(trx, id, readdressed(message, command));
  else if (message.status === 'sent') await changeOutgoing(trx, 'resendToAll', [id], now);
  await apply(work, command, [id], id, isReaddressed ? { was: recipientsOf(message.letter) } : undefined);
}

/** Of mail that is being sent, only what comes back unsent is held or cancelled. */
export async function steerMany(work: AdminWork, filter: OutboxFilter, command: OutboxCommand) {
  const [{ trx, now }, { verb }] = [work, command];
  const { onReturn } = RULES[verb];
  // Mail that arrived is sent again only one at a time, and mail that was cancelled only if that is asked for.
  const resendable: OutboxStatus[] = filter.ids || filter.status ? ['failed', 'cancelled'] : ['failed'];
  const statuses: OutboxStatus[] = onReturn ? [...statusesFor(command), 'sending'] : resendable;
  const found = await lockOutgoing(trx, filter, statuses, MAX_IN_SET + 1);
  const idsOf = (isSending: boolean) =>
    found.slice(0, MAX_IN_SET).flatMap(({ id, status }) => ((status === 'sending') === isSending ? id : []));
  const [ids, sending] = [idsOf(false), idsOf(true)];
  if (onReturn) await changeOutgoing(trx, onReturn, sending, now);
  if (found.length > 0) {
    const record = {
      filter: { ...filter, ids: undefined },
      count: ids.length,
      ids: ids.slice(0, MAX_IDS_AUDITED),
      sending,
    };
    await apply(work, command, ids, filter.set ?? 'many', record);
  }
  return { changed: ids.length, sending, more: found.length > MAX_IN_SET };
}
