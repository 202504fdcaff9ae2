// The confined process in which `Extractor` reads files.
import { extractText } from '../documents/text.ts';
import { serveConfined } from '../runtime/confined-program.ts';
import { extractedFrom } from './passages.ts';

serveConfined(async (_input: undefined, file) => extractedFrom(await extractText(file)));
