// Reads the text in scans and photos with Tesseract.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isPixels, isScanFormat } from './formats.ts';
import { inTemporaryFolder, NativeProgram } from './native-program.ts';

const LIMIT_MS = 120_000;
const MAX_MEMORY_BYTES = 2 * 2 ** 30;
/** Everything else on the machine goes first, and a picture of absurd size ends only this program. */
const PREFIX = process.platform === 'linux' ? ['nice', '-n', '19', 'prlimit', `--as=${MAX_MEMORY_BYTES}`] : [];
/** Its threads wait by spinning, which makes it slower on a busy machine. */
const ENVIRONMENT = { OMP_THREAD_LIMIT: '1' };
/** This mode first finds which way up the page is. */
const AUTOMATIC_ORIENTATION = ['--psm', '1'];

export const NO_TESSERACT =
  'Scans and photos are not read, since Tesseract is not installed (on Debian: tesseract-ocr).';
export const PHOTOS_BLOCKED =
  "Picture files are not read, since this machine cannot keep Tesseract from the server's files. " +
  'To allow it even so, an operator sets BUCKSLIP_TESSERACT=tesseract.';

export class Tesseract extends NativeProgram {
  readonly #languages: string;

  /** Tesseract passes over those of `languages` that are not installed. */
  constructor(program: string | undefined, languages: string) {
    super('tesseract', program);
    this.#languages = languages;
  }

  /** Bare pixels give its picture decoders nothing to go wrong on, so they are read even where it cannot be confined. */
  async whyNot(picture: Buffer): Promise<string | undefined> {
    if (!(await this.isInstalled())) return NO_TESSERACT;
    // It would take any other file for a list of paths and URLs to read.
    if (!isScanFormat(picture)) return 'Pictures of this kind are not read.';
    return !isPixels(picture) && (await this.isBlocked()) ? PHOTOS_BLOCKED : undefined;
  }

  async read(picture: Buffer): Promise<{ text: string } | { reason: string }> {
    const reason = await this.whyNot(picture);
    if (reason) return { reason };
    return inTemporaryFolder(async (folder) => {
      await writeFile(join(folder, 'picture'), picture);
      const args = ['picture', 'text', '-l', this.#languages, ...AUTOMATIC_ORIENTATION];
      const run = { folder, limitMs: LIMIT_MS, prefix: PREFIX, environment: ENVIRONMENT };
      const { code, timedOut, stderr } = await this.run(args, run);
      if (code === 0) return { text: await readFile(join(folder, 'text.txt'), 'utf8') };
      if (timedOut) return { reason: `Reading a picture takes more than ${LIMIT_MS / 1000} seconds.` };
      const [first] = this.#languages.split('+');
      return stderr.includes(`Failed loading language '${first}'`)
        ? { reason: `Tesseract lacks the language ${first}. See BUCKSLIP_OCR_LANGUAGES.` }
        : { reason: 'A picture is damaged, or too large to be read.' };
    });
  }
}
