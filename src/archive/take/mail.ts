import { setTimeout as sleep } from 'node:timers/promises';
import { addArrival, type ArrivingMail } from '../../mail/in/accept.ts';
import { fingerprint } from '../../mail/mime/fingerprint.ts';
import { Head } from '../../mail/mime/head.ts';
import { storageFault } from '../../model/json.ts';
import { Refusal } from '../../model/problem.ts';
import { decode } from '../../api/item-operations.ts';
import { Bodies } from '../../store/items/bodies.ts';
import {
  forgetRefusedMail,
  itemsAmong,
  mailStandings,
  repointRefusals,
  type MailStanding,
} from '../../store/archive/imports.ts';
import { unlabelled } from '../label.ts';
import { refused, type Entry, type Result } from '../protocol.ts';
import { asResult, isResult, type Intake } from './intake.ts';

const PATIENCE_MS = 60_000;

interface Message extends ArrivingMail {
  fingerprint: string;
  /** The one that it has if it was ever delivered here. */
  delivered: string;
  /** The item that it was exported from. */
  exportedFrom: string | undefined;
}

async function messageOf({ parts: { tokens, limits }, actor, folder, quiet, fieldsOf }: Intake, entry: Entry) {
  const bodies = new Bodies();
  const { hash } = decode({ filename: entry.name, base64: entry.base64 }, bodies);
  const { label, raw: given } = unlabelled(bodies.get(hash) as Buffer);
  if (given.length === 0) throw new Refusal('bad_request', 'The message is empty.');
  if (given.length > limits.messageBytes) throw new Refusal('too_large', `It has over ${limits.messageBytes} bytes.`);
  const { attachmentFields, joins } = label ?? {};
  const fields = { ...label?.fields, ...fieldsOf(entry) };
  const fault = storageFault(fields, limits.jsonDepth) ?? storageFault(attachmentFields, limits.jsonDepth, -1);
  if (fault) throw new Refusal('bad_request', `Its list of fields ${fault}.`);

  // With its tokens, a copy of a reply would pass for the reply itself, which would then be dropped as a repeat.
  const head = given.subarray(0, new Head(given).bodyStart);
  const masked = tokens.maskBytes(head);
  const raw = masked.equals(head) ? given : Buffer.concat([masked, given.subarray(head.length)]);
  const delivered = fingerprint(given);
  const restored = { fields, attachmentFields, joins, startsItem: label && !joins };
  return {
    raw,
    recipients: [],
    arrival: { via: 'import', by: actor.email, quiet, restored },
    destinations: new Map([[folder, []]]),
    fingerprint: raw === given ? delivered : fingerprint(raw),
    delivered,
    exportedFrom: label?.item.toLowerCase(),
  } satisfies Message;
}

/** Waiting for the inbox is what holds an import back, so it never has more than a batch ahead of live mail. */
async function whenHandled({ parts, folder, signal }: Intake, fingerprints: string[]) {
  for (const start = performance.now(); ;) {
    const standings = await mailStandings(parts.db, folder, fingerprints);
    if (![...standings.values()].some(({ isAwaited }) => isAwaited)) return standings;
    const waited = performance.now() - start;
    if (waited > PATIENCE_MS) throw new Refusal('overloaded', 'The mail is stored, and has yet to be read. Try again.');
    await sleep(10 + waited / 10, undefined, { signal });
  }
}

function resultOf(standing: MailStanding | undefined, isNew: boolean): Result {
  if (standing?.isPutOff) return refused('It could not be read. The server has it, and will try again.');
  if (standing?.refusal) return refused(standing.refusal);
  if (standing?.itemId) return { status: isNew ? 'imported' : 'present', itemId: standing.itemId };
  return standing?.isErased ? { status: 'present' } : refused('It came before and was not taken. See the incidents.');
}

/** Puts messages through the inbox, which knows for ever what a folder has had, and says what became of each. */
export async function takeMail(intake: Intake, entries: Entry[]): Promise<Result[]> {
  const { db, sinks, clock } = intake.parts;
  const { folder } = intake;
  const all: (Message | Result)[] = await Promise.all(entries.map((entry) => messageOf(intake, entry).catch(asResult)));
  const messages = all.filter((one): one is Message => !isResult(one));
  const fingerprints = [...new Set(messages.flatMap((one) => [one.fingerprint, one.delivered]))];
  const atHome = await itemsAmong(
    db,
    folder,
    messages.flatMap((one) => one.exportedFrom ?? []),
  );
  const forgotten = await forgetRefusedMail(db, folder, fingerprints);
  const known = await mailStandings(db, folder, fingerprints);

  const fresh = new Map<string, Message>();
  for (const one of messages) {
    const isKnown = known.has(one.fingerprint) || known.has(one.delivered) || atHome.has(one.exportedFrom ?? '');
    if (!isKnown && !fresh.has(one.fingerprint)) fresh.set(one.fingerprint, one);
  }
  const bytes = [...fresh.values()].reduce((total, { raw }) => total + raw.length, 0);
  await sinks.write((writes) => fresh.forEach((one) => addArrival(writes, one, clock())), bytes);
  await repointRefusals(db, folder, forgotten);

  const standings = await whenHandled(intake, fingerprints);
  return all.map((one) => {
    if (isResult(one)) return one;
    if (atHome.has(one.exportedFrom ?? '')) return { status: 'present', itemId: one.exportedFrom };
    const standing = standings.get(one.fingerprint) ?? standings.get(one.delivered);
    return resultOf(standing, fresh.get(one.fingerprint) === one);
  });
}
