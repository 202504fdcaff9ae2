import { setImmediate as nextTurn } from 'node:timers/promises';
import { Type, type Static } from 'typebox';
import { checkMaySubmit, isAdmin } from '../../engine/rights.ts';
import { Calendar } from '../../engine/calendar.ts';
import { addDuration, DURATION_EXAMPLES, parseDuration } from '../../engine/duration.ts';
import { normalAddress } from '../../model/address.ts';
import { MAX_RECIPIENTS } from '../../model/effect.ts';
import { Upload } from '../../model/item-input.ts';
import type { Attachment } from '../../model/attachment.ts';
import { headerText, type Notice } from '../../model/letter.ts';
import { MAX_ATTACHMENTS, MAX_SUBJECT } from '../../model/limits.ts';
import { Refusal, type Finding, type ProblemCode } from '../../model/problem.ts';
import { Address, describeFindings, listOf, Name, Nullable, Options, Strict } from '../../model/schema.ts';
import { Moment, parseMoment } from '../../model/time.ts';
import { newId } from '../../runtime/crypto.ts';
import { decode, type Caller } from '../../sinks/item-operations.ts';
import type { Submission } from '../../sinks/submission.ts';
import { Bodies } from '../../store/bodies.ts';
import type { WriteRows } from '../../store/commit.ts';

export const MAX_IN_SET = 20_000;
/** A larger set goes in the lane for bulk mail. */
const MAX_IN_SMALL_SET = 20;
const MAX_FINDINGS = 100;
const CHECKED_IN_ONE_TURN = 500;

export const Recipients = (minItems: number) =>
  Type.Union([Address, Type.Array(Address, { minItems, maxItems: MAX_RECIPIENTS })]);
export const addressesIn = (given: string | string[] | undefined) => [...new Set(listOf(given).map(normalAddress))];

/** The set may give these for all of its messages. */
const Common = Options({
  from: Address,
  sendAt: Moment,
  delay: Type.String({ description: 'A duration, such as "15m".' }),
  held: Type.Boolean({ description: 'It waits until it is released.' }),
  pdf: Type.Enum(['none', 'replace', 'add'], { description: 'A PDF in place of each office document, or beside it.' }),
  fileIn: Nullable(Name),
}).properties;

const MessageBody = Strict({
  to: Recipients(1),
  ...Options({
    cc: Recipients(0),
    bcc: Recipients(0),
    subject: Type.String({ maxLength: MAX_SUBJECT }),
    text: Type.String(),
    html: Type.String(),
    attachments: Type.Array(Upload, { maxItems: MAX_ATTACHMENTS }),
  }).properties,
  ...Common,
});
type Message = Static<typeof MessageBody>;

export const MailSet = Strict({ messages: Type.Array(MessageBody, { minItems: 1, maxItems: MAX_IN_SET }), ...Common });
type MailSet = Static<typeof MailSet>;

/** What the check of a set needs to know from other features. */
export interface MailSetLookups {
  /** Whether an office document can be converted. It gives undefined for any other file. */
  converts(file: Attachment): Promise<boolean | undefined>;
  folderAt(address: string): Promise<string | null>;
}

function dueTime({ sendAt, delay }: Pick<Message, 'sendAt' | 'delay'>, now: number): number {
  if (delay === undefined) return sendAt === undefined ? now : Math.max(now, parseMoment('sendAt', sendAt).getTime());
  if (sendAt !== undefined) throw new Refusal('bad_request', 'Give sendAt or delay, not both.');
  const duration = parseDuration(delay);
  if (!duration) throw new Refusal('bad_request', `It must be a duration such as ${DURATION_EXAMPLES}.`);
  return addDuration(now, duration, new Calendar());
}

/** Mail in someone else's name could come back, verified, as their submission, or pass for a folder's request. */
function senderFor({ actor, parts: { domain } }: Caller, from: string | undefined): string {
  const fallback = `postmaster@${domain}`;
  const sender = from === undefined ? fallback : normalAddress(from);
  if (isAdmin(actor) || [fallback, actor.email, ...actor.aliases].includes(sender)) return sender;
  throw new Refusal('forbidden', `You may send as your own addresses or as ${fallback}, but not as ${sender}.`);
}

async function checkFiling({ actor, parts }: Caller, name: string): Promise<void> {
  const folder = await parts.registry.folder(name);
  if (!folder) throw new Refusal('bad_request', `There is no folder "${name}".`);
  checkMaySubmit(actor, folder, false);
}

/** Checks a set message by message, and gathers what is wrong with it. */
class MailSetChecker {
  readonly findings = new Map<string, Finding & { code: ProblemCode }>();
  readonly #caller: Caller;
  readonly #lookups: MailSetLookups;
  readonly #set: MailSet;
  readonly #now: number;

  constructor(caller: Caller, lookups: MailSetLookups, set: MailSet) {
    this.#caller = caller;
    this.#lookups = lookups;
    this.#set = set;
    this.#now = caller.parts.clock();
  }

  async message(own: Message, index: number) {
    const [caller, { messageBytes }] = [this.#caller, this.#caller.parts.limits];
    const { subject = '', text, html, attachments: uploads = [], from, held, pdf, fileIn } = { ...this.#set, ...own };
    const here = `/messages/${index}`;
    const place = (key: keyof Message) => `${key in own ? here : ''}/${key}`;
    const timing = 'sendAt' in own || 'delay' in own ? own : this.#set;
    const due = await this.#at(place('delay' in timing ? 'delay' : 'sendAt'), () => dueTime(timing, this.#now));
    const sender = (await this.#at(place('from'), () => senderFor(caller, from))) ?? '';
    if (fileIn) await this.#at(place('fileIn'), () => checkFiling(caller, fileIn));

    const [bodies, attachments] = [new Bodies(), [] as Attachment[]];
    let conversion: 'replace' | 'add' | undefined;
    for (const [at, upload] of uploads.entries()) {
      const file = await this.#at(`${here}/attachments/${at}/base64`, () => decode(upload, bodies));
      if (file) attachments.push(file);
      const converts = file && pdf && pdf !== 'none' ? await this.#lookups.converts(file) : undefined;
      if (converts) conversion = pdf as typeof conversion;
      const lack = 'Converting to PDF needs LibreOffice, which is not installed on this server.';
      if (converts === false) this.#note(place('pdf'), 'refused', lack);
    }
    const bytes = attachments.reduce((sum, { size }) => sum + size, Buffer.byteLength((text ?? '') + (html ?? '')));
    if (bytes > messageBytes) this.#note(here, 'too_large', `It is larger than ${messageBytes} bytes.`);

    const [to, cc, bcc] = [addressesIn(own.to), own.cc && addressesIn(own.cc), own.bcc && addressesIn(own.bcc)];
    const people = { to, cc: cc || undefined, bcc: bcc || undefined };
    const letter: Notice = { kind: 'notice', ...people, subject: headerText(subject), text, html, attachments };
    const filing = fileIn ? { folder: fileIn, credential: caller.actor.credential } : undefined;
    const row = {
      id: newId(),
      itemId: null,
      folder: await this.#lookups.folderAt(sender),
      sender,
      queuedBy: caller.actor.email,
      letter,
      extras: conversion || filing ? { pdf: conversion, fileIn: filing } : undefined,
      lane: conversion ? 'convert' : this.#set.messages.length > MAX_IN_SMALL_SET ? 'bulk' : 'notice',
      held,
      at: new Date(this.#now).toISOString(),
      dueAt: new Date(due ?? this.#now).toISOString(),
    } satisfies WriteRows['outboxRows'];
    return { row, bodies };
  }

  async #at<T>(path: string, check: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#note(path, error.problem.code, error.problem.detail);
      return undefined;
    }
  }

  #note(path: string, code: ProblemCode, message: string): void {
    this.findings.set(path, { path, code, message });
  }
}

/** Checks a set, and gives the submission that queues it all in one commit, and the answer to send then. */
export async function prepareMailSet(caller: Caller, lookups: MailSetLookups, set: MailSet) {
  const [check, setId] = [new MailSetChecker(caller, lookups, set), newId()];
  const queued: Awaited<ReturnType<MailSetChecker['message']>>[] = [];
  for (const [index, message] of set.messages.entries()) {
    if (check.findings.size >= MAX_FINDINGS) break;
    queued.push(await check.message(message, index));
    if (queued.length % CHECKED_IN_ONE_TURN === 0) await nextTurn();
  }
  const [first] = check.findings.values();
  if (first) {
    const problems = Array.from(check.findings.values(), ({ path, message }) => ({ path, message }));
    throw new Refusal(first.code, `Nothing was queued: ${describeFindings(problems)}`, { problems });
  }
  const alongside: Submission['alongside'] = (writes) => {
    for (const { row, bodies } of queued) {
      writes.add('outboxRows', { ...row, setId });
      writes.addBodies(bodies);
      for (const hash of bodies.keys()) writes.add('itemBodies', { itemId: row.id, hash });
    }
  };
  const messages = queued.map(({ row: { id, held } }) => ({ id, status: held ? 'held' : 'queued' }));
  return { answer: { set: setId, messages }, submission: { events: [], alongside } };
}
