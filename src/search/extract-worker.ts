import { serveConfined } from '../runtime/confined-program.ts';
import { extractedFrom } from './passages.ts';
import { readFile } from '../documents/text.ts';

serveConfined(async (_input: undefined, file) => extractedFrom(await readFile(file)));
