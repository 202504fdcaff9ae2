// Extracts the text of a file. Each reader is imported on first use, since most sites need only a few of them.
import { isUtf8 } from 'node:buffer';
import { decodeAs } from '../mail/mime/parts.ts';
import { messageOf } from '../model/problem.ts';
import { asBuffer, decodeText } from '../runtime/bytes.ts';
import { detectFormat, MIN_SCAN_PIXELS, pictureOf, type FileFormat } from './formats.ts';
import { sheetsOf } from './xlsx.ts';

/** How deeply files may lie within messages, archives and PDFs. */
const MAX_NESTING = 8;
/** These hold for all that is within one file, however deep. */
const MAX_FILES = 1000;
const MAX_UNPACKED_MB = 200;
const MAX_SCANS = 200;

export interface FileText {
  status: 'indexed' | 'partial' | 'unsupported' | 'unreadable';
  /** Why some or all of the text is missing. */
  reason: string | null;
  text: string;
}

/** What a confined process needs the server for. A `reason` says why that cannot be had. */
export type Converters = {
  readPicture(this: void, picture: Uint8Array): Promise<{ text: string } | { reason: string }>;
  convertXls(this: void, sheet: Uint8Array): Promise<{ xlsx: Uint8Array } | { reason: string }>;
};

interface Reading {
  converters: Converters;
  /** The charset that the file was declared to have. It is asked for only if the bytes leave that open. */
  charset(this: void): Promise<string | undefined> | string | undefined;
  level: number;
  left: { files: number; bytes: number; scans: number };
}

const withText = (text: string): FileText => ({ status: 'indexed', reason: null, text });
const withoutText = (status: FileText['status'], reason: string): FileText => ({ status, reason, text: '' });
const ENCRYPTED = withoutText('unreadable', 'It is encrypted.');
const UNSUPPORTED = withoutText('unsupported', 'Files of this kind are not read.');
const SMALL_PICTURE = withoutText('unsupported', 'The picture is too small to be a scan, and is not read.');
const COARSE_SCAN = withoutText('unsupported', 'A page is a picture that is too coarse to be read.');
const TOO_MANY_FILES = withoutText('partial', `Only the first ${MAX_FILES} files in it are read.`);

/** Joins the pieces of one file, which is partial if some of them could not be read. */
function joined(pieces: (string | FileText)[]): FileText {
  const parts = pieces.map((piece) => (typeof piece === 'string' ? withText(piece) : piece));
  const text = parts.map((part) => part.text).join('\n');
  const missed = parts.find(({ reason }) => reason !== null);
  return missed ? { ...missed, status: text.trim() ? 'partial' : missed.status, text } : withText(text);
}

interface EnclosedFile {
  filename: string;
  content: Buffer;
  charset?: string;
}

/** The name and text of each file within another. One that holds no text, such as a logo, is no loss. */
async function readEnclosed(files: EnclosedFile[], reading: Reading): Promise<FileText[]> {
  const texts: FileText[] = [];
  for (const { filename, content, charset } of files) {
    if (--reading.left.files < 0) return [...texts, TOO_MANY_FILES];
    const file = await read(content, { ...reading, level: reading.level + 1, charset: () => charset });
    const isLoss = file.reason !== null && file !== UNSUPPORTED && file !== SMALL_PICTURE;
    texts.push({ ...file, reason: isLoss ? `${filename}: ${file.reason}` : null, text: `${filename}\n${file.text}` });
  }
  return texts;
}

async function textOfHtml(html: string): Promise<string> {
  return (await import('../replies/visible.ts')).htmlToPlain(html);
}

async function readPicture(bytes: Buffer, { converters, left }: Reading): Promise<FileText> {
  const { width = Infinity, height = Infinity } = pictureOf(bytes) ?? {};
  if (width * height < MIN_SCAN_PIXELS) return SMALL_PICTURE;
  if (--left.scans < 0) return withoutText('partial', `Only the first ${MAX_SCANS} scans in it are read.`);
  const result = await converters.readPicture(bytes);
  return 'text' in result ? withText(result.text) : withoutText('unsupported', result.reason);
}

async function readPdf(bytes: Buffer, reading: Reading): Promise<FileText> {
  const { withPdf, pagesOf, formValuesOf, filesIn, scansIn } = await import('./pdf.ts');
  const file = await withPdf(bytes, async (pdf) => {
    const pages = await pagesOf(pdf);
    const scans: FileText[] = [];
    for await (const scan of scansIn(pdf, pages)) {
      scans.push(scan ? await readPicture(scan, reading) : COARSE_SCAN);
      // What stopped one page would stop the others.
      if (scan && scans.at(-1)?.reason) break;
    }
    const enclosed = await readEnclosed(await filesIn(pdf), reading);
    return joined([...pages, ...scans, ...(await formValuesOf(pdf)), ...enclosed]);
  });
  return file.reason || file.text.trim() ? file : withoutText('unsupported', 'It holds no text.');
}

async function readDoc(bytes: Buffer): Promise<FileText> {
  const { default: WordExtractor } = await import('word-extractor');
  const document = await new WordExtractor().extract(bytes);
  const parts = ['Body', 'Textboxes', 'Headers', 'Footnotes', 'Endnotes', 'Annotations'] as const;
  return withText(parts.map((part) => document[`get${part}`]()).join('\n'));
}

async function readRtf(bytes: Buffer): Promise<FileText> {
  const { text, html } = (await import('../mail/mime/outlook-body.ts')).contentOfRtf(bytes);
  return withText(text ?? (await textOfHtml(html ?? '')));
}

async function readOpenDocument(bytes: Buffer): Promise<FileText> {
  const { isEncryptedOpenDocument, textOfOpenDocument } = await import('./zipped-xml.ts');
  return isEncryptedOpenDocument(bytes) ? ENCRYPTED : withText(textOfOpenDocument(bytes));
}

async function readSheets(bytes: Buffer): Promise<FileText> {
  const sheets = await sheetsOf(bytes);
  return withText(sheets.flatMap(({ name, rows }) => [name, ...rows.map((row) => row.join('\t').trim())]).join('\n'));
}

async function readXls(bytes: Buffer, { converters }: Reading): Promise<FileText> {
  const result = await converters.convertXls(bytes);
  return 'xlsx' in result ? readSheets(asBuffer(result.xlsx)) : withoutText('unsupported', result.reason);
}

async function readMail(bytes: Buffer, reading: Reading): Promise<FileText> {
  const { parseMessage } = await import('../mail/mime/parse.ts');
  const { subject, from, fromName, to, cc, text, html, attachments } = await parseMessage(bytes, null);
  const own = [subject, fromName ?? '', from ?? '', ...to, ...cc, text ?? '', await textOfHtml(html ?? '')];
  return joined([...own, ...(await readEnclosed(attachments, reading))]);
}

async function readWinmail(bytes: Buffer, reading: Reading): Promise<FileText> {
  const { text, html = '', files } = (await import('../mail/mime/tnef.ts')).readTnef(bytes);
  return joined([text ?? (await textOfHtml(html)), ...(await readEnclosed(files, reading))]);
}

/** APPNOTE §4.4.5: stored, or deflated. */
const ZIP_METHODS = [0, 8];

/** A file is never unpacked beyond the size that the archive gives for it, so that size can be trusted. */
async function readZip(bytes: Buffer, reading: Reading): Promise<FileText> {
  const { unzipSync } = await import('fflate');
  const { left } = reading;
  const skipped: FileText[] = [];
  let count = 0;
  const unpacked = unzipSync(bytes, {
    filter({ name, size, originalSize, compression }) {
      if (/\/$|^__MACOSX\//.test(name) || count++ > left.files) return false;
      const needs = Math.max(size, originalSize);
      const fault = !ZIP_METHODS.includes(compression)
        ? 'It is compressed in a way that is not read.'
        : needs > left.bytes && `Only ${MAX_UNPACKED_MB} MB are unpacked.`;
      if (fault) skipped.push({ status: 'partial', reason: `${name}: ${fault}`, text: name });
      else left.bytes -= needs;
      return !fault;
    },
  });
  const files = Object.entries(unpacked).map(([filename, content]) => ({ filename, content: asBuffer(content) }));
  return joined([...skipped, ...(await readEnclosed(files, reading))]);
}

async function decodeDeclared(bytes: Buffer, { charset }: Reading): Promise<string> {
  // ISO-2022-JP would pass for UTF-8, but for its escapes.
  const declared = isUtf8(bytes) && !bytes.includes('\x1b$') ? undefined : await charset();
  return declared && !/^utf-?(?:8|16)$/i.test(declared) ? decodeAs(bytes, declared) : decodeText(bytes);
}

const READERS: Record<FileFormat, (bytes: Buffer, reading: Reading) => Promise<FileText> | FileText> = {
  pdf: readPdf,
  doc: readDoc,
  rtf: readRtf,
  ooxml: async (bytes) => withText((await import('./zipped-xml.ts')).textOfOoxml(bytes)),
  openDocument: readOpenDocument,
  xlsx: readSheets,
  xls: readXls,
  msg: async (bytes, reading) => readMail(await (await import('./msg.ts')).msgToEml(bytes), reading),
  eml: readMail,
  tnef: readWinmail,
  zip: readZip,
  picture: readPicture,
  html: async (bytes, reading) => withText(await textOfHtml(await decodeDeclared(bytes, reading))),
  text: async (bytes, reading) => withText(await decodeDeclared(bytes, reading)),
  encrypted: () => ENCRYPTED,
  damaged: () => withoutText('unreadable', 'It is damaged: its end is missing.'),
  other: () => UNSUPPORTED,
};

async function read(bytes: Buffer, reading: Reading): Promise<FileText> {
  if (reading.level > MAX_NESTING) return withoutText('unreadable', `It is enclosed more than ${MAX_NESTING} deep.`);
  try {
    return await READERS[detectFormat(bytes)](bytes, reading);
  } catch (error) {
    if ((error as Partial<Error> | undefined)?.name === 'PasswordException') return ENCRYPTED;
    return withoutText('unreadable', `It is damaged: ${messageOf(error)}`);
  }
}

/** `declaration` gives where the charset may be declared: in the type of an upload, or in the mail that brought it. */
export type TextServices = Converters & {
  declaration(this: void): Promise<{ contentType?: string; message?: Uint8Array }>;
};

async function charsetOf(file: Buffer, { declaration }: TextServices): Promise<string | undefined> {
  const { contentType = '', message } = await declaration();
  const declared = /;\s*charset="?([\w.:-]+)/i.exec(contentType)?.[1];
  if (declared || !message) return declared;
  const { parseMessage } = await import('../mail/mime/parse.ts');
  const { attachments } = await parseMessage(asBuffer(message), null);
  return attachments.find(({ content }) => content.equals(file))?.charset;
}

export function extractText(bytes: Buffer, server: TextServices): Promise<FileText> {
  const left = { files: MAX_FILES, bytes: MAX_UNPACKED_MB * 2 ** 20, scans: MAX_SCANS };
  return read(bytes, { converters: server, charset: () => charsetOf(bytes, server), level: 0, left });
}
