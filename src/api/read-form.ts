import type { IncomingHttpHeaders } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import busboy from 'busboy';
import { MAX_ATTACHMENTS } from '../model/limits.ts';
import { messageOf, Refusal } from '../model/problem.ts';

const JSON_PARTS = ['fields', 'workflow'];

/** A multipart form as the JSON body that says the same. Every file is an attachment. */
export async function readForm(
  headers: IncomingHttpHeaders,
  bytes: Buffer,
  parseJson: (name: string, text: string) => unknown,
): Promise<object> {
  const values = new Map<string, string>();
  const files: Promise<object | undefined>[] = [];
  try {
    const limits = { fieldSize: Infinity, fields: 100, files: MAX_ATTACHMENTS };
    const form = busboy({ headers, defParamCharset: 'utf8', limits });
    form.on('field', (name, value) => values.set(name, value));
    form.on('filesLimit', () => form.destroy(new Error(`it has more than ${MAX_ATTACHMENTS} files`)));
    form.on('file', (name, stream, { filename, mimeType: contentType }) => {
      // A browser sends a file input that was left empty as a part with no name and no bytes.
      const file = buffer(stream).then((content) =>
        filename || content.length
          ? { filename: filename || name, contentType, base64: content.toString('base64') }
          : undefined,
      );
      // Whatever breaks a file breaks the form too, and is reported from there.
      file.catch(() => {});
      files.push(file);
    });
    await finished(form.end(bytes));
  } catch (error) {
    throw new Refusal('bad_request', `The form cannot be read: ${messageOf(error)}.`);
  }
  const valueOf = (name: string, text: string) =>
    JSON_PARTS.includes(name) ? parseJson(`The part "${name}"`, text) : text;
  const attachments = (await Promise.all(files)).filter(Boolean);
  return {
    ...Object.fromEntries(Array.from(values, ([name, text]) => [name, valueOf(name, text)])),
    ...(attachments.length > 0 && { attachments }),
  };
}
