import { serveConfined } from '../runtime/confined-program.ts';
import { extractedFrom } from './passages.ts';
import { extractText } from '../documents/text.ts';

serveConfined(async (_input: undefined, file) => extractedFrom(await extractText(file)));
