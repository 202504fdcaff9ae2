// The confined process in which `Extractor` reads files.
import { extractText, type Converters } from '../documents/text.ts';
import { asBuffer } from '../runtime/bytes.ts';
import { serveConfined, serverServices } from '../runtime/confined-program.ts';
import { extractedFrom } from './passages.ts';

/** Where the file's charset may be declared: in the type that it was uploaded with, or in the mail that brought it. */
export type ExtractServices = Converters & {
  declaration(this: void): Promise<{ contentType?: string; message?: Uint8Array }>;
};

const server = serverServices<ExtractServices>();

async function charsetOf(file: Buffer): Promise<string | undefined> {
  const { contentType = '', message } = await server.declaration();
  const declared = /;\s*charset="?([\w.:-]+)/i.exec(contentType)?.[1];
  if (declared || !message) return declared;
  const { parseMessage } = await import('../mail/mime/parse.ts');
  const { attachments } = await parseMessage(asBuffer(message), null);
  return attachments.find(({ content }) => content.equals(file))?.charset;
}

serveConfined(async (_input: undefined, file) => extractedFrom(await extractText(file, server, () => charsetOf(file))));
