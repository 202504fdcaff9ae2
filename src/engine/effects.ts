// Checks and applies what scripts did: their writes to the item, and their calls of `ask`, `mail` and the rest.
import { normalPrincipal } from '../model/address.ts';
import {
  AskSchema,
  CallSchema,
  EscalateSchema,
  MailSchema,
  SpawnSchema,
  WritableSchema,
  type MailOptions,
} from '../model/effect.ts';
import { storageFault, type Json } from '../model/json.ts';
import { headerText, recipientsOf, type Notice } from '../model/letter.ts';
import { Refusal, scriptError } from '../model/problem.ts';
import type { Terms } from '../model/request.ts';
import { nameRow } from '../model/row.ts';
import { checker, describeFindings, didYouMean, listOf, type Checked } from '../model/schema.ts';
import type { Row } from '../model/table.ts';
import { queueCall } from './calls.ts';
import { checkSize, exceedsBytes, resolveAttachments } from './content.ts';
import type { EventContext } from './context.ts';
import { addDuration, parseDuration } from './duration.ts';
import { refuseAdhoc } from './inputs.ts';
import { checkHeadcount, expand, mainAddress } from './people.ts';
import { refuseReplyTo, unvouchedReplyTos } from './reply-to.ts';
import { escalate, remind } from './requests/mailing.ts';
import { openRequest, termsOf } from './requests/open.ts';
import { routeItem, spawnChild } from './routing.ts';
import type { EffectCall, EffectName, ScriptResults } from './scripts.ts';
import type { Table } from './table/compile.ts';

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
function sendNotice(ctx: EventContext, table: Table, options: MailOptions): void {
  const { people, event, now } = ctx.input;
  const { text, html, personal, attachments, delay, digest } = options;
  if (personal && event.type !== 'change') throw scriptError('personal is for onChange only');
  if (personal && digest !== undefined) throw scriptError('personal mail cannot go in a digest');

  const named = [options.to, options.cc, options.bcc].map((recipients) => expand(people, listOf(recipients)));
  const everyone = named.flat();
  if (everyone.length === 0) throw scriptError('there is nobody to send it to');
  checkHeadcount(everyone.length);

  const robots = personal ? [] : automaticSenders(ctx);
  const automatic = everyone.filter((address) => robots.includes(address));
  if (automatic.length) ctx.note(`Mail to ${automatic.join(', ')} was dropped, since their mail was automatic.`);
  const strangers = unvouchedReplyTos(ctx, table, everyone);
  if (strangers.length)
    ctx.note(`Mail to ${strangers.join(', ')} was dropped, since only a stranger's Reply-To names it.`);
  const dropped = [...automatic, ...strangers];
  if (everyone.every((address) => dropped.includes(address))) return;
  const [to = [], cc, bcc] = named.map((addresses) => addresses.filter((address) => !dropped.includes(address)));

  const subject = headerText(options.subject ?? ctx.item.subject);
  const files = attachments && resolveAttachments(ctx, attachments);
  const notice: Notice = { kind: 'notice', to, cc, bcc, subject, text, html, attachments: files, personal };
  const sendAt = timeAfter(now, table, 'delay', delay);
  if (digest === undefined) ctx.send(notice, sendAt);
  else sendForDigests(ctx, notice, sendAt, timeAfter(sendAt, table, 'digest', digest) - sendAt);
}

const checkWritable = checker(WritableSchema);
const checkAsk = checker(AskSchema);
const checkEscalate = checker(EscalateSchema);
const checkMail = checker(MailSchema);
const checkSpawn = checker(SpawnSchema);
const checkCall = checker(CallSchema);

function valid<T>({ value, findings }: Checked<T>): T {
  if (findings) throw scriptError(describeFindings(findings).replace(/^\//, ''));
  return value;
}

/** Runs the work, and puts the place in the table in front of any refusal. */
function atPlace<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const code = error.problem.code === 'too_large' ? 'script_limit' : 'script_error';
    throw new Refusal(code, `${place}: ${error.message}`);
  }
}

function storable<T>(ctx: EventContext, value: T): T {
  // The limit is one level deeper here, for the object or list that holds the value.
  const fault = storageFault(value, ctx.input.limits.jsonDepth + 1);
  if (fault) throw scriptError(`it ${fault}`);
  return value;
}

function applyWrites(ctx: EventContext, table: Table, written: unknown): void {
  const { subject, fields, readers, authors, attachments } = valid(checkWritable(storable(ctx, written)));
  Object.assign(ctx.item, {
    subject,
    fields,
    readers: readers.map(normalPrincipal),
    authors: authors.map(normalPrincipal),
    attachments: resolveAttachments(ctx, attachments),
  });
  refuseReplyTo(ctx, table, [...ctx.item.readers, ...ctx.item.authors]);
  checkSize(ctx.item, ctx.input.limits);
}

const placeOf = (table: Table, { row, name }: EffectCall) => `${nameRow(table.rows[row] as Row)}, ${name}()`;

/** Checks a call of `ask` and gives its terms, without opening a request. */
export const termsAsked = (ctx: EventContext, table: Table, call: EffectCall): Terms =>
  atPlace(placeOf(table, call), () => termsOf(ctx, table, valid(checkAsk(storable(ctx, call.args)[0]))));

/** Checks a call of `escalate`, and gives whom it names. */
export const escalatedBy = ({ args }: Pick<EffectCall, 'args'>): string[] => listOf(valid(checkEscalate(args[0])).to);

/** The type of event that the endpoint is told of. */
const SCRIPT_CALL = 'script.called';

/** Carries out `webhook()`. */
function callWebhook(ctx: EventContext, name: Json | undefined, data: Json = null): void {
  refuseAdhoc(ctx, 'call webhooks');
  if (typeof name !== 'string' || !name) throw scriptError('it takes the name of an endpoint first');
  const known = ctx.input.endpoints?.otherThan(name);
  if (known) {
    const fix = didYouMean(name, known) ?? 'have an administrator register it';
    throw scriptError(`there is no endpoint "${name.slice(0, 100)}"; ${fix}`);
  }
  ctx.calls.push({ kind: 'webhook', to: [name], subject: SCRIPT_CALL, data });
  (ctx.entry.details.webhooks ??= []).push(name);
}

/** What each function in `EFFECT_NAMES` does. Its arguments come from a script, so it must check them. */
const EFFECTS: Record<EffectName, (ctx: EventContext, args: Json[], table: Table) => unknown> = {
  ask(ctx, [options], table) {
    if (ctx.item.request?.id === ctx.input.seed) throw scriptError('one event can ask once');
    openRequest(ctx, termsOf(ctx, table, valid(checkAsk(options))));
  },
  remind,
  escalate(ctx, args, table) {
    refuseReplyTo(ctx, table, escalatedBy({ args }).map(normalPrincipal));
    escalate(ctx, escalatedBy({ args }));
  },
  mail: (ctx, [options], table) => sendNotice(ctx, table, valid(checkMail(options))),
  audit: (ctx, [text = null, data]) => ctx.note(typeof text === 'string' ? text : JSON.stringify(text), data),
  remove: (ctx) => (ctx.item.deleted = true),
  webhook: (ctx, [name, data]) => callWebhook(ctx, name, data),
  moveTo: (ctx, [folder]) => routeItem(ctx, 'move', folder),
  copyTo: (ctx, [folder]) => routeItem(ctx, 'copy', folder),
  spawn: (ctx, [folder, options]) => spawnChild(ctx, folder, valid(checkSpawn(options ?? {}))),
  call: (ctx, [name, options]) => queueCall(ctx, name, valid(checkCall(options ?? {}))),
};

function checkTotal({ input: { limits } }: EventContext, what: string, all: readonly object[] | undefined): void {
  if (!all?.length || !exceedsBytes(JSON.stringify(all), limits.fieldsBytes)) return;
  throw new Refusal('script_limit', `The ${what} of one event are larger than ${limits.fieldsBytes} bytes.`);
}

/** Checks the item as it came out of the sandbox, and copies its writable parts into the working copy. */
export function applyItem(ctx: EventContext, table: Table, row: Row, written: ScriptResults['item']): void {
  ctx.offered = ctx.item.attachments;
  if (written) atPlace(`${nameRow(row)}, the item as its scripts left it`, () => applyWrites(ctx, table, written));
}

/** Checks the calls that came out of the sandbox, and carries them out in order. */
export function applyEffects(ctx: EventContext, table: Table, effects: readonly EffectCall[]): void {
  for (const effect of effects) {
    atPlace(placeOf(table, effect), () => {
      const args = storable(ctx, effect.args);
      if (effect.name !== 'spawn') ctx.countEffects(1);
      EFFECTS[effect.name](ctx, args, table);
    });
  }
  checkTotal(ctx, 'audit notes', ctx.entry.details.notes);
  checkTotal(ctx, 'calls', ctx.calls);
}
