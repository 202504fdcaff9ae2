import type { MailOptions } from '../model/effect.ts';
import { recipientsOf, type Notice } from '../model/letter.ts';
import { MAX_SUBJECT } from '../model/limits.ts';
import { Refusal, scriptError } from '../model/problem.ts';
import { listOf } from '../model/schema.ts';
import { resolveAttachments } from './content.ts';
import type { EventContext } from './context.ts';
import { checkHeadcount, expand, mainAddress } from './people.ts';
import type { Table } from './table/compile.ts';
import { addDuration, parseDuration } from './time/duration.ts';

export const headerText = (text: string, maxLength = MAX_SUBJECT): string =>
  text
    .slice(0, maxLength)
    .replace(/[\p{Cc}\u2028\u2029]+/gu, ' ')
    .trim()
    .toWellFormed();

function timeAfter(start: number, table: Table, option: string, wait: string | undefined): number {
  if (wait === undefined) return start;
  const duration = parseDuration(wait);
  if (!duration) throw scriptError(`${option} must be a duration such as "15m" or "2d", not "${wait}"`);
  return addDuration(start, duration, table.calendar);
}

/** A digest is for one person, so each gets a copy of the notice. Every copy is stored, and counts as an effect. */
function sendForDigests(ctx: EventContext, notice: Notice, sendAt: number, digestMs: number): void {
  const recipients = recipientsOf(notice);
  const { messageBytes } = ctx.input.limits;
  ctx.countEffects(recipients.length - 1);
  if (recipients.length * JSON.stringify([notice.text, notice.html]).length > messageBytes) {
    throw new Refusal('too_large', `its copies for ${recipients.length} digests are larger than ${messageBytes} bytes`);
  }
  for (const address of recipients) ctx.send({ ...notice, to: [address], cc: [], bcc: [], digestMs }, sendAt);
}

/** The senders of the automatic mail behind this item or event. Answering them would start a mail loop. */
function automaticSenders({ item, triggerMail, input: { people } }: EventContext): string[] {
  const senders = [item.automatic ? item.origin?.from : null, triggerMail?.automatic ? triggerMail.origin.from : null];
  return senders.flatMap((sender) => (sender ? [sender, mainAddress(people, sender)] : []));
}

/** Carries out `mail()`. */
export function sendNotice(ctx: EventContext, table: Table, options: MailOptions): void {
  const { people, event, now } = ctx.input;
  const { text, html, personal, attachments, delay, digest } = options;
  if (personal && event.type !== 'change') throw scriptError('personal is for onChange only');
  if (personal && digest !== undefined) throw scriptError('personal mail cannot go in a digest');

  const named = [options.to, options.cc, options.bcc].map((recipients) => expand(people, listOf(recipients)));
  const everyone = named.flat();
  if (everyone.length === 0) throw scriptError('there is nobody to send it to');
  checkHeadcount(everyone.length);

  const robots = personal ? [] : automaticSenders(ctx);
  const dropped = everyone.filter((address) => robots.includes(address));
  if (dropped.length) ctx.note(`Mail to ${dropped.join(', ')} was dropped, since their mail was automatic.`);
  if (dropped.length === everyone.length) return;
  const [to = [], cc, bcc] = named.map((addresses) => addresses.filter((address) => !dropped.includes(address)));

  const subject = headerText(options.subject ?? ctx.item.subject);
  const files = attachments && resolveAttachments(ctx, attachments);
  const notice: Notice = { kind: 'notice', to, cc, bcc, subject, text, html, attachments: files, personal };
  const sendAt = timeAfter(now, table, 'delay', delay);
  if (digest === undefined) ctx.send(notice, sendAt);
  else sendForDigests(ctx, notice, sendAt, timeAfter(sendAt, table, 'digest', digest) - sendAt);
}
