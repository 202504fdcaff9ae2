import type { CreateEvent, FollowUpEvent } from '../../model/event.ts';
import type { Notice } from '../../model/letter.ts';
import type { Problem } from '../../model/problem.ts';
import { describeFindings } from '../../model/schema.ts';
import type { Clock } from '../../runtime/clock.ts';
import { newId } from '../../runtime/crypto.ts';
import type { Registry } from '../../sinks/registry.ts';
import { mayRead, type Outcome } from '../../sinks/submission.ts';
import type { Claimed } from '../../store/claims.ts';
import type { Writes } from '../../store/commit.ts';
import type { InboxMail } from '../../store/inbox/inbox.ts';
import type { MailEvents } from './events.ts';

interface RefusalDeps {
  registry: Registry;
  domain: string;
  clock: Clock;
}

/** A program that answers all mail, and does not say that it is one, would otherwise be answered for ever. */
const MAX_REFUSALS_IN_A_ROW = 5;

/** The reason that the workflow gives on purpose, which may quote the item. Other problems' details are internal. */
function ownReason({ code, detail, problems }: Problem): string | undefined {
  if (code === 'invalid_fields' && problems) return `The fields do not fit: ${describeFindings(problems)}.`;
  return code === 'refused' ? detail : undefined;
}

function generalReason({ code }: Problem): string {
  switch (code) {
    case 'forbidden':
      return 'You are not allowed to send this to this address.';
    case 'not_found':
      return 'The item that it follows up no longer exists. Please write a new message instead of replying.';
    case 'too_large':
      return 'It is too large, or would make its item too large.';
    case 'no_matching_row':
    case 'invalid_fields':
    case 'refused':
      return 'The workflow at this address does not accept it.';
    default:
      return 'The workflow failed on it, which is no fault of yours.';
  }
}

/** A new item would hold only what its sender wrote, but a thread may have people who may not read the item. */
function mayKnowItem({ registry }: RefusalDeps, { type, actor }: CreateEvent | FollowUpEvent, { item }: Outcome) {
  if (type === 'create') return true;
  const folder = item && registry.knownFolder(item.folder);
  return Boolean(actor && item && folder && mayRead(actor, item, folder));
}

/**
 * Tells the sender why their mail was refused. The address may be forged unless it is verified, and answering a program
 * is how mail loops begin (RFC 3834 §2). A reply to a request is answered by the engine.
 */
export function tellOfRefusal(
  deps: RefusalDeps,
  writes: Writes,
  { id, folder, wasRefused, envelope }: Claimed<InboxMail>,
  { events: [{ event }], answered }: MailEvents,
  outcome: Outcome,
): void {
  const { problem, item } = outcome;
  if (wasRefused || envelope.isOld) return;
  if (!problem || (event.type !== 'create' && event.type !== 'followUp') || !event.mail) return;
  const { origin, evidence, automatic, subject } = event.mail;
  // Most programs do not copy our count of hops into their answer, so it is taken from the notice that they answer.
  const earlier = answered?.letter.kind === 'notice' && answered.letter.refuses ? (answered.letter.hops ?? 0) : 0;
  if (!origin.from || !evidence.verified || automatic || earlier >= MAX_REFUSALS_IN_A_ROW) return;

  const reason = (mayKnowItem(deps, event, outcome) && ownReason(problem)) || generalReason(problem);
  const sender = deps.registry.knownFolder(folder)?.from ?? `${folder}@${deps.domain}`;
  const letter: Notice = {
    kind: 'notice',
    to: [origin.from],
    subject: /^re:/i.test(subject) ? subject : `Re: ${subject}`,
    text: `Your message to ${sender} was not accepted.\n\n${reason}\n\nIt has been kept, and an administrator has been told.`,
    respondsTo: origin.from,
    inReplyTo: origin.messageId ?? undefined,
    hops: Math.max(event.mail.hops, earlier) + 1,
    refuses: id,
  };
  const at = new Date(deps.clock()).toISOString();
  // It comes from the folder that was written to, and so does not tell where the item has since moved.
  const place = { itemId: item?.id ?? null, folder, sender };
  writes.add('outboxRows', { id: newId(), ...place, respondsTo: origin.from, letter, at, dueAt: at });
}
