import { randomUUID } from 'node:crypto';
import { v5 as uuidFrom } from 'uuid';
import { messageIn } from '../../archive/mbox.ts';
import type { Table } from '../../engine/table/compile.ts';
import { readMail } from '../../mail/in/read.ts';
import { ReplyTokens } from '../../mail/tokens.ts';
import type { MailFacts } from '../../model/message.ts';
import { actorOf, newUser, type Actor, type Directory } from '../../model/user.ts';
import { ownWords } from '../../replies/own-words.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { BEGINNING } from './past.ts';
import { compare, ItemReplay, type ReplayContext, type ReplayStep } from './replay.ts';
import type { ItemResult } from './report.ts';
import { finalStateOf } from './timeline.ts';

/** The messages of an mbox that belong to one item. */
export interface MailThread {
  name: string;
  messages: { at: number; span: Uint8Array }[];
}

function senderOf(people: Directory, { origin: { from }, evidence }: MailFacts): Actor | null {
  if (from === null || !evidence.verified) return null;
  const user = people.user(from) ?? newUser(from, {});
  return user.active ? actorOf(user, { kind: 'mail' }) : null;
}

const hashOfText = (text: string | null) => (text ? sha256(text) : null);

/**
 * Returns a function that replays a thread under two tables. No reply token in an mbox is ours, so no message counts as
 * an answer.
 */
export function threadBacktester(context: ReplayContext, current: Table | null, draft: Table, verified: boolean) {
  const reader = { tokens: new ReplyTokens(randomUUID()), policy: { mode: 'token' } } as const;
  const folder = context.siteHistory.folder(BEGINNING).name;

  async function stepOf({ at, span }: MailThread['messages'][number], itemId: string, index: number) {
    const raw = messageIn(Buffer.from(span.buffer, span.byteOffset, span.length));
    const read = await readMail(raw, { via: 'api' }, reader);
    const { from, fromName, sender, to, cc, bcc, date, messageId, subject, text, html, typed, automatic, hops } = read;
    const words = ownWords(typed, { name: fromName, address: from });
    const attachments = read.attachments.map(({ filename, contentType, content }) => {
      return { filename, contentType, size: content.length, hash: sha256(content) };
    });
    const origin = { from, fromName, sender, to, cc, bcc, date, messageId, rawHash: sha256(raw) };
    const evidence = { ...read.evidence, verified: verified && read.evidence.verified };
    const mail = { origin, subject, words, attachments, automatic, evidence, addressed: true, others: [], hops };
    const content = { subject, text, textHash: hashOfText(text), htmlHash: hashOfText(html), fields: {}, attachments };
    const kind = index === 0 ? ({ type: 'create', folder, content } as const) : ({ type: 'followUp' } as const);
    const eventFor: ReplayStep['eventFor'] = (people) => ({ ...kind, itemId, mail, actor: senderOf(people, mail) });
    return { at, seq: index, seed: `${itemId} ${index}`, eventFor, subject };
  }

  return async ({ name, messages }: MailThread, extendDeadline: (bytes: number) => void): Promise<ItemResult> => {
    const itemId = uuidFrom(name, uuidFrom.URL);
    const steps = [];
    for (const message of messages) {
      extendDeadline(message.span.length);
      steps.push(await stepOf(message, itemId, steps.length));
    }
    const { item, timeline } = await new ItemReplay(context, current).play(steps);
    const drafted = await new ItemReplay(context, draft).play(steps);
    const named = { item: name, subject: steps[0]?.subject ?? '' };
    return {
      line: compare(named, { ending: finalStateOf(item), timeline }, drafted),
      events: drafted.events,
      notReplayed: 0,
    };
  };
}
