import { serveConfined } from '../../runtime/confined-program.ts';
import { extractedFrom } from './passages.ts';
import { readFile } from './read.ts';

serveConfined(async (_input: undefined, file) => extractedFrom(await readFile(file)));
