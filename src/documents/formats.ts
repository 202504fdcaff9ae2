import { extname } from 'node:path';

export interface Document {
  filename: string;
  contentType?: string;
  bytes: Buffer;
}

type Family = 'text' | 'sheet' | 'slides';
type Container = 'odf' | 'ooxml' | 'ole' | 'rtf';

/** How LibreOffice is to read a file. Left to guess, it would also take scripts, databases and web pages. */
export interface Format {
  family: Family;
  filter: string;
}

interface Known {
  family: Family;
  extension: RegExp;
  type: RegExp;
  /** The folder in an OOXML package. Calc would make an empty page of a package without its own. */
  folder: string;
  filters: Partial<Record<Container, string>>;
}

const FAMILIES: Known[] = [
  {
    family: 'text',
    extension: /^\.(do[ct][xm]?|o[dt]t|rtf)$/i,
    type: /msword|ms-word|wordprocessingml|opendocument\.text|\/rtf/i,
    folder: 'word/',
    filters: { odf: 'writer8', ooxml: 'MS Word 2007 XML', ole: 'MS Word 97', rtf: 'Rich Text Format' },
  },
  {
    family: 'sheet',
    extension: /^\.(xl[st][xm]?|o[dt]s)$/i,
    type: /ms-excel|spreadsheetml|opendocument\.spreadsheet/i,
    folder: 'xl/',
    filters: { odf: 'calc8', ooxml: 'Calc MS Excel 2007 XML', ole: 'MS Excel 97' },
  },
  {
    family: 'slides',
    extension: /^\.(pp[st][xm]?|pot[xm]|o[dt]p)$/i,
    type: /ms-powerpoint|presentationml|opendocument\.presentation/i,
    folder: 'ppt/',
    filters: { odf: 'impress8', ooxml: 'Impress MS PowerPoint 2007 XML', ole: 'MS PowerPoint 97' },
  },
];

/** Windows gives CSV files the type of a workbook. */
const NOT_OFFICE = /^\.(csv|tsv|txt|pdf)$/i;

function familyOf({ filename, contentType = '' }: Omit<Document, 'bytes'>) {
  const ending = extname(filename.trim());
  if (NOT_OFFICE.test(ending)) return undefined;
  return (
    FAMILIES.find(({ extension }) => extension.test(ending)) ?? FAMILIES.find(({ type }) => type.test(contentType))
  );
}

function containerOf(bytes: Buffer): Container | undefined {
  const start = bytes.toString('latin1', 0, 8);
  if (start === '\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1') return 'ole';
  if (start.startsWith('{\\rtf')) return 'rtf';
  if (!start.startsWith('PK\x03\x04')) return undefined;
  // OpenDocument 1.3, part 2, §3.3: the first file in the package is its media type.
  return bytes.toString('latin1', 30, 38) === 'mimetype' ? 'odf' : 'ooxml';
}

export const isOfficeName = (document: Omit<Document, 'bytes'>): boolean => familyOf(document) !== undefined;

/** The name says which family, and the bytes which member of it: many a `.doc` is RTF or a renamed `.docx`. */
export function formatOf(document: Document): Format | undefined {
  const [known, container] = [familyOf(document), containerOf(document.bytes)];
  if (!known || !container || (container === 'ooxml' && !document.bytes.includes(known.folder))) return undefined;
  const filter = known.filters[container];
  return filter === undefined ? undefined : { family: known.family, filter };
}

/** Readers put up with a BOM or empty lines before the header, so some writers leave them there. */
export const isPdf = (bytes: Buffer): boolean => /^\W*%PDF-/.test(bytes.toString('latin1', 0, 1024));
