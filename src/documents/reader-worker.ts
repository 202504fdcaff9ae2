// The confined process in which `FileReader` reads files.
import type { ReadingKind } from '../model/attachment.ts';
import { storableText, type Json } from '../model/json.ts';
import { serveConfined, serverServices } from '../runtime/confined-program.ts';
import { readInvoice } from './invoice.ts';
import { extractText, type TextServices } from './text.ts';

/** A script gets no more of a file's text than this many characters. */
const MAX_TEXT = 1_000_000;

const server = serverServices<TextServices>();

serveConfined(async (kind: ReadingKind, file): Promise<{ value: Json }> => {
  if (kind === 'invoice') return { value: await readInvoice(file) };
  const { status, text } = await extractText(file, server);
  return { value: status === 'indexed' || status === 'partial' ? storableText(text.slice(0, MAX_TEXT)) : null };
});
