import type { IncomingHttpHeaders } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import busboy from 'busboy';
import { isObject, own } from '../model/json.ts';
import { MAX_ATTACHMENTS } from '../model/limits.ts';
import { messageOf, Refusal } from '../model/problem.ts';
import { suggest } from '../model/schema.ts';

const JSON_PARTS = ['fields', 'workflow', 'attachmentFields'];

/** A file's part cannot hold its fields, so one more part gives those of all, by filename. */
function describe(files: { filename: string }[], byName: unknown = {}): object[] {
  const refuse = (fault: string) => new Refusal('bad_request', `The part "attachmentFields" ${fault}.`);
  if (!isObject(byName)) throw refuse('must be an object, with the fields of each file under its name');
  const names = new Set(files.map(({ filename }) => filename));
  const stray = Object.keys(byName).find((name) => !names.has(name));
  if (stray !== undefined)
    throw refuse(`names "${stray}", which is no file of the form; ${suggest(stray, [...names])}`);
  return files.map((file) => ({ ...file, fields: own(byName, file.filename) }));
}

/** A multipart form as the JSON body that says the same. Every file is an attachment. */
export async function readForm(
  headers: IncomingHttpHeaders,
  bytes: Buffer,
  parseJson: (name: string, text: string) => unknown,
): Promise<object> {
  const values = new Map<string, string>();
  const files: Promise<{ filename: string } | undefined>[] = [];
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
  const { attachmentFields, ...parts } = Object.fromEntries(
    Array.from(values, ([name, text]) => [name, valueOf(name, text)]),
  );
  const attachments = describe(
    (await Promise.all(files)).filter((file) => file !== undefined),
    attachmentFields,
  );
  return { ...parts, ...(attachments.length > 0 && { attachments }) };
}
