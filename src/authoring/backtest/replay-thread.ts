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
import { ALWAYS } from './past.ts';
import { compare, Replay, type Stage, type Step } from './replay.ts';
import type { Verdict } from './report.ts';
import { endingOf } from './timeline.ts';

/** The messages of one item. */
export interface Thread {
  name: string;
  messages: { at: number; span: Uint8Array }[];
}

function senderOf(people: Directory, { origin: { from }, evidence }: MailFacts): Actor | null {
  if (from === null || !evidence.verified) return null;
  const user = people.user(from) ?? newUser(from, {});
  return user.active ? actorOf(user, { kind: 'mail' }) : null;
}

const hashOfText = (text: string | null) => (text ? sha256(text) : null);

/** Gives a function that puts a thread to two tables. No token in the mail is one of ours, so none of it is an answer. */
export function threadJudge(stage: Stage, current: Table | null, draft: Table, verified: boolean) {
  const reader = { tokens: new ReplyTokens(randomUUID()), policy: { mode: 'token' } } as const;
  const folder = stage.past.folder(ALWAYS).name;

  async function stepOf({ at, span }: Thread['messages'][number], itemId: string, index: number) {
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
    const eventFor: Step['eventFor'] = (people) => ({ ...kind, itemId, mail, actor: senderOf(people, mail) });
    return { at, seq: index, seed: `${itemId} ${index}`, eventFor, subject };
  }

  return async ({ name, messages }: Thread, allowReading: (bytes: number) => void): Promise<Verdict> => {
    const itemId = uuidFrom(name, uuidFrom.URL);
    const steps = [];
    for (const message of messages) {
      allowReading(message.span.length);
      steps.push(await stepOf(message, itemId, steps.length));
    }
    const { item, timeline } = await new Replay(stage, current).play(steps);
    const drafted = await new Replay(stage, draft).play(steps);
    const named = { item: name, subject: steps[0]?.subject ?? '' };
    return {
      line: compare(named, { ending: endingOf(item), timeline }, drafted),
      events: drafted.events,
      notReplayed: 0,
    };
  };
}
