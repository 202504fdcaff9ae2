// Reads winmail.dat (MS-OXTNEF), in which Outlook and Exchange pack a message's formatted text and its files. The one
// library for it, node-tnef, is not kept up, and reads neither code pages nor compressed RTF.
import { isTnef } from './parts.ts';
import { bodyOf, charsetOf, decoded } from './outlook-body.ts';

/** The attributes that are read (§2.1.3.3), without their types. */
const ATTRIBUTE = {
  body: 0x800c,
  fileData: 0x800f,
  fileTitle: 0x8010,
  fileStart: 0x9002,
  messageProperties: 0x9003,
  fileProperties: 0x9005,
  codePage: 0x9007,
};

/** The MAPI properties that are read (MS-OXPROPS). */
const PROPERTY = {
  body: 0x1000,
  compressedRtf: 0x1009,
  html: 0x1013,
  displayName: 0x3001,
  fileData: 0x3701,
  filename: 0x3707,
  contentType: 0x370e,
  internetCodepage: 0x3fde,
};

const TYPE = { object: 0x0d, ansi: 0x1e, unicode: 0x1f, binary: 0x102 };
const MULTIPLE = 0x1000;
/** The other types have a fixed size (§2.1.3.4), which is 4 unless it is given here. */
const SIZES: Record<number, number> = { 0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: 16 };
const GUID_BYTES = 16;
const FIRST_NAMED_PROPERTY = 0x8000;
/** A message that is enclosed more deeply stays packed, as a file. */
const MAX_NESTING = 8;
const MAX_FILES = 1000;

class Cursor {
  readonly #bytes: Buffer;
  #at = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get left(): number {
    return this.#bytes.length - this.#at;
  }

  take(length: number): Buffer {
    if (length > this.left) throw new Error('it ends too early');
    return this.#bytes.subarray(this.#at, (this.#at += length));
  }

  number(size: 2 | 4): number {
    return this.take(size).readUIntLE(0, size);
  }

  /** A value that follows its length, and is padded to four bytes. */
  sized(): Buffer {
    const value = this.take(this.number(4));
    this.take(Math.min(-value.length & 3, this.left));
    return value;
  }
}

/** The first value of each property of a message or a file. */
type Properties = Map<number, { type: number; bytes: Buffer }>;

function readProperties(cursor: Cursor, into: Properties): void {
  for (let count = cursor.number(4); count > 0; count--) {
    const [flags, id] = [cursor.number(2), cursor.number(2)];
    if (id >= FIRST_NAMED_PROPERTY) {
      cursor.take(GUID_BYTES);
      if (cursor.number(4) === 0) cursor.take(4);
      else cursor.sized();
    }
    const type = flags & ~MULTIPLE;
    const isSized = Object.values(TYPE).includes(type);
    const values = isSized || flags & MULTIPLE ? cursor.number(4) : 1;
    for (let index = 0; index < values; index++) {
      const bytes = isSized ? cursor.sized() : cursor.take(SIZES[type] ?? 4);
      if (index === 0) into.set(id, { type, bytes: type === TYPE.object ? bytes.subarray(GUID_BYTES) : bytes });
    }
  }
}

/** An attribute is stored as the property that says the same, which comes later and then replaces it (§2.1.3). */
function readAttributes(bytes: Buffer) {
  const cursor = new Cursor(bytes.subarray(6));
  const [message, files]: [Properties, Properties[]] = [new Map(), []];
  let codePage: number | undefined;
  // Some gateways add a line break at the end, which is shorter than any attribute.
  while (cursor.left > 10) {
    cursor.take(1);
    const id = cursor.number(4) & 0xffff;
    const data = cursor.take(cursor.number(4));
    cursor.take(2);
    if (id === ATTRIBUTE.fileStart && files.push(new Map()) > MAX_FILES) throw new Error('it has too many files');
    const file = files.at(-1);
    if (id === ATTRIBUTE.codePage) codePage = data.readUInt32LE();
    if (id === ATTRIBUTE.body) message.set(PROPERTY.body, { type: TYPE.ansi, bytes: data });
    if (id === ATTRIBUTE.messageProperties) readProperties(new Cursor(data), message);
    if (id === ATTRIBUTE.fileTitle) file?.set(PROPERTY.filename, { type: TYPE.ansi, bytes: data });
    if (id === ATTRIBUTE.fileData) file?.set(PROPERTY.fileData, { type: TYPE.binary, bytes: data });
    if (id === ATTRIBUTE.fileProperties && file) readProperties(new Cursor(data), file);
  }
  return { message, files, codePage };
}

export interface TnefContent {
  text?: string;
  html?: string;
  files: { filename: string; contentType?: string; content: Buffer }[];
}

/** It throws if the bytes are damaged. An enclosed message gives its body as a file, and then its own files. */
export function readTnef(bytes: Buffer, level = 0): TnefContent {
  const { message, files, codePage } = readAttributes(bytes);
  function textOf(properties: Properties, id: number): string | undefined {
    const value = properties.get(id);
    if (value?.type !== TYPE.ansi && value?.type !== TYPE.unicode) return undefined;
    const text = decoded(value.bytes, value.type === TYPE.unicode ? 'utf-16le' : charsetOf(codePage));
    return text.replaceAll('\0', '').replaceAll('\r\n', '\n') || undefined;
  }
  function unpack(file: Properties): TnefContent['files'] {
    const content = file.get(PROPERTY.fileData)?.bytes;
    if (!content) return [];
    const filename = textOf(file, PROPERTY.filename) ?? textOf(file, PROPERTY.displayName) ?? 'attachment';
    if (!isTnef(content) || level >= MAX_NESTING) {
      return [{ filename, contentType: textOf(file, PROPERTY.contentType), content }];
    }
    const { text = '', html, files: inner } = readTnef(content, level + 1);
    return [{ filename: `${filename}.${html ? 'html' : 'txt'}`, content: Buffer.from(html ?? text) }, ...inner];
  }
  const body = bodyOf({
    body: textOf(message, PROPERTY.body),
    bodyHtml: textOf(message, PROPERTY.html),
    html: message.get(PROPERTY.html)?.bytes,
    compressedRtf: message.get(PROPERTY.compressedRtf)?.bytes,
    internetCodepage: message.get(PROPERTY.internetCodepage)?.bytes.readUInt32LE() ?? codePage,
  });
  return { ...body, files: files.flatMap(unpack) };
}
