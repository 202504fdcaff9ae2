// The confined process in which `Extractor` reads files.
import { extractText, type TextServices } from '../documents/text.ts';
import { serveConfined, serverServices } from '../runtime/confined-program.ts';
import { extractedFrom } from './passages.ts';

const server = serverServices<TextServices>();

serveConfined(async (_input: undefined, file) => extractedFrom(await extractText(file, server)));
