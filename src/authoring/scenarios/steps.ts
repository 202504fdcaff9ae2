import { addDuration, parseDuration } from '../../engine/duration.ts';
import type { ChangeEvent, Event, RoutingContext } from '../../model/event.ts';
import type { Attachment } from '../../model/attachment.ts';
import { asRelative, type Content, type ItemSummary } from '../../model/item.ts';
import { mergePatch } from '../../model/json.ts';
import type { MailFacts } from '../../model/message.ts';
import type { Ticket } from '../../model/request.ts';
import { didYouMean, listOf } from '../../model/schema.ts';
import { parseMoment } from '../../model/time.ts';
import { actorOf, newUser, type Actor } from '../../model/user.ts';
import { ownWords } from '../../replies/own-words.ts';
import { typedIn } from '../../replies/typed.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { StepError, type TestEnvironment } from './environment.ts';
import type { ScenarioStep } from './format.ts';
import { addressOf } from './people.ts';

const DOMAIN = 'buckslip.localhost';

/** Makes up an attachment whose content is its name. */
const fileNamed = (filename: string): Attachment => ({
  filename,
  contentType: filename.toLowerCase().endsWith('.pdf') ? 'application/pdf' : 'application/octet-stream',
  size: Buffer.byteLength(filename),
  hash: sha256(filename),
});

const textOf = (text: string) => ({ text, textHash: text ? sha256(text) : null });

function contentOf(subject: string, { text = '', fields = {}, attachments = [] }: ScenarioStep): Content {
  return { subject, ...textOf(text), htmlHash: null, fields, attachments: attachments.map(fileNamed) };
}

function patchOf({ edit, fields = edit, subject, text, attachments }: ScenarioStep): ChangeEvent['patch'] {
  return {
    fields,
    attachments: attachments?.map(fileNamed),
    ...(subject !== undefined && { subject }),
    ...(text !== undefined && textOf(text)),
  };
}

const userAt = ({ people }: TestEnvironment, address: string) => people.user(address) ?? newUser(address, {});

function mailOf(
  env: TestEnvironment,
  step: ScenarioStep,
  subject: string,
  text: string,
): { actor: Actor | null; mail: MailFacts } {
  const { verified = true, automatic, attachments = [] } = step;
  const from = addressOf(step.by!);
  const user = userAt(env, from);
  const fromName = user.name || null;
  const [to, cc] = [[`${env.folder.name}@${DOMAIN}`], listOf(step.cc).map(addressOf)];
  const rawHash = sha256(JSON.stringify([step, env.now]));
  const [date, messageId] = [new Date(env.now).toISOString(), `<${rawHash.slice(0, 16)}@example.com>`];
  const remembered = env.remembered.get(user.email);
  const sender = step.sender && addressOf(step.sender);
  const mail: MailFacts = {
    origin: { from, fromName, sender, to, cc, bcc: [], date, messageId, rawHash },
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

function ticketOf(env: TestEnvironment, { by, sentTo = by, earlier = 0 }: ScenarioStep): Ticket {
  const { email } = userAt(env, addressOf(sentTo!));
  const tickets = env.sent.flatMap((letter, index) => {
    if (letter.kind !== 'request' || userAt(env, letter.to[0]).email !== email) return [];
    const { requestId, subject, confirms, to } = letter;
    return {
      id: String(index),
      itemId: env.itemId,
      requestId,
      person: to[0],
      subject,
      confirms,
      earlier: letter.earlier,
    };
  });
  const ticket = tickets.at(-1 - earlier);
  if (ticket) return ticket;
  if (tickets.length)
    throw new StepError(`"earlier" can be ${tickets.length - 1} at most, for the mail sent to ${email}`);
  const asked = new Set(env.sent.flatMap((letter) => (letter.kind === 'request' ? letter.to : [])));
  throw new StepError(`${email} has no request mail to reply to; it has gone to ${[...asked].join(', ') || 'nobody'}`);
}

function eventByMail(env: TestEnvironment, step: ScenarioStep): Event | undefined {
  const { itemId, item, folder } = env;
  if (step.mail !== undefined) {
    const sent = mailOf(env, step, step.mail, step.text ?? '');
    return { type: 'create', itemId, folder: folder.name, content: contentOf(step.mail, step), ...sent };
  }
  if (step.followUp !== undefined) {
    return { type: 'followUp', itemId, ...mailOf(env, step, `Re: ${item?.subject}`, step.followUp) };
  }
  if (step.reply === undefined) return undefined;
  const ticket = ticketOf(env, step);
  const sent = mailOf(env, step, step.subject ?? `Re: ${ticket.subject}`, step.reply);
  return { type: 'reply', itemId, ticket, crossed: false, enclosesToken: false, ...sent };
}

function spawnedBy({ id: itemId, folder, state }: ItemSummary, actor: Actor): RoutingContext {
  return {
    from: { itemId, folder, state, how: 'spawn', hands: [actor.email] },
    carried: {
      createdBy: actor.email,
      agent: null,
      origin: null,
      automatic: false,
      readers: [],
      authors: [],
      editors: {},
    },
    hands: [actor],
  };
}

function familyEventOf(
  { itemId, item, surroundings }: TestEnvironment,
  { child, parent }: ScenarioStep,
): Event | undefined {
  const change = child ?? parent;
  if (!change) return undefined;
  const id = child ? item?.children?.[child.number - 1]?.id : surroundings.parent?.id;
  const before = id && surroundings.relatives.get(id);
  if (!before) {
    throw new StepError(
      child
        ? `the item has ${item?.children?.length ?? 0} children`
        : 'the item has no parent; give the scenario "parent"',
    );
  }
  const { state, open = false, fields = {} } = change;
  const after = { ...before, state, open, version: before.version + 1, fields: mergePatch(before.fields, fields) };
  surroundings.relatives.set(after.id, after);
  return { type: child ? 'child' : 'parent', itemId, relative: asRelative(after), isEcho: false };
}

function resultEventOf({ itemId, openCalls }: TestEnvironment, given: ScenarioStep['result']): Event | undefined {
  if (!given) return undefined;
  const { status, body = null } = given;
  const index = openCalls.findIndex(({ to }) => to[0] === (given.connection ?? to[0]));
  const [call] = index < 0 ? [] : openCalls.splice(index, 1);
  if (!call) throw new StepError('no such call is waiting for its result');
  const ok = status !== null && status >= 200 && status < 300;
  const result = {
    connection: call.to[0],
    path: call.path,
    ok,
    status,
    body,
    error: ok ? null : String(status ?? 'No answer.'),
  };
  return { type: 'result', itemId, callId: 'scenario', enteredAt: call.enteredAt, result, bodyHash: '' };
}

function eventByApi(
  { itemId, item, folder, surroundings: { parent } }: TestEnvironment,
  step: ScenarioStep,
  actor: Actor,
): Event {
  const { create, onBehalfOf, answer, comment, reassign, transition } = step;
  const caller = { itemId, actor };
  if (create !== undefined) {
    const content = contentOf(create, step);
    const routed = parent && spawnedBy(parent, actor);
    return {
      type: 'create',
      ...caller,
      folder: folder.name,
      content,
      routed,
      onBehalfOf: onBehalfOf && addressOf(onBehalfOf),
    };
  }
  if (answer !== undefined) {
    return {
      type: 'answer',
      ...caller,
      choice: answer,
      comment: comment ?? '',
      fields: step.fields,
      request: item?.request?.id,
    };
  }
  if (reassign)
    return { type: 'reassign', ...caller, ...reassign, from: addressOf(reassign.from), to: addressOf(reassign.to) };
  if (step.delete) return { type: 'delete', ...caller };
  const asked = transition === undefined ? undefined : { name: transition };
  return { type: 'change', ...caller, patch: patchOf(step), transition: asked, comment };
}

/**
 * Catches a misspelt transition. The engine would say only that no row allows it, which points at states and
 * conditions.
 */
function checkRowExists({ table }: TestEnvironment, name: string): void {
  if (table.rows.some(({ label }) => label === name)) return;
  const names = table.rows.flatMap((row) => (row.event === 'onChange' ? row.label : []));
  throw new StepError(
    `the table has no row named "${name}"; ${didYouMean(name, names) ?? 'add an onChange row of that name'}`,
  );
}

async function playAction(env: TestEnvironment, step: ScenarioStep) {
  const creates = (step.create ?? step.mail) !== undefined;
  if (creates && env.item) throw new StepError('the item exists already, and a scenario follows one; start another');
  if (!creates && !env.item) throw new StepError('there is no item yet; begin with "create" or "mail"');
  const moved = env.item?.movedTo?.folder;
  // A reply is still played, so that a scenario can show that the old request refuses it.
  if (moved && step.reply === undefined)
    throw new StepError(`the item has moved to ${moved}, and a scenario follows one table`);
  const byMail = eventByMail(env, step);
  if (byMail) return env.decide(byMail);
  if (step.transition !== undefined && !step.expect?.refused) checkRowExists(env, step.transition);
  const user = userAt(env, addressOf(step.by!));
  if (!user.active) return { problem: { code: 'unauthorized', detail: `${user.email} is not active.` } } as const;
  return env.decide(eventByApi(env, step, actorOf(user, { kind: 'token', id: 'scenario', issuedBy: user.email })));
}

function endOf({ now, table }: TestEnvironment, wait: string): number {
  const duration = parseDuration(wait);
  const end = duration ? addDuration(now, duration, table.calendar) : parseMoment('wait', wait).getTime();
  if (end < now) throw new StepError(`${wait} is past: it is ${new Date(now).toISOString()} already`);
  return end;
}

/** Plays a checked step, and then the timers that are due. The result is left in `env.lastStep`. */
export async function playStep(env: TestEnvironment, step: ScenarioStep): Promise<void> {
  env.lastStep = { timers: [], mail: [] };
  env.people.add(step.people);
  const news = familyEventOf(env, step) ?? resultEventOf(env, step.result);
  if (news && !env.item) throw new StepError('there is no item yet; begin with "create" or "mail"');
  if (news ?? step.by) env.lastStep.own = await (news ? env.decide(news) : playAction(env, step));
  await env.runUntil(step.wait === undefined ? env.now : endOf(env, step.wait));
}
