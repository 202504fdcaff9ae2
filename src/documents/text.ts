// Extracts the text of a file. Each reader is imported on first use, since most sites need only a few of them.
import { messageOf } from '../model/problem.ts';
import { decodeText } from '../runtime/bytes.ts';
import { detectFormat, type FileFormat } from './formats.ts';

/** How deeply messages may be attached to other messages. */
const MAX_NESTING = 8;

export interface FileText {
  status: 'indexed' | 'partial' | 'unsupported' | 'unreadable';
  /** Why some or all of the text is missing. */
  reason: string | null;
  text: string;
  /** The file can be read once LibreOffice has converted it. */
  needsOffice?: true;
}

const withText = (text: string): FileText => ({ status: 'indexed', reason: null, text });
const withoutText = (status: FileText['status'], reason: string): FileText => ({ status, reason, text: '' });
const ENCRYPTED = withoutText('unreadable', 'It is encrypted.');

async function textOfHtml(html: string): Promise<string> {
  return (await import('../replies/visible.ts')).htmlToPlain(html);
}

async function readPdf(bytes: Buffer): Promise<FileText> {
  const unpdf = await import('unpdf');
  const pdf = await unpdf.getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  const { text: pages } = await unpdf.extractText(pdf).finally(() => pdf.loadingTask.destroy());
  const text = pages.join('\n');
  return text.trim() ? withText(text) : withoutText('unsupported', 'It holds no text. Scanned pages are not read.');
}

async function readDoc(bytes: Buffer): Promise<FileText> {
  const { default: WordExtractor } = await import('word-extractor');
  const document = await new WordExtractor().extract(bytes);
  const parts = ['Body', 'Textboxes', 'Headers', 'Footnotes', 'Endnotes', 'Annotations'] as const;
  return withText(parts.map((part) => document[`get${part}`]()).join('\n'));
}

async function readRtf(bytes: Buffer): Promise<FileText> {
  const { text, html } = (await import('./rtf.ts')).contentOfRtf(bytes);
  return withText(text ?? (await textOfHtml(html ?? '')));
}

async function readOpenDocument(bytes: Buffer): Promise<FileText> {
  const { isEncryptedOpenDocument, textOfOpenDocument } = await import('./zipped-xml.ts');
  return isEncryptedOpenDocument(bytes) ? ENCRYPTED : withText(textOfOpenDocument(bytes));
}

async function readSheets(bytes: Buffer): Promise<FileText> {
  const { default: readXlsx } = await import('read-excel-file/node');
  const textOf = (cell: unknown) => (cell instanceof Date ? cell.toJSON()?.replace('T00:00:00.000Z', '') : cell);
  const sheets = await readXlsx(bytes);
  const lines = sheets.flatMap(({ sheet, data }) => [sheet, ...data.map((row) => row.map(textOf).join('\t').trim())]);
  return withText(lines.join('\n'));
}

/** If one attachment cannot be read, the rest of the message is still returned. */
async function readMail(bytes: Buffer, level: number): Promise<FileText> {
  if (level >= MAX_NESTING) return withoutText('unreadable', `It is enclosed more than ${MAX_NESTING} deep.`);
  const { parseMessage } = await import('../mail/mime/parse.ts');
  const { subject, from, fromName, to, cc, text, html, attachments } = await parseMessage(bytes, null);
  const texts = [subject, fromName, from, ...to, ...cc, text ?? (await textOfHtml(html ?? ''))];
  let reason: string | null = null;
  for (const { filename, content } of attachments) {
    const file = await extractText(content, level + 1);
    texts.push(filename, file.text);
    if (file.needsOffice) reason ??= `${filename}: An xls file within a message is not read.`;
    if (file.status === 'unreadable' || file.status === 'partial') reason ??= `${filename}: ${file.reason}`;
  }
  return { status: reason ? 'partial' : 'indexed', reason, text: texts.join('\n') };
}

const READERS: Record<FileFormat, (bytes: Buffer, level: number) => Promise<FileText> | FileText> = {
  pdf: readPdf,
  doc: readDoc,
  rtf: readRtf,
  ooxml: async (bytes) => withText((await import('./zipped-xml.ts')).textOfOoxml(bytes)),
  openDocument: readOpenDocument,
  xlsx: readSheets,
  xls: () => ({
    ...withoutText('unsupported', 'An xls file is read only where LibreOffice is installed.'),
    needsOffice: true,
  }),
  msg: async (bytes, level) => readMail(await (await import('./msg.ts')).msgToEml(bytes), level),
  eml: readMail,
  html: async (bytes) => withText(await textOfHtml(decodeText(bytes))),
  text: (bytes) => withText(decodeText(bytes)),
  encrypted: () => ENCRYPTED,
  damaged: () => withoutText('unreadable', 'It is damaged: its end is missing.'),
  other: () => withoutText('unsupported', 'Files of this kind are not read.'),
};

export async function extractText(bytes: Buffer, level = 0): Promise<FileText> {
  try {
    return await READERS[detectFormat(bytes)](bytes, level);
  } catch (error) {
    if ((error as Partial<Error> | undefined)?.name === 'PasswordException') return ENCRYPTED;
    return withoutText('unreadable', `It is damaged: ${messageOf(error)}`);
  }
}
