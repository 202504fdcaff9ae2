import { decompressRTF } from '@kenjiuno/decompressrtf';
import msgreader, { type FieldsData } from '@kenjiuno/msgreader';
import iconv from 'iconv-lite';
import MailComposer from 'nodemailer/lib/mail-composer';
import { Head, type Field } from '../mail/mime/head.ts';
import { subjectHeader } from '../mail/mime/write.ts';
import { sha256 } from '../runtime/crypto.ts';
import { contentOfRtf } from './rtf.ts';

const CHARSETS: Record<number, string> = {
  932: 'shift_jis',
  936: 'gbk',
  949: 'euc-kr',
  950: 'big5',
  1200: 'utf-16le',
  20866: 'koi8-r',
  21866: 'koi8-u',
  38598: 'iso-8859-8',
  50220: 'iso-2022-jp',
  50221: 'iso-2022-jp',
  50222: 'iso-2022-jp',
  51932: 'euc-jp',
  51949: 'euc-kr',
  54936: 'gb18030',
  65001: 'utf-8',
};

/** The MIME name of a Windows code page. Windows itself reads ASCII and Latin-1 as 1252. */
function charsetOf(page = 1252): string {
  if (page > 28591 && page <= 28605) return `iso-8859-${page - 28590}`;
  return CHARSETS[page] ?? (page === 874 || (page >= 1250 && page <= 1258) ? `windows-${page}` : 'windows-1252');
}

/** Of the strings in a file that is not in Unicode. Japanese travels in one code page, and is kept in another. */
export function ansiCharsetOf({ messageCodepage, internetCodepage }: FieldsData): string {
  const charset = charsetOf(messageCodepage || internetCodepage);
  return charset.endsWith('-jp') ? 'shift_jis' : charset;
}

export interface MsgBody {
  text?: string;
  html?: string;
}

/** iconv-lite knows no charset that has shift states. */
const decoded = (bytes: Uint8Array, charset: string): string =>
  charset === 'iso-2022-jp' ? new TextDecoder(charset).decode(bytes) : iconv.decode(Buffer.from(bytes), charset);

export function bodyOf({ body: text, bodyHtml, html, compressedRtf, internetCodepage }: FieldsData): MsgBody {
  if (bodyHtml) return { text, html: bodyHtml };
  if (html?.length) return { text, html: decoded(html, charsetOf(internetCodepage)) };
  if (!compressedRtf?.length) return { text };
  try {
    return { ...contentOfRtf(Buffer.from(decompressRTF(Array.from(compressedRtf)))), ...(text && { text }) };
  } catch (error) {
    // The plain form says the same, so only without it is anything lost.
    if (text) return { text };
    throw error;
  }
}

const MsgReader = msgreader.default;
type Reader = InstanceType<typeof MsgReader>;

/** A message that lies deeper is attached as the .msg that it is. */
const MAX_LEVELS = 10;

/** The properties that the reader has no name for (MS-OXPROPS). */
const TAGS = { references: '1039', inReplyTo: '1042', representedName: '0042', representedAddress: '0065' };

function read(bytes: Uint8Array, ansiEncoding?: string): { reader: Reader; data: FieldsData } {
  // A copy, or the reader could read past the end, into whatever else shares the buffer.
  const reader = new MsgReader(new Uint8Array(bytes).buffer);
  reader.parserConfig = { ansiEncoding, includeRawProps: true };
  const data = reader.getFileData();
  // Word and Excel files of old are compound files too.
  if (data.error || !data.rawProps?.length) throw new Error('it is no Outlook message');
  return { reader, data };
}

function property({ rawProps }: FieldsData, name: keyof typeof TAGS): string | undefined {
  const value = rawProps?.find(({ propertyTag }) => propertyTag?.startsWith(TAGS[name]))?.value;
  return typeof value === 'string' && value ? value : undefined;
}

/** Within Exchange, a person may have nothing but a name and an X.500 path. They stay as a group of nobody. */
function mailbox(name = '', ...addresses: (string | undefined)[]): (string | { name: string; address: string })[] {
  const address = addresses.find((one) => one?.includes('@') && !one.startsWith('/'));
  if (address) return [{ name: name === address ? '' : name, address }];
  return name ? [`"${name.replace(/["\\\r\n]/g, ' ')}":;`] : [];
}

function headersOf(data: FieldsData) {
  const recipients = (kind: string) =>
    (data.recipients ?? [])
      .filter(({ recipType = 'to' }) => recipType === kind)
      .flatMap(({ name, smtpAddress, email }) => mailbox(name, smtpAddress, email));
  const represented = [data.sentRepresentingSmtpAddress, property(data, 'representedAddress')];
  const name = property(data, 'representedName') ?? data.senderName;
  const own = name === data.senderName ? [data.senderSmtpAddress, data.senderEmail] : [];
  const date = data.clientSubmitTime ?? data.messageDeliveryTime ?? data.creationTime;
  return {
    from: mailbox(name, ...represented, ...own)[0],
    to: recipients('to'),
    cc: recipients('cc'),
    bcc: recipients('bcc'),
    date: date ? new Date(date) : undefined,
    messageId: data.messageId,
    inReplyTo: property(data, 'inReplyTo'),
    references: property(data, 'references'),
    headers: subjectHeader(data.subject ?? ''),
  };
}

async function attachmentOf(reader: Reader, file: FieldsData, level: number) {
  const name = file.fileName || file.fileNameShort || file.name || 'attachment';
  const content = Buffer.from(reader.getAttachment(file).content);
  if (!file.innerMsgContent) {
    // A composite type would be sent unencoded, and its lines could be changed.
    const contentType = /^(multipart|message)\//i.test(file.attachMimeTag ?? '') ? undefined : file.attachMimeTag;
    return { filename: name, content, contentType, cid: file.pidContentId };
  }
  if (level >= MAX_LEVELS) return { filename: `${name}.msg`, content };
  const filename = `${(file.name || name).replace(/\.msg$/i, '')}.eml`;
  return { filename, content: await convert(content, level + 1), contentDisposition: 'attachment' as const };
}

/** What the message bore on its way, but for the fields that describe a body which Outlook has since taken apart. */
function transportFields({ headers = '' }: FieldsData): Field[] {
  const { fields } = new Head(Buffer.from(headers.trimStart()));
  return fields.filter(({ name }) => /^[!-9;-~]+$/.test(name) && !/^(content-|mime-version$)/.test(name));
}

async function convert(bytes: Buffer, level: number): Promise<Buffer> {
  // The code page is among the properties, so they are read twice.
  const { reader, data } = read(bytes, ansiCharsetOf(read(bytes).data));
  // One that is a link, or an OLE object in the RTF, has no bytes of its own.
  const files = (data.attachments ?? []).filter((file) => file.innerMsgContent || file.dataId !== undefined);
  const { text, html } = bodyOf(data);
  const headers = headersOf(data);
  const message = new MailComposer({
    ...headers,
    // Without a body, a lone attachment would take its place.
    text: text || (html ? undefined : '\r\n'),
    html,
    attachments: await Promise.all(files.map((file) => attachmentOf(reader, file, level))),
    baseBoundary: sha256(bytes).slice(0, 16),
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();
  message.keepBcc = true;
  const built = await message.build();

  const { fields, bodyStart } = new Head(built);
  const original = transportFields(data);
  // The composer makes these up where they are missing, and differently each time.
  const invented = [!headers.date && 'date', !headers.messageId && 'message-id'];
  const added = fields.filter(({ name }) => !invented.includes(name) && !original.some((one) => one.name === name));
  const head = [...original, ...added].map(({ line }) => `${line}\r\n`).join('');
  return Buffer.concat([Buffer.from(`${head}\r\n`, 'latin1'), built.subarray(bodyStart)]);
}

/**
 * An Outlook .msg file (MS-OXMSG) as a MIME message, the same bytes each time. It throws where the file cannot be read,
 * and may never end on a hostile one: run it where it can be killed.
 */
export const msgToEml = (bytes: Buffer): Promise<Buffer> => convert(bytes, 0);
