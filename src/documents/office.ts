// Converts office documents with LibreOffice.
import { readFile, stat, writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { Refusal } from '../model/problem.ts';
import { WeightedSemaphore } from '../runtime/concurrency.ts';
import type { Document } from './formats.ts';
import { inTemporaryFolder, NativeProgram } from './native-program.ts';
import { makeProfile } from './office-profile.ts';

type Family = 'text' | 'sheet' | 'slides';
type Container = 'odf' | 'ooxml' | 'ole' | 'rtf';

/** How LibreOffice must read a file. If it were left to guess, it would also open scripts, databases and web pages. */
interface ImportFilter {
  family: Family;
  filter: string;
}

interface FamilyTraits {
  family: Family;
  extension: RegExp;
  type: RegExp;
  /** The folder that an OOXML package of this family must have. Calc converts one that lacks it to an empty page. */
  folder: string;
  filters: Partial<Record<Container, string>>;
}

const FAMILIES: FamilyTraits[] = [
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

/** These are never office documents, although Windows gives a CSV file the media type of a workbook. */
const PLAIN_EXTENSIONS = /^\.(csv|tsv|txt|pdf)$/i;

function familyOf({ filename, contentType = '' }: Omit<Document, 'bytes'>) {
  const ending = extname(filename.trim());
  if (PLAIN_EXTENSIONS.test(ending)) return undefined;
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

/** The name decides the family and the bytes decide the format, since a `.doc` is often RTF or a renamed `.docx`. */
export function importFilterFor(document: Document): ImportFilter | undefined {
  const [traits, container] = [familyOf(document), containerOf(document.bytes)];
  if (!traits || !container || (container === 'ooxml' && !document.bytes.includes(traits.folder))) return undefined;
  const filter = traits.filters[container];
  return filter === undefined ? undefined : { family: traits.family, filter };
}

const MAX_CACHE_BYTES = 64 * 2 ** 20;
/** This is short, so that erased content does not stay in memory for long. */
const CACHE_TTL_MS = 5 * 60_000;

/** Caches rendered PDFs and pages. It knows nothing of rights, so the caller must check those first, every time. */
export class RenderCache {
  readonly #entries = new LRUCache<string, Buffer, () => Promise<Buffer>>({
    maxSize: MAX_CACHE_BYTES,
    sizeCalculation: ({ length }) => length,
    ttl: CACHE_TTL_MS,
    ttlAutopurge: true,
    // A caller that is waiting still gets its result, even if the entry is evicted meanwhile.
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: make }) => make(),
  });

  /** The key must change whenever anything that is shown changes. */
  get(key: string, make: () => Promise<Buffer>): Promise<Buffer> {
    return this.#entries.forceFetch(key, { context: make });
  }
}

interface OfficeLimits {
  /** The time limit for one conversion. */
  ms: number;
  /** How many conversions may be queued. */
  waiting: number;
  outputBytes: number;
}

const LIMITS: OfficeLimits = { ms: 60_000, waiting: 20, outputBytes: 100 * 2 ** 20 };
/** Each conversion takes a core and about 200 MB. */
const MAX_CONCURRENT = 2;
const PDF_FILTERS = { text: 'writer_pdf_Export', sheet: 'calc_pdf_Export', slides: 'impress_pdf_Export' };
const PAGE: ImportFilter = { family: 'text', filter: 'HTML (StarWriter)' };

export const NOT_CONFINED =
  "Documents are not converted, since this machine cannot keep LibreOffice from the server's files. " +
  'To allow it even so, an operator sets BUCKSLIP_LIBREOFFICE=soffice.';

/**
 * Converts documents with LibreOffice, where that is installed. Each conversion has a process, a profile and a folder
 * of its own, so nothing of one document reaches the next. Its own settings do not confine it, because its RTF and SVG
 * readers open any picture whose path they are given.
 */
export class Office extends NativeProgram {
  readonly cache = new RenderCache();
  readonly #program: string | undefined;
  readonly #limits: OfficeLimits;
  readonly #pending = new Set<Promise<Buffer>>();
  readonly #slots = new WeightedSemaphore(MAX_CONCURRENT);

  /** `program` is the path of LibreOffice. Without it, `soffice` is looked for on the PATH. */
  constructor(program: string | undefined, limits: Partial<OfficeLimits> = {}) {
    super('soffice', program);
    this.#program = program;
    this.#limits = { ...LIMITS, ...limits };
  }

  /** Whether its name or type is that of an office document, which `convert` can take. */
  takes(document: Omit<Document, 'bytes'>): boolean {
    return familyOf(document) !== undefined;
  }

  /**
   * Throws a Refusal whose code tells the caller what to do. `refused` means that the file is at fault, so a retry will
   * not help; `unavailable` that there is no LibreOffice; and `overloaded` that it should retry later.
   */
  async convert(document: Document, to: 'pdf' | 'xlsx'): Promise<Buffer> {
    const name = `"${document.filename.slice(0, 100)}"`;
    const format = importFilterFor(document);
    if (!format) throw new Refusal('refused', `${name} ${this.takes(document) ? MISNAMED : NOT_OFFICE}`);
    if (to === 'xlsx' && format.family !== 'sheet') throw new Refusal('refused', `${name} is not a spreadsheet.`);
    if (await this.isBlocked()) throw new Refusal('unavailable', NOT_CONFINED);
    return this.#enqueue(name, async () => document.bytes, format, to);
  }

  /**
   * Prints HTML as PDF. `page` is not called until a slot is free, so queued jobs hold little memory. Untrusted HTML
   * must go through `inertHtml` first.
   */
  print(page: () => Promise<Buffer>): Promise<Buffer> {
    return this.#enqueue('The page', page, PAGE, 'pdf');
  }

  /** Ends the conversions that are under way. */
  async close(): Promise<void> {
    this.stop();
    await Promise.allSettled(this.#pending);
  }

  async #enqueue(name: string, bytes: Job['bytes'], format: ImportFilter, to: 'pdf' | 'xlsx'): Promise<Buffer> {
    if (!(await this.isInstalled())) throw notInstalled(this.#program);
    if (this.#pending.size >= MAX_CONCURRENT + this.#limits.waiting) {
      throw new Refusal('overloaded', 'Too many documents are being converted. Try again shortly.');
    }
    const work = this.#slots.run(1, () =>
      inTemporaryFolder((folder) => this.#convert({ folder, name, bytes, format, to })),
    );
    this.#pending.add(work);
    return work.finally(() => this.#pending.delete(work));
  }

  async #convert({ folder, name, bytes, format, to }: Job): Promise<Buffer> {
    const { ms, outputBytes } = this.#limits;
    // The sender chose the document's name, so it is kept out of the command line.
    const [input, output] = [join(folder, 'document'), join(folder, `document.${to}`)];
    await writeFile(input, await bytes());
    const target = to === 'pdf' ? `pdf:${PDF_FILTERS[format.family]}` : 'xlsx:Calc MS Excel 2007 XML';
    const options = [...(await makeProfile(folder)), '--headless', '--norestore', `--infilter=${format.filter}`];
    const args = [...options, '--convert-to', target, '--outdir', folder, input];
    const result = await this.run(args, { folder, limitMs: ms });

    if (result.timedOut) throw new Refusal('refused', `${name} took more than ${ms / 1000} s to convert.`);
    // It exits with 0 even when it could not read the file.
    const size = result.code === 0 ? (await stat(output).catch(() => undefined))?.size : undefined;
    if (!size) throw new Refusal('refused', `${name} ${UNREADABLE} LibreOffice has no ${APPLICATIONS[format.family]}.`);
    if (size > outputBytes) throw new Refusal('refused', `${name} is over ${outputBytes} bytes once converted.`);
    return readFile(output);
  }
}

interface Job {
  folder: string;
  /** The document's name, which is used only in error messages. */
  name: string;
  bytes(this: void): Promise<Buffer>;
  format: ImportFilter;
  to: 'pdf' | 'xlsx';
}

const APPLICATIONS = { text: 'Writer', sheet: 'Calc', slides: 'Impress' };
const NOT_OFFICE = 'is not a Word, Excel, PowerPoint, OpenDocument or RTF file.';
const MISNAMED = 'is damaged, or is not the kind of file that its name says. Open it, and save it again.';
const UNREADABLE = 'could not be converted: it is damaged or has a password, or this';

function notInstalled(named: string | undefined): Refusal {
  const cause = named ? 'BUCKSLIP_LIBREOFFICE names no program that can be run' : 'it is not installed on the server';
  const packages = 'apt install libreoffice-writer-nogui libreoffice-calc-nogui libreoffice-impress-nogui';
  const remedy = `Install it (on Debian: ${packages}), or set BUCKSLIP_LIBREOFFICE to the path of soffice.`;
  return new Refusal('unavailable', `Converting documents needs LibreOffice, and ${cause}. ${remedy}`);
}
