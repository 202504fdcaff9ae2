import { messageOf } from '../model/problem.ts';
import { decodeText } from '../runtime/bytes.ts';
import type { Extraction } from '../store/search/files.ts';
import { formatOf, type Format } from './formats.ts';

/** Of mail within mail. */
const MAX_LEVELS = 8;

export type Reading = Extraction & { text: string; needsOffice?: true };

const whole = (text: string): Reading => ({ status: 'indexed', reason: null, text });
const without = (status: Extraction['status'], reason: string): Reading => ({ status, reason, text: '' });
const ENCRYPTED = without('unreadable', 'It is encrypted.');

async function plainOf(html: string): Promise<string> {
  return (await import('../replies/visible.ts')).htmlToPlain(html);
}

async function readPdf(bytes: Buffer): Promise<Reading> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    const text = (await extractText(pdf)).text.join('\n');
    return text.trim() ? whole(text) : without('unsupported', 'It holds no text. Scanned pages are not read.');
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function readDoc(bytes: Buffer): Promise<Reading> {
  const { default: WordExtractor } = await import('word-extractor');
  const document = await new WordExtractor().extract(bytes);
  const parts = ['Body', 'Textboxes', 'Headers', 'Footnotes', 'Endnotes', 'Annotations'] as const;
  return whole(parts.map((part) => document[`get${part}`]()).join('\n'));
}

async function readRtf(bytes: Buffer): Promise<Reading> {
  const { text, html } = (await import('./rtf.ts')).contentOfRtf(bytes);
  return whole(text ?? (await plainOf(html ?? '')));
}

async function readOpenDocument(bytes: Buffer): Promise<Reading> {
  const { isEncryptedOpenDocument, textOfOpenDocument } = await import('./zipped-xml.ts');
  return isEncryptedOpenDocument(bytes) ? ENCRYPTED : whole(textOfOpenDocument(bytes));
}

async function readSheets(bytes: Buffer): Promise<Reading> {
  const { default: readXlsx } = await import('read-excel-file/node');
  const textOf = (cell: unknown) => (cell instanceof Date ? cell.toJSON()?.replace('T00:00:00.000Z', '') : cell);
  const sheets = await readXlsx(bytes);
  const lines = sheets.flatMap(({ sheet, data }) => [sheet, ...data.map((row) => row.map(textOf).join('\t').trim())]);
  return whole(lines.join('\n'));
}

/** One enclosed file that cannot be read costs only its own text. */
async function readMail(bytes: Buffer, level: number): Promise<Reading> {
  if (level >= MAX_LEVELS) return without('unreadable', `It is enclosed more than ${MAX_LEVELS} deep.`);
  const { parseMessage } = await import('../mail/mime/parse.ts');
  const { subject, from, fromName, to, cc, text, html, attachments } = await parseMessage(bytes, null);
  const texts = [subject, fromName, from, ...to, ...cc, text ?? (await plainOf(html ?? ''))];
  let reason: string | null = null;
  for (const { filename, content } of attachments) {
    const file = await readFile(content, level + 1);
    texts.push(filename, file.text);
    if (file.needsOffice) reason ??= `${filename}: An xls file within a message is not read.`;
    if (file.status === 'unreadable' || file.status === 'partial') reason ??= `${filename}: ${file.reason}`;
  }
  return { status: reason ? 'partial' : 'indexed', reason, text: texts.join('\n') };
}

const READERS: Record<Format, (bytes: Buffer, level: number) => Promise<Reading> | Reading> = {
  pdf: readPdf,
  doc: readDoc,
  rtf: readRtf,
  ooxml: async (bytes) => whole((await import('./zipped-xml.ts')).textOfOoxml(bytes)),
  openDocument: readOpenDocument,
  xlsx: readSheets,
  xls: () => ({
    ...without('unsupported', 'An xls file is read only where LibreOffice is installed.'),
    needsOffice: true,
  }),
  msg: async (bytes, level) => readMail(await (await import('./msg.ts')).msgToEml(bytes), level),
  eml: readMail,
  html: async (bytes) => whole(await plainOf(decodeText(bytes))),
  text: (bytes) => whole(decodeText(bytes)),
  encrypted: () => ENCRYPTED,
  damaged: () => without('unreadable', 'It is damaged: its end is missing.'),
  other: () => without('unsupported', 'Files of this kind are not read.'),
};

export async function readFile(bytes: Buffer, level = 0): Promise<Reading> {
  try {
    return await READERS[formatOf(bytes)](bytes, level);
  } catch (error) {
    if ((error as Partial<Error> | undefined)?.name === 'PasswordException') return ENCRYPTED;
    return without('unreadable', `It is damaged: ${messageOf(error)}`);
  }
}
