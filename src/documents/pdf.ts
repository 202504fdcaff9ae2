// Takes a PDF apart: its text, what was filled into its form, the files in it, and its scanned pages.
import * as unpdf from 'unpdf';
import { asBuffer } from '../runtime/bytes.ts';
import { MIN_SCAN_PIXELS } from './formats.ts';

type Pdf = Awaited<ReturnType<typeof unpdf.getDocumentProxy>>;

/** A scanner or a mail room may stamp a few lines of real text on a scanned page. */
const MAX_STAMP_LENGTH = 500;
/** The share of a page that a pasted receipt covers. A logo covers less. */
const MIN_COVERAGE = 0.08;

export async function withPdf<T>(bytes: Buffer, work: (pdf: Pdf) => Promise<T>): Promise<T> {
  const pdf = await unpdf.getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  return work(pdf).finally(() => pdf.loadingTask.destroy());
}

export const pagesOf = async (pdf: Pdf): Promise<string[]> => (await unpdf.extractText(pdf)).text;

export async function filesIn(pdf: Pdf): Promise<{ filename: string; content: Buffer }[]> {
  return (await unpdf.extractAttachments(pdf)).map(({ filename, data }) => ({ filename, content: asBuffer(data) }));
}

/** A list stores a code for what was picked, and shows its words. */
interface FormField {
  value?: unknown;
  items?: { exportValue: string; displayValue: string }[];
}

/** What was typed or picked in the form. */
export async function formValuesOf(pdf: Pdf): Promise<string[]> {
  const fields = [...((await pdf.getFieldObjects())?.values() ?? [])].flat() as FormField[];
  const values = fields.flatMap(({ value, items = [] }) => {
    const picked = [value].flat().filter((one): one is string => typeof one === 'string' && one !== 'Off');
    return [...picked, ...items.filter((item) => picked.includes(item.exportValue)).map((item) => item.displayValue)];
  });
  return [...new Set(values)];
}

/** Joins strips of one width into a greymap, on white. Some scanners cut a page into such strips. */
function greymapOf(strips: unpdf.ExtractedImage[]): Buffer {
  const height = strips.reduce((sum, strip) => sum + strip.height, 0);
  const rows = strips.map(({ data }) => {
    const grey = Buffer.allocUnsafe(data.length / 4);
    for (let pixel = 0, at = 0; pixel < grey.length; pixel++, at += 4) {
      const darkness = 255 - (data[at]! + 2 * data[at + 1]! + data[at + 2]!) / 4;
      grey[pixel] = 255 - (darkness * data[at + 3]!) / 255;
    }
    return grey;
  });
  return Buffer.concat([Buffer.from(`P5 ${strips[0]?.width} ${height} 255\n`), ...rows]);
}

/**
 * Yields the pictures of the pages that are scans, unless the scanner has put their text behind them. It yields null
 * for a page that has nothing but pictures which are too coarse to read.
 */
export async function* scansIn(pdf: Pdf, pages: string[]): AsyncGenerator<Buffer | null> {
  for (const [index, text] of pages.entries()) {
    if (text.length > MAX_STAMP_LENGTH) continue;
    const [page] = (await unpdf.inspectPages(pdf, { pages: [index + 1] })).pages;
    if (!page?.imageCount || page.invisibleTextLength > 0) continue;
    if (text.trim() && page.imageCoverage < MIN_COVERAGE) continue;
    const images = (await unpdf.extractImages(pdf, index + 1)).sort((a, b) => b.bounds.y - a.bounds.y);
    const greymaps = Array.from(Map.groupBy(images, ({ width }) => width).values(), greymapOf);
    // Otherwise the decoded pictures of every page would stay in memory.
    await pdf.cleanup();
    const legible = greymaps.filter(({ length }) => length >= MIN_SCAN_PIXELS);
    yield* legible.length > 0 || text.trim() ? legible : [null];
  }
}
