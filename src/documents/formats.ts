import { isUtf8 } from 'node:buffer';
import { isTnef } from '../mail/mime/parts.ts';

// Detects a file's format from its bytes. Names and declared types are often wrong, and one stored body may have
// several of them.

export interface Document {
  filename: string;
  contentType?: string;
  bytes: Buffer;
}

type OfficeFormat = 'doc' | 'rtf' | 'ooxml' | 'openDocument' | 'xlsx' | 'xls';
type Container = 'msg' | 'eml' | 'tnef' | 'zip';
export type FileFormat =
  OfficeFormat | Container | 'pdf' | 'picture' | 'html' | 'text' | 'encrypted' | 'damaged' | 'other';

const COMPOUND_FILE = 'd0cf11e0a1b11ae1';
const ZIP_END = Buffer.from('504b0506', 'hex');
const HEADER = /^(?:From .*\r?\n)?[\w-]+:/;
const MAIL_HEADERS = /^(?:from|to|date|subject|received|message-id|mime-version|content-type|return-path):/gim;
const HTML = /<(?:!doctype html|html|head|body|div|p|br|table|span|h[1-6]|ul|meta|a\s+href)\b[^@]/i;

/** [MS-DOC] 2.5.2: the stream opens with A5EC at the start of a sector, and bit 8 of its flags is fEncrypted. */
function isEncryptedDoc(bytes: Buffer): boolean {
  for (let start = 512; start + 12 <= bytes.length; start += 64) {
    if (bytes.readUInt16LE(start) === 0xa5ec && bytes[start + 3] === 0)
      return Boolean(bytes.readUInt16LE(start + 10) & 0x100);
  }
  return false;
}

/** [MS-CFB] 2.2: the header gives the size of a sector, and the one at which the list of streams starts. */
const lacksDirectory = (bytes: Buffer): boolean =>
  bytes.length < 512 || (bytes.readUInt32LE(48) + 1) * 2 ** bytes.readUInt16LE(30) >= bytes.length;

/** A compound file is known by the names of its streams. A message is tried first, since it may enclose the others. */
function compoundFormat(bytes: Buffer): FileFormat {
  if (lacksDirectory(bytes)) return 'damaged';
  const has = (stream: string) => bytes.includes(`${stream}\0`, 'utf16le');
  if (has('__properties_version1.0')) return 'msg';
  if (has('EncryptedPackage')) return 'encrypted';
  if (has('WordDocument')) return isEncryptedDoc(bytes) ? 'encrypted' : 'doc';
  if (has('Workbook') || has('Book')) return 'xls';
  return has('Root Entry') ? 'other' : 'damaged';
}

/** APPNOTE §4.3.12: the start of an entry in the list, whose lowest flag says that the file is encrypted. */
const ENCRYPTED_ENTRY = /504b0102.{9}[13579bdf]/;

/** Goes by the archive's own list of files, since it may hold an office document whose names would show in its bytes. */
function zipFormat(bytes: Buffer): FileFormat {
  const end = bytes.lastIndexOf(ZIP_END);
  if (end < Math.max(0, bytes.length - 2 ** 16 - 22) || end + 22 > bytes.length) return 'damaged';
  // OpenDocument 1.3, part 2, §3.3: the first file in the package is its media type.
  if (bytes.toString('latin1', 30, 80).startsWith('mimetypeapplication/vnd.oasis.opendocument')) {
    return 'openDocument';
  }
  // APPNOTE §4.3.16: the list comes just before this last record, which gives its size.
  const list = bytes.subarray(Math.max(0, end - bytes.readUInt32LE(end + 12)));
  if (ENCRYPTED_ENTRY.test(list.toString('hex', 0, 2 ** 20))) return 'encrypted';
  if (list.includes('word/document') || list.includes('ppt/presentation.xml')) return 'ooxml';
  return list.includes('xl/workbook.xml') ? 'xlsx' : 'zip';
}

/** A greymap, as `pdf.ts` makes of a scanned page. */
export const isPixels = (bytes: Buffer): boolean => /^P5 \d+ \d+ 255\n/.test(bytes.toString('latin1', 0, 30));

/** The pictures that Tesseract reads: those that `pictureOf` knows, greymaps, TIFF and WebP. */
export const isScanFormat = (bytes: Buffer): boolean =>
  pictureOf(bytes) !== undefined ||
  isPixels(bytes) ||
  /^(?:49492a00|4d4d002a|52494646.{8}57454250)/.test(bytes.toString('hex', 0, 12));

export function detectFormat(bytes: Buffer): FileFormat {
  if (bytes.toString('hex', 0, 8) === COMPOUND_FILE) return compoundFormat(bytes);
  if (bytes.toString('hex', 0, 4) === '504b0304') return zipFormat(bytes);
  if (isTnef(bytes)) return 'tnef';
  if (isScanFormat(bytes)) return 'picture';
  const raw = bytes.toString('latin1', 0, 16_384);
  const isUtf16 = /^(?:\xff\xfe|\xfe\xff)/.test(raw);
  const head = (isUtf16 ? raw.replaceAll('\0', '') : raw).replace(/^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)/, '');
  const headers = HEADER.test(head) ? head.split(/\r?\n\r?\n/, 1)[0]?.match(MAIL_HEADERS) : undefined;
  if (!isUtf16 && headers && headers.length > 1) return 'eml';
  if (/^\s*%PDF-\d/m.test(head.slice(0, 1024))) return 'pdf';
  if (head.startsWith('{\\rtf')) return 'rtf';
  // A NUL usually means binary data, but some programs pad the text that they export with NULs.
  if (!isUtf16 && head.includes('\0') && (head.indexOf('\0') < 8 || !isUtf8(bytes))) return 'other';
  return head.trimStart().startsWith('<') && HTML.test(head) ? 'html' : 'text';
}

/** PDF readers tolerate a byte order mark or empty lines before the header, so some programs write them. */
export const isPdf = (bytes: Buffer): boolean => /^\W*%PDF-/.test(bytes.toString('latin1', 0, 1024));

/** A smaller picture is a logo or an icon, as under most mail, and is not worth reading. */
export const MIN_SCAN_PIXELS = 150_000;

interface Picture {
  type: string;
  width: number;
  height: number;
}

/** ITU-T T.81 §B.2.2: the size is in the first start-of-frame segment. */
function jpegSize(bytes: Buffer): Omit<Picture, 'type'> | undefined {
  for (let at = 2; at + 9 <= bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2)) {
    const marker = bytes.readUInt8(at + 1);
    const isFrame = marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (isFrame) return { height: bytes.readUInt16BE(at + 5), width: bytes.readUInt16BE(at + 7) };
  }
  return undefined;
}

/** The type and size of a PNG, GIF or JPEG picture. SVG is not accepted, because it can link to other files. */
export function pictureOf(bytes: Buffer): Picture | undefined {
  if (bytes.length < 24) return undefined;
  const start = bytes.toString('latin1', 0, 8);
  if (start === '\x89PNG\r\n\x1a\n')
    return { type: 'png', width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
  if (/^GIF8[79]a/.test(start)) return { type: 'gif', width: bytes.readUInt16LE(6), height: bytes.readUInt16LE(8) };
  const size = start.startsWith('\xff\xd8') ? jpegSize(bytes) : undefined;
  return size && { type: 'jpeg', ...size };
}
