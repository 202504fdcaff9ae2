import { addDuration, parseDuration } from '../../engine/time/duration.ts';
import type { ChangeEvent, Event } from '../../model/event.ts';
import type { Attachment, Content } from '../../model/item.ts';
import type { MailFacts } from '../../model/message.ts';
import type { Ticket } from '../../model/request.ts';
import { didYouMean, listOf } from '../../model/schema.ts';
import { parseMoment } from '../../model/time.ts';
import { actorOf, newUser, type Actor } from '../../model/user.ts';
import { ownWords } from '../../replies/own-words.ts';
import { typedIn } from '../../replies/typed.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { Halt, type Stage } from './environment.ts';
import type { Step } from './format.ts';
import { addressOf } from './people.ts';

const DOMAIN = 'buckslip.localhost';

/** A file's name is its content too. */
const fileNamed = (filename: string): Attachment => ({
  filename,
  contentType: filename.toLowerCase().endsWith('.pdf') ? 'application/pdf' : 'application/octet-stream',
  size: Buffer.byteLength(filename),
  hash: sha256(filename),
});

const textOf = (text: string) => ({ text, textHash: text ? sha256(text) : null });

function contentOf(subject: string, { text = '', fields = {}, attachments = [] }: Step): Content {
  return { subject, ...textOf(text), htmlHash: null, fields, attachments: attachments.map(fileNamed) };
}

function patchOf({ edit, fields = edit, subject, text, attachments }: Step): ChangeEvent['patch'] {
  return {
    fields,
    attachments: attachments?.map(fileNamed),
    ...(subject !== undefined && { subject }),
    ...(text !== undefined && textOf(text)),
  };
}

const userAt = ({ people }: Stage, address: string) => people.user(address) ?? newUser(address, {});

function mailOf(stage: Stage, step: Step, subject: string, text: string): { actor: Actor | null; mail: MailFacts } {
  const { verified = true, automatic, attachments = [] } = step;
  const from = addressOf(step.by!);
  const user = userAt(stage, from);
  const fromName = user.name || null;
  const [to, cc] = [[`${stage.folder.name}@${DOMAIN}`], listOf(step.cc).map(addressOf)];
  const rawHash = sha256(JSON.stringify([step, stage.now]));
  const [date, messageId] = [new Date(stage.now).toISOString(), `<${rawHash.slice(0, 16)}@example.com>`];
  const remembered = stage.remembered.get(user.email);
  const mail: MailFacts = {
    origin: {
      from,
      fromName,
      sender: step.sender && addressOf(step.sender),
      to,
      cc,
      bcc: [],
      date,
      messageId,
      rawHash,
    },
    subject,
    words: ownWords(typedIn({ text, html: null }), { name: fromName, address: from }, { remembered }),
    attachments: attachments.map(fileNamed),
    automatic: automatic ? { kind: automatic, sign: 'the scenario says so' } : null,
    evidence: { mode: 'dmarc', verified, detail: 'The scenario says so.' },
    addressed: true,
    others: cc,
    hops: 0,
  };
  return { actor: verified && user.active ? actorOf(user, { kind: 'mail' }) : null, mail };
}

function ticketOf(stage: Stage, { by, sentTo = by, earlier = 0 }: Step): Ticket {
  const { email } = userAt(stage, addressOf(sentTo!));
  const tickets = stage.sent.flatMap((letter, index) => {
    if (letter.kind !== 'request' || userAt(stage, letter.to[0]).email !== email) return [];
    const { requestId, subject, confirms, earlier: asksAbout } = letter;
    return {
      id: String(index),
      itemId: stage.itemId,
      requestId,
      person: letter.to[0],
      subject,
      confirms,
      earlier: asksAbout,
    };
  });
  const ticket = tickets.at(-1 - earlier);
  if (ticket) return ticket;
  if (tickets.length) throw new Halt(`"earlier" can be ${tickets.length - 1} at most, for the mail sent to ${email}`);
  const asked = new Set(stage.sent.flatMap((letter) => (letter.kind === 'request' ? letter.to : [])));
  throw new Halt(`${email} has no request mail to reply to; it has gone to ${[...asked].join(', ') || 'nobody'}`);
}

function eventByMail(stage: Stage, step: Step): Event | undefined {
  const { itemId, item, folder } = stage;
  if (step.mail !== undefined) {
    const sent = mailOf(stage, step, step.mail, step.text ?? '');
    return { type: 'create', itemId, folder: folder.name, content: contentOf(step.mail, step), ...sent };
  }
  if (step.followUp !== undefined) {
    return { type: 'followUp', itemId, ...mailOf(stage, step, `Re: ${item?.subject}`, step.followUp) };
  }
  if (step.reply === undefined) return undefined;
  const ticket = ticketOf(stage, step);
  const sent = mailOf(stage, step, step.subject ?? `Re: ${ticket.subject}`, step.reply);
  return { type: 'reply', itemId, ticket, crossed: false, enclosesToken: false, ...sent };
}

function eventByApi({ itemId, item, folder }: Stage, step: Step, actor: Actor): Event {
  const { create, onBehalfOf, answer, comment, reassign, transition } = step;
  const caller = { itemId, actor };
  if (create !== undefined) {
    const content = contentOf(create, step);
    return { type: 'create', ...caller, folder: folder.name, content, onBehalfOf: onBehalfOf && addressOf(onBehalfOf) };
  }
  if (answer !== undefined) {
    return { type: 'answer', ...caller, choice: answer, comment: comment ?? '', request: item?.request?.id };
  }
  if (reassign)
    return { type: 'reassign', ...caller, ...reassign, from: addressOf(reassign.from), to: addressOf(reassign.to) };
  if (step.delete) return { type: 'delete', ...caller };
  const asked = transition === undefined ? undefined : { name: transition };
  return { type: 'change', ...caller, patch: patchOf(step), transition: asked, comment };
}

/** The engine would say only that no row allows it here, which sends the author to look at states and conditions. */
function demandRow({ table }: Stage, name: string): void {
  if (table.rows.some(({ label }) => label === name)) return;
  const names = table.rows.flatMap((row) => (row.event === 'onChange' ? row.label : []));
  throw new Halt(
    `the table has no row named "${name}"; ${didYouMean(name, names) ?? 'add an onChange row of that name'}`,
  );
}

async function act(stage: Stage, step: Step) {
  const creates = (step.create ?? step.mail) !== undefined;
  if (creates && stage.item) throw new Halt('the item exists already, and a scenario follows one; start another');
  if (!creates && !stage.item) throw new Halt('there is no item yet; begin with "create" or "mail"');
  const moved = stage.item?.movedTo?.folder;
  // A reply to the old request is still turned away here.
  if (moved && step.reply === undefined)
    throw new Halt(`the item has moved to ${moved}, and a scenario follows one table`);
  const byMail = eventByMail(stage, step);
  if (byMail) return stage.put(byMail);
  if (step.transition !== undefined && !step.expect?.refused) demandRow(stage, step.transition);
  const user = userAt(stage, addressOf(step.by!));
  if (!user.active) return { problem: { code: 'unauthorized', detail: `${user.email} is not active.` } } as const;
  return stage.put(eventByApi(stage, step, actorOf(user, { kind: 'token', id: 'scenario', issuedBy: user.email })));
}

function endOf({ now, table }: Stage, wait: string): number {
  const duration = parseDuration(wait);
  const end = duration ? addDuration(now, duration, table.calendar) : parseMoment('wait', wait).getTime();
  if (end < now) throw new Halt(`${wait} is past: it is ${new Date(now).toISOString()} already`);
  return end;
}

/** Plays a checked step, and then the timers that are due. What came of it is left in `stage.happened`. */
export async function playStep(stage: Stage, step: Step): Promise<void> {
  stage.happened = { timers: [], mail: [] };
  stage.people.add(step.people);
  if (step.by) stage.happened.own = await act(stage, step);
  await stage.runUntil(step.wait === undefined ? stage.now : endOf(stage, step.wait));
}
