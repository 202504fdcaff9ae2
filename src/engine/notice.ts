import type { MailOptions } from '../model/effect.ts';
import { MAX_SUBJECT } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';
import { listOf } from '../model/schema.ts';
import { resolveAttachments } from './attachments.ts';
import { checkHeadcount, expand, mainAddress } from './people.ts';
import type { Table } from './table/compile.ts';
import { addDuration, parseDuration } from './time/duration.ts';
import type { Turn } from './turn.ts';

export const oneLine = (text: string, maxLength = MAX_SUBJECT): string =>
  text
    .slice(0, maxLength)
    .replace(/[\p{Cc}\u2028\u2029]+/gu, ' ')
    .trim()
    .toWellFormed();

function sendTime({ situation: { now } }: Turn, table: Table, delay: string | undefined): number {
  if (delay === undefined) return now;
  const duration = parseDuration(delay);
  if (!duration) throw new Refusal('script_error', `delay must be a duration such as "15m" or "2d", not "${delay}"`);
  return addDuration(now, duration, table.calendar);
}

/** Answering a robot is how mail loops begin. */
function robotsOf({ item, mail, situation: { people } }: Turn): string[] {
  const senders = [item.automatic ? item.origin?.from : null, mail?.automatic ? mail.origin.from : null];
  return senders.flatMap((sender) => (sender ? [sender, mainAddress(people, sender)] : []));
}

/** Carries out `mail()`. */
export function sendNotice(turn: Turn, table: Table, options: MailOptions): void {
  const { people, event } = turn.situation;
  const { text, html, personal, attachments } = options;
  if (personal && event.type !== 'change') throw new Refusal('script_error', 'personal is for onChange only');

  const named = [options.to, options.cc, options.bcc].map((recipients) => expand(people, listOf(recipients)));
  const everyone = named.flat();
  if (everyone.length === 0) throw new Refusal('script_error', 'there is nobody to send it to');
  checkHeadcount(everyone.length);

  const robots = personal ? [] : robotsOf(turn);
  const dropped = everyone.filter((address) => robots.includes(address));
  if (dropped.length) turn.note(`Mail to ${dropped.join(', ')} was dropped, since their mail was automatic.`);
  if (dropped.length === everyone.length) return;
  const [to = [], cc, bcc] = named.map((addresses) => addresses.filter((address) => !dropped.includes(address)));

  const subject = oneLine(options.subject ?? turn.item.subject);
  const files = attachments && resolveAttachments(turn, attachments);
  turn.send(
    { kind: 'notice', to, cc, bcc, subject, text, html, attachments: files, personal },
    sendTime(turn, table, options.delay),
  );
}
