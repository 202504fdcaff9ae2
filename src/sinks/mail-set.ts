import { Type, type Static } from 'typebox';
import { oneLine } from '../engine/notice.ts';
import { isAdmin } from '../engine/rights.ts';
import { Calendar } from '../engine/time/calendar.ts';
import { addDuration, DURATION_EXAMPLES, parseDuration } from '../engine/time/duration.ts';
import { normalAddress } from '../model/address.ts';
import { MAX_RECIPIENTS } from '../model/effect.ts';
import type { Notice } from '../model/letter.ts';
import { MAX_ATTACHMENTS, MAX_SUBJECT } from '../model/limits.ts';
import { Moment, parseMoment } from '../model/moment.ts';
import { Refusal } from '../model/problem.ts';
import { Address, listOf, Strict } from '../model/schema.ts';
import { newId } from '../runtime/id.ts';
import { Bodies } from '../store/bodies.ts';
import { decode, Upload, withinLimit, type Caller } from './operations.ts';
import type { Submission } from './submission.ts';

const { Optional } = Type;

export const MessageBody = Strict({
  from: Optional(Address),
  to: Type.Union([Address, Type.Array(Address, { minItems: 1, maxItems: MAX_RECIPIENTS })]),
  subject: Optional(Type.String({ maxLength: MAX_SUBJECT })),
  text: Optional(Type.String()),
  html: Optional(Type.String()),
  attachments: Optional(Type.Array(Upload, { maxItems: MAX_ATTACHMENTS })),
  sendAt: Optional(Moment),
  delay: Optional(Type.String()),
});
type Message = Static<typeof MessageBody>;

function dueTime({ sendAt, delay }: Message, now: number): number {
  if (delay === undefined) return sendAt === undefined ? now : parseMoment('sendAt', sendAt).getTime();
  if (sendAt !== undefined) throw new Refusal('bad_request', 'Give sendAt or delay, not both.');
  const duration = parseDuration(delay);
  if (!duration) throw new Refusal('bad_request', `delay must be a duration such as ${DURATION_EXAMPLES}.`);
  return addDuration(now, duration, new Calendar());
}

/** Mail in someone else's name could come back, verified, as their submission, or pass for a folder's request. */
function senderFor({ actor, parts: { domain } }: Caller, from: string | undefined): string {
  const fallback = `postmaster@${domain}`;
  const sender = from === undefined ? fallback : normalAddress(from);
  if (isAdmin(actor) || [fallback, actor.email, ...actor.aliases].includes(sender)) return sender;
  throw new Refusal('forbidden', `You may send as your own addresses or as ${fallback}, but not as ${sender}.`);
}

/** Checks messages that a program hands over, and gives what queues them all in one commit. */
export function queueing(caller: Caller, messages: Message[]): { ids: string[]; submission: Submission } {
  const now = caller.parts.clock();
  const queued = messages.map((message, index) => {
    try {
      const { to, subject = '', text, html, attachments = [] } = message;
      const bodies = new Bodies();
      const files = attachments.map((file) => decode(file, bodies));
      const recipients = [...new Set(listOf(to).map(normalAddress))];
      const letter: Notice = {
        kind: 'notice',
        to: recipients,
        subject: oneLine(subject),
        text,
        html,
        attachments: files,
      };
      const dueAt = new Date(dueTime(message, now)).toISOString();
      return {
        id: newId(),
        sender: senderFor(caller, message.from),
        letter,
        dueAt,
        bodies: withinLimit(bodies, caller),
      };
    } catch (error) {
      if (error instanceof Refusal) throw new Refusal(error.problem.code, `/messages/${index}: ${error.message}`);
      throw error;
    }
  });
  const common = { itemId: null, folder: null, queuedBy: caller.actor.email, at: new Date(now).toISOString() };
  const alongside: Submission['alongside'] = (writes) => {
    for (const { bodies, ...row } of queued) {
      writes.add('letters', { ...row, ...common });
      writes.addBodies(bodies);
      for (const hash of bodies.keys()) writes.add('holds', { itemId: row.id, hash });
    }
  };
  return { ids: queued.map(({ id }) => id), submission: { events: [], alongside } };
}
