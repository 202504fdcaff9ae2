import { createPublicKey, type KeyObject } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  checkReceipt,
  InvalidReceipt,
  summarise,
  unpackReceipt,
  type DecisionSummary,
  type Receipt,
  type ReceiptHistory,
  type ReceiptSummary,
} from '../../audit/receipt.ts';
import { messageOf } from '../../model/problem.ts';
import type { Output } from '../command.ts';
import { readBytes, readText } from '../files.ts';
import { Failure, quoted } from '../terminal.ts';
import { issuerText } from '../trail.ts';

async function readKey(file: string): Promise<KeyObject> {
  const pem = await readText(file);
  try {
    const key = createPublicKey(pem);
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // OpenSSL's message would not help the user, so the one below is shown.
  }
  throw new Failure(`${file} is no Ed25519 public key in PEM. "buckslip audit key" prints the server's.`);
}

function actionOf({ event, answer, from, to }: DecisionSummary): string {
  if (answer) return `answered "${answer.choice}"${answer.for === answer.from ? '' : ` for ${answer.for}`}`;
  if (event === 'migrate') return 'MIGRATED it by a state map; no row or answer decided this';
  if (from === null) return 'submitted it';
  return to === null ? 'deleted it' : 'moved it';
}

function mailText({ rawHash, from, sender, evidence }: NonNullable<DecisionSummary['mail']>): string {
  const verdict = evidence.verified ? 'verified' : 'NOT verified';
  return `mail ${rawHash.slice(0, 12)} from ${from}${sender ? `, sent on their behalf by ${sender}` : ''}, ${verdict} (${evidence.mode}): ${evidence.detail}`;
}

function decisionLines(decision: DecisionSummary): string[] {
  const { at, sealedAt, actor, row, from, to, answer, mail, credential, contentHash, changedSince } = decision;
  const action = actionOf(decision);
  const comment = answer?.comment ?? decision.comment;
  const facts = [
    from !== to && `${from ?? '(new)'} -> ${to ?? '(deleted)'}${row ? `, by the row "${row}"` : ''}`,
    answer &&
      (decision.outcome === null ? 'its request has no outcome' : `outcome of its request: ${decision.outcome}`),
    comment && `comment: ${JSON.stringify(comment)}`,
    issuerText(actor, credential),
    mail && mailText(mail),
    `content ${contentHash.slice(0, 12)}: ${changedSince.length ? `CHANGED since (${changedSince.join(', ')})` : 'unchanged since'}`,
    `sealed ${sealedAt}`,
  ];
  return [
    `${at}  ${actor ?? (mail ? 'an unverified sender' : 'the server')} ${action}`,
    ...facts.flatMap((fact) => (fact ? `    ${fact}` : [])),
  ];
}

function contentLines({ contents, bodies }: Receipt): string[] {
  return Object.entries(contents).flatMap(([hash, { subject, textHash, fields, attachments }]) => [
    '',
    `Content ${hash.slice(0, 12)}: ${subject}`,
    ...Object.entries(fields).map(([name, value]) => `    field ${name} = ${JSON.stringify(value)}`),
    ...attachments.map((file) => `    attachment ${file.filename}, ${file.size} bytes, SHA-256 ${file.hash}`),
    ...(textHash && bodies[textHash] ? quoted(Buffer.from(bodies[textHash], 'base64').toString()) : []),
  ]);
}

function summaryLines({ itemId, issuedAt, tables, decisions, withheld }: ReceiptSummary): string[] {
  return [
    `The receipt is genuine. It tells of item ${itemId} up to ${issuedAt}.`,
    ...tables.map((table) => `Table: ${table}`),
    ...Object.entries(withheld).map(([hash, reason]) => `Left out: ${hash.slice(0, 12)}. ${reason}`),
    '',
    ...(decisions.length ? decisions.flatMap(decisionLines) : ['Nothing had been decided.']),
  ];
}

/** A file's name was chosen by its sender, so only safe characters of it are kept. */
async function extractBodies(folder: string, { bodies, contents }: Receipt, { mail }: ReceiptHistory): Promise<void> {
  const names = new Map<string | null, string>([...mail].map((hash) => [hash, 'mail.eml']));
  for (const { textHash, htmlHash, attachments } of Object.values(contents)) {
    names.set(textHash, 'text.txt').set(htmlHash, 'html.txt');
    for (const { hash, filename } of attachments) names.set(hash, filename.replace(/[^\w.-]/g, '_').slice(-100));
  }
  await mkdir(folder, { mode: 0o700 });
  for (const [hash, base64] of Object.entries(bodies)) {
    await writeFile(join(folder, `${hash.slice(0, 12)}-${names.get(hash)}`), base64, {
      encoding: 'base64',
      flag: 'wx',
    });
  }
}

export async function verifyReceiptFile(file: string, options: { key: string; extract?: string }): Promise<Output> {
  const [bytes, key] = [await readBytes(file), await readKey(options.key)];
  try {
    const receipt = unpackReceipt(bytes, key);
    const history = await checkReceipt(receipt, key);
    if (options.extract !== undefined) {
      await extractBodies(options.extract, receipt, history).catch((error: unknown) => {
        throw new Failure(`Cannot extract into ${options.extract}: ${messageOf(error)}`);
      });
    }
    const summary = summarise(receipt, history);
    return { value: summary, lines: [...summaryLines(summary), ...contentLines(receipt)] };
  } catch (error) {
    throw error instanceof InvalidReceipt ? new Failure(`${file} is NOT valid. ${error.message}`) : error;
  }
}
