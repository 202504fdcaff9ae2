// Converts Outlook's .msg files (MS-OXMSG) to MIME messages.
import msgreader, { type FieldsData } from '@kenjiuno/msgreader';
import MailComposer from 'nodemailer/lib/mail-composer';
import { Head, type Field } from '../mail/mime/head.ts';
import { bodyOf, charsetOf } from '../mail/mime/outlook-body.ts';
import { subjectHeader } from '../mail/mime/write.ts';
import { sha256 } from '../runtime/crypto.ts';

/** The charset of the strings in a file that is not in Unicode. Outlook stores all Japanese mail as Shift JIS. */
function ansiCharsetOf({ messageCodepage, internetCodepage }: FieldsData): string {
  const charset = charsetOf(messageCodepage || internetCodepage);
  return charset.endsWith('-jp') ? 'shift_jis' : charset;
}

const MsgReader = msgreader.default;
type Reader = InstanceType<typeof MsgReader>;

/** A message that is nested more deeply is not converted, but attached as a .msg file. */
const MAX_NESTING = 10;

/** The properties that the reader has no name for (MS-OXPROPS). */
const TAGS = { references: '1039', inReplyTo: '1042', representedName: '0042', representedAddress: '0065' };

function read(bytes: Uint8Array, ansiEncoding?: string): { reader: Reader; data: FieldsData } {
  // The bytes are copied, or the reader could run past their end into other data that shares the buffer.
  const reader = new MsgReader(new Uint8Array(bytes).buffer);
  reader.parserConfig = { ansiEncoding, includeRawProps: true };
  const data = reader.getFileData();
  // Old Word and Excel files are compound files too, but they have no message properties.
  if (data.error || !data.rawProps?.length) throw new Error('it is no Outlook message');
  return { reader, data };
}

function property({ rawProps }: FieldsData, name: keyof typeof TAGS): string | undefined {
  const value = rawProps?.find(({ propertyTag }) => propertyTag?.startsWith(TAGS[name]))?.value;
  return typeof value === 'string' && value ? value : undefined;
}

/** Within Exchange, a person may have only a name and an X.500 path. The name is then kept as an empty group. */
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
  if (level >= MAX_NESTING) return { filename: `${name}.msg`, content };
  const filename = `${(file.name || name).replace(/\.msg$/i, '')}.eml`;
  return { filename, content: await convert(content, level + 1), contentDisposition: 'attachment' as const };
}

/** The headers that the message arrived with, except those about its MIME body, which Outlook does not keep. */
function transportFields({ headers = '' }: FieldsData): Field[] {
  const { fields } = new Head(Buffer.from(headers.trimStart()));
  return fields.filter(({ name }) => /^[!-9;-~]+$/.test(name) && !/^(content-|mime-version$)/.test(name));
}

/** MS-OXOSMIME §2.1: a signed or encrypted message has one attachment, which is its whole MIME body. */
function smimeEntity(reader: Reader, { messageClass = '', attachments = [] }: FieldsData): Buffer | undefined {
  const [file, ...others] = attachments;
  if (!/^IPM\..*\bSMIME\b/i.test(messageClass) || file?.dataId === undefined || others.length > 0) return undefined;
  const content = Buffer.from(reader.getAttachment(file).content);
  if (new Head(content).has('content-type')) return content;
  const head = 'Content-Type: application/pkcs7-mime; name=smime.p7m\r\nContent-Transfer-Encoding: base64\r\n\r\n';
  return Buffer.from(head + content.toString('base64').replace(/.{1,76}/g, '$&\r\n'));
}

async function convert(bytes: Buffer, level: number): Promise<Buffer> {
  // The file is read twice, because the code page of its strings is itself one of its properties.
  const { reader, data } = read(bytes, ansiCharsetOf(read(bytes).data));
  const entity = smimeEntity(reader, data);
  // An attachment that is a link, or an OLE object in the RTF, has no content to attach.
  const files = (entity ? [] : (data.attachments ?? [])).filter(
    (file) => file.innerMsgContent || file.dataId !== undefined,
  );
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
  // The composer invents these if they are missing, which would make each conversion of the same file differ.
  const invented = [!headers.date && 'date', !headers.messageId && 'message-id'];
  const added = fields.filter(({ name }) => !invented.includes(name) && !original.some((one) => one.name === name));
  const kept = [...original, ...added].filter(({ name }) => !entity || !name.startsWith('content-'));
  const head = Buffer.from(kept.map(({ line }) => `${line}\r\n`).join(''), 'latin1');
  return Buffer.concat(entity ? [head, entity] : [head, Buffer.from('\r\n'), built.subarray(bodyStart)]);
}

/**
 * The same file always gives the same bytes. This throws if the file cannot be read, and may never return on a
 * malicious one, so run it in a process that can be killed.
 */
export const msgToEml = (bytes: Buffer): Promise<Buffer> => convert(bytes, 0);
