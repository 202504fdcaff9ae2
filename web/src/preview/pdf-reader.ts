// The legacy build is the one that runs on phones a few years old.
import { getDocument, GlobalWorkerOptions } from 'pdfjs-dist/legacy/build/pdf.mjs';

export { TextLayer } from 'pdfjs-dist/legacy/build/pdf.mjs';

GlobalWorkerOptions.workerSrc = new URL('pdfjs-dist/legacy/build/pdf.worker.min.mjs', import.meta.url).href;

/** Decoders for scans, the symbol fonts, and character maps for East Asian text. Each is fetched when a PDF needs it. */
const RESOURCES = import.meta.glob<string>(
  [
    '../../../node_modules/pdfjs-dist/wasm/{jbig2,openjpeg}.wasm',
    '../../../node_modules/pdfjs-dist/standard_fonts/*.pfb',
    '../../../node_modules/pdfjs-dist/cmaps/*.bcmap',
  ],
  { query: '?url', import: 'default', eager: true, exhaustive: true },
);

/** Fetches those resources for pdf.js, which would look in a folder although the build has hashed their names. */
class Files {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const [, url] = Object.entries(RESOURCES).find(([path]) => path.endsWith(`/${filename}`)) ?? [];
    if (!url) throw new Error(`There is no ${filename}.`);
    return new Uint8Array(await (await fetch(url)).arrayBuffer());
  }
}

/**
 * Parses an untrusted PDF in its own worker. Its scripts, forms and links do nothing, because the pdf.js viewer that
 * handles them is not loaded.
 */
export const readPdf = (bytes: ArrayBuffer) =>
  getDocument({
    // The buffer is copied because it is transferred to the worker.
    data: bytes.slice(0),
    enableXfa: false,
    useWorkerFetch: false,
    BinaryDataFactory: Files,
  });
