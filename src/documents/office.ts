import { mkdtemp, readFile, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { Refusal } from '../model/problem.ts';
import { findProgram, runProgram } from '../runtime/program.ts';
import { makeProfile, runConfined } from './office-confinement.ts';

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

const MAX_BYTES = 64 * 2 ** 20;
/** Short, so that what was erased does not linger in memory. */
const KEPT_MS = 5 * 60_000;

/** PDFs that were made lately, or are being made. It knows no rights: look those up first, every time. */
export class RecentPdfs {
  readonly #made = new LRUCache<string, Buffer, () => Promise<Buffer>>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ length }) => length,
    ttl: KEPT_MS,
    ttlAutopurge: true,
    // Whoever waits for a PDF gets it, even if others push it out meanwhile.
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: make }) => make(),
  });

  /** `key` must change with anything that the PDF shows. */
  get(key: string, make: () => Promise<Buffer>): Promise<Buffer> {
    return this.#made.forceFetch(key, { context: make });
  }
}

export interface OfficeLimits {
  /** For one conversion. */
  ms: number;
  /** Conversions that may wait for their turn. */
  waiting: number;
  outputBytes: number;
}

const LIMITS: OfficeLimits = { ms: 60_000, waiting: 20, outputBytes: 100 * 2 ** 20 };
/** Each takes a core and some 200 MB. */
const AT_ONCE = 2;
const PDF_FILTERS = { text: 'writer_pdf_Export', sheet: 'calc_pdf_Export', slides: 'impress_pdf_Export' };
const PAGE: Format = { family: 'text', filter: 'HTML (StarWriter)' };

export const EXPOSED =
  "Documents are not converted, since this machine cannot keep LibreOffice from the server's files. " +
  'To allow it even so, an operator sets BUCKSLIP_LIBREOFFICE=soffice.';

/**
 * Converts documents with LibreOffice, where that is installed. Each conversion has a process, a profile and a folder
 * of its own, so nothing of one document reaches the next.
 */
export class Office {
  readonly recent = new RecentPdfs();
  readonly #program: string | undefined;
  readonly #limits: OfficeLimits;
  readonly #closing = new AbortController();
  readonly #accepted = new Set<Promise<Buffer>>();
  readonly #waiting: (() => void)[] = [];
  #running = 0;
  #confines: boolean | undefined;

  /** `program`: its path. Undefined: `soffice`, if that is on the PATH. */
  constructor(program: string | undefined, limits: Partial<OfficeLimits> = {}) {
    this.#program = program;
    this.#limits = { ...LIMITS, ...limits };
  }

  async isInstalled(): Promise<boolean> {
    return (await this.#find()) !== undefined;
  }

  /** Whether this machine lets LibreOffice be kept from the network and from other files. */
  async isConfined(): Promise<boolean> {
    const program = await this.#find();
    return program !== undefined && this.#canConfine(program);
  }

  /** Unconfined, a document could reach this disk, and put a picture from it into its PDF. Only the operator can accept that. */
  async isExposed(): Promise<boolean> {
    return this.#program === undefined && (await this.isInstalled()) && !(await this.isConfined());
  }

  /** Whether its name or type is that of an office document, which `convert` can take. */
  takes(document: Omit<Document, 'bytes'>): boolean {
    return isOfficeName(document);
  }

  /**
   * It throws a Refusal that names the cause. `refused`: the file, so do not try again. `unavailable`: there is no
   * LibreOffice. `overloaded`: try again later.
   */
  async convert(document: Document, to: 'pdf' | 'xlsx'): Promise<Buffer> {
    const name = `"${document.filename.slice(0, 100)}"`;
    const format = formatOf(document);
    if (!format) throw new Refusal('refused', `${name} ${isOfficeName(document) ? MISNAMED : NOT_OFFICE}`);
    if (to === 'xlsx' && format.family !== 'sheet') throw new Refusal('refused', `${name} is not a spreadsheet.`);
    if (await this.isExposed()) throw new Refusal('unavailable', EXPOSED);
    return this.#accept(name, async () => document.bytes, format, to);
  }

  /** A page of our own making as PDF. It is made when its turn comes. A stranger's HTML must go through `inertHtml` first. */
  print(page: () => Promise<Buffer>): Promise<Buffer> {
    return this.#accept('The page', page, PAGE, 'pdf');
  }

  /** Ends the conversions that are under way. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#accepted);
  }

  #find(): Promise<string | undefined> {
    return findProgram(this.#program ?? 'soffice');
  }

  /** A trial that was cut short says nothing, and must not switch confinement off. */
  async #canConfine(program: string): Promise<boolean> {
    this.#confines ??= await inNewFolder(async (folder) => {
      const run = { ...runIn(folder), limitMs: LIMITS.ms, signal: this.#closing.signal };
      const trial = await runConfined(program, ['--version'], run).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'ENOENT') throw error;
      });
      return trial?.code === null ? undefined : trial?.code === 0;
    });
    return this.#confines ?? true;
  }

  async #accept(name: string, bytes: Job['bytes'], format: Format, to: 'pdf' | 'xlsx'): Promise<Buffer> {
    const program = await this.#find();
    if (!program) throw missing(this.#program);
    if (this.#accepted.size >= AT_ONCE + this.#limits.waiting) {
      throw new Refusal('overloaded', 'Too many documents are being converted. Try again shortly.');
    }
    const work = this.#inTurn(() => inNewFolder((folder) => this.#run({ program, folder, name, bytes, format, to })));
    this.#accepted.add(work);
    return work.finally(() => this.#accepted.delete(work));
  }

  async #inTurn(work: () => Promise<Buffer>): Promise<Buffer> {
    if (this.#running < AT_ONCE) this.#running++;
    else await new Promise<void>((go) => this.#waiting.push(go));
    try {
      return await work();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#running--;
    }
  }

  async #run({ program, folder, name, bytes, format, to }: Job): Promise<Buffer> {
    const { signal } = this.#closing;
    const { ms, outputBytes } = this.#limits;
    // The document's own name goes nowhere near the command.
    const [input, output] = [join(folder, 'document'), join(folder, `document.${to}`)];
    await writeFile(input, await bytes());
    const target = to === 'pdf' ? `pdf:${PDF_FILTERS[format.family]}` : 'xlsx:Calc MS Excel 2007 XML';
    const options = [...(await makeProfile(folder)), '--headless', '--norestore', `--infilter=${format.filter}`];
    const words = [...options, '--convert-to', target, '--outdir', folder, input];
    const run = (await this.#canConfine(program)) ? runConfined : runProgram;
    const ending = await run(program, words, { ...runIn(folder), limitMs: ms, signal });

    if (signal.aborted) throw new Refusal('overloaded', 'The server is stopping. Try again shortly.');
    if (ending.timedOut) throw new Refusal('refused', `${name} took more than ${ms / 1000} s to convert.`);
    // It exits with 0 even when it could not read the file.
    const size = ending.code === 0 ? (await stat(output).catch(() => undefined))?.size : undefined;
    if (!size) throw new Refusal('refused', `${name} ${UNREADABLE} LibreOffice has no ${PARTS[format.family]}.`);
    if (size > outputBytes) throw new Refusal('refused', `${name} is over ${outputBytes} bytes once converted.`);
    return readFile(output);
  }
}

interface Job {
  program: string;
  folder: string;
  /** For messages only. */
  name: string;
  bytes(this: void): Promise<Buffer>;
  format: Format;
  to: 'pdf' | 'xlsx';
}

const PARTS = { text: 'Writer', sheet: 'Calc', slides: 'Impress' };
const NOT_OFFICE = 'is not a Word, Excel, PowerPoint, OpenDocument or RTF file.';
const MISNAMED = 'is damaged, or is not the kind of file that its name says. Open it, and save it again.';
const UNREADABLE = 'could not be converted: it is damaged or has a password, or this';

const runIn = (cwd: string) => ({ cwd, environment: { HOME: cwd, TMPDIR: cwd, LANG: 'C.UTF-8' } });

async function inNewFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'buckslip-office-')));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
}

function missing(named: string | undefined): Refusal {
  const cause = named ? 'BUCKSLIP_LIBREOFFICE names no program that can be run' : 'it is not installed on the server';
  const packages = 'apt install libreoffice-writer-nogui libreoffice-calc-nogui libreoffice-impress-nogui';
  const remedy = `Install it (on Debian: ${packages}), or set BUCKSLIP_LIBREOFFICE to the path of soffice.`;
  return new Refusal('unavailable', `Converting documents needs LibreOffice, and ${cause}. ${remedy}`);
}
