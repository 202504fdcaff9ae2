// Reads the text of docx, pptx and OpenDocument files. The libraries for this do not serve: mammoth leaves out headers
// and footers, where invoices keep their numbers, and word-extractor garbles a character that crosses one of its 4 KB
// reads. The zip reader in `node:zlib` refuses a document that ends with an embedded workbook.
import { unzipSync } from 'fflate';
import { Parser } from 'htmlparser2';
import { own } from '../model/json.ts';

/** Where a format keeps its text. Elements are named without their namespace prefix. */
interface Dialect {
  files: RegExp;
  textElements: string[];
  /** Elements that separate words, and the character that replaces each. */
  breaks: Record<string, string>;
}

/** ECMA-376 part 1, §17.3 and §21.1.2. Text deleted with change tracking is in `delText`, so it is left out. */
const OOXML: Dialect = {
  files: /^(?:word\/(?:document|header|footer|footnotes|endnotes|comments)|ppt\/\w+\/(?:slide|notesSlide))\d*\.xml$/,
  textElements: ['t'],
  breaks: { p: '\n', br: '\n', cr: '\n', tab: '\t', noBreakHyphen: '-' },
};

/** OpenDocument 1.3, part 3, §5.1 and §6.1. Headers and footers are among the styles. */
const OPEN_DOCUMENT: Dialect = {
  files: /^(?:content|styles)\.xml$/,
  textElements: ['p', 'h'],
  breaks: { p: '\n', h: '\n', 'line-break': '\n', tab: '\t', s: ' ' },
};

function filesIn(bytes: Buffer, wanted: RegExp): string[] {
  return Object.entries(unzipSync(bytes, { filter: ({ name }) => wanted.test(name) }))
    .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
    .map(([, content]) => new TextDecoder().decode(content));
}

function textOf(bytes: Buffer, { files, textElements, breaks }: Dialect): string {
  const pieces: string[] = [];
  let depth = 0;
  const localName = (name: string) => name.slice(name.indexOf(':') + 1);
  const parser = new Parser(
    {
      onopentagname(name) {
        if (textElements.includes(localName(name))) depth++;
        if (localName(name) === 'p') pieces.push('\n');
      },
      ontext(text) {
        if (depth > 0) pieces.push(text);
      },
      onclosetag(name) {
        if (textElements.includes(localName(name))) depth--;
        const gap = own(breaks, localName(name));
        if (gap) pieces.push(gap);
      },
    },
    { xmlMode: true },
  );
  for (const xml of filesIn(bytes, files)) parser.parseComplete(xml);
  return pieces.join('');
}

export const textOfOoxml = (bytes: Buffer): string => textOf(bytes, OOXML);

export const textOfOpenDocument = (bytes: Buffer): string => textOf(bytes, OPEN_DOCUMENT);

/** OpenDocument 1.3, part 2, §4.4. */
export const isEncryptedOpenDocument = (bytes: Buffer): boolean =>
  filesIn(bytes, /^META-INF\/manifest\.xml$/).some((manifest) => manifest.includes(':encryption-data'));
