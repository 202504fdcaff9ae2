import type { MailFacts } from '../../model/message.ts';
import { actorOf } from '../../model/user.ts';
import { plainWords } from '../../replies/own-words.ts';
import { newId } from '../../runtime/crypto.ts';
import { addIncident } from '../../sinks/recorder.ts';
import type { Registry } from '../../sinks/registry.ts';
import { finalItemOf, type Outcome, type Submitted } from '../../sinks/submission.ts';
import { Bodies, readBody } from '../../store/bodies.ts';
import type { Writes } from '../../store/commit.ts';
import type { AnyOutgoing } from '../../store/outbox/outbox.ts';
import { noticeMessageId } from '../addresses.ts';
import { noticeBody } from './compose/compose.ts';
import { composeStored, type ComposeDeps } from './compose/stored.ts';
import { latestStatuses } from './delivery-status.ts';

export interface FilingDeps extends ComposeDeps {
  registry: Registry;
}

type Sent = AnyOutgoing & { at: string };

/**
 * The event that files sent mail as an item, if that was asked for and has not been done. The event is quiet, so it
 * causes no more mail, whatever the folder's table says.
 */
export async function filingOf(deps: FilingDeps, message: Sent, sent?: Buffer): Promise<Submitted | undefined> {
  const { id, itemId, sender, queuedBy, letter, extras, attempts } = message;
  if (!extras?.fileIn || itemId || !queuedBy || letter.kind !== 'notice') return undefined;
  if (![...latestStatuses(message).values()].some(({ status }) => status === 'sent')) return undefined;
  const { db, registry, tokens, domain } = deps;
  const { folder, credential } = extras.fileIn;
  // The rights of whoever queued the mail may have changed while it waited.
  const user = await registry.user(queuedBy);
  const actor = user?.active ? actorOf(user, credential) : null;

  const bodies = new Bodies();
  const masked = async (text: string) => (await tokens.maskFile(Buffer.from(text))).toString();
  const [subject, text] = [tokens.mask(letter.subject), await masked(noticeBody(letter).text)];
  const attachments = [];
  for (const file of letter.attachments ?? []) {
    attachments.push({ ...file, hash: bodies.add(await tokens.maskFile(await readBody(db, file.hash))) });
  }
  const hashes = { textHash: bodies.addText(text), htmlHash: bodies.addText(await masked(letter.html ?? '')) };
  const rawHash = bodies.add(sent ?? (await composeStored(deps, { ...message, letter })).raw);
  const [{ to, cc = [] }, date, messageId] = [letter, attempts[0]?.at ?? null, noticeMessageId(id, domain)];
  const mail: MailFacts = {
    // Blind copies stay blind.
    origin: { from: sender, fromName: null, to, cc, bcc: [], date, messageId, rawHash },
    subject,
    words: plainWords(''),
    attachments,
    automatic: null,
    evidence: { mode: 'token', verified: true, detail: `Sent from the outbox, where ${queuedBy} queued it.` },
    addressed: false,
    others: [...to, ...cc],
    hops: 0,
  };
  const content = { subject, text, ...hashes, fields: {}, attachments };
  return { event: { type: 'create', itemId: newId(), folder, actor, content, mail, quiet: true }, bodies };
}

/** Gives the id of the item, to which the message then belongs: replies join it, and erasing it erases both. */
export function recordFiling(writes: Writes, message: Sent, outcome: Outcome, now: number): string | undefined {
  if (outcome.problem) reportUnfiled(writes, message, outcome.problem.detail, now);
  const [{ id, letter }, itemId] = [message, finalItemOf(outcome)?.id];
  if (outcome.problem || !itemId || letter.kind !== 'notice') return undefined;
  writes.add('itemBodyRemovals', { itemId: id });
  // Masking may have given the item other bodies than those that were sent.
  for (const { hash } of letter.attachments ?? []) writes.add('itemBodies', { itemId, hash });
  return itemId;
}

export function reportUnfiled(writes: Writes, { id, letter, extras }: Sent, why: string, now: number): void {
  const folder = extras?.fileIn?.folder ?? null;
  const detail = `The mail "${letter.subject}" was sent, but not filed. ${why} (/api/outbox/${id})`;
  const incident = { kind: 'delivery', cause: `filing ${id}`, itemId: null, folder, detail } as const;
  addIncident(writes, { ...incident, remedy: { unblocks: true } }, now);
}
