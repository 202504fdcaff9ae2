import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import busboy from 'busboy';
import express, { type Request, type RequestHandler, type Response } from 'express';
import { isObject, own, storableText, storageFault } from '../model/json.ts';
import { MAX_ATTACHMENTS, type Limits } from '../model/limits.ts';
import { LIST_LIMITS } from '../model/list.ts';
import { messageOf, Refusal } from '../model/problem.ts';
import { suggest } from '../model/schema.ts';
import { looksLikeXml } from '../runtime/xml.ts';
import type { Route } from './route.ts';

/** A body up to this size is always accepted, so that ordinary requests go on during a flood of large ones. */
const SMALL_BYTES = 64 * 1024;
/** How many messages of the largest size may be in memory at once. */
const MAX_MESSAGES_HELD = 5;
const MIN_BUDGET_BYTES = 250 * 2 ** 20;
/** How many times larger a body can become when it is decompressed. Other encodings have no such bound. */
const GROWTH = new Map([
  ['identity', 1],
  ['gzip', 1032],
  ['deflate', 1032],
]);

/** Bounds the memory of request bodies. Bytes count as they arrive, so a slow sender holds only what it has sent. */
export class UploadBudget {
  readonly #budget: number;
  /** Callers who are not signed in have a separate budget, so that they cannot use up that of those who are. */
  readonly #held = { anonymous: 0, signedIn: 0 };

  constructor({ messageBytes, fieldsBytes }: Limits) {
    this.#budget = Math.max(MIN_BUDGET_BYTES, (messageBytes + fieldsBytes) * MAX_MESSAGES_HELD);
  }

  /**
   * Counts a body of up to `max` until it is answered. Call it just before reading, which fails if the budget runs
   * out.
   */
  count(request: IncomingMessage, response: ServerResponse, max: number, pool: 'anonymous' | 'signedIn'): void {
    const { 'content-length': length = Infinity, 'content-encoding': encoding = 'identity' } = request.headers;
    const growth = GROWTH.get(encoding.toLowerCase()) ?? Infinity;
    const largest = Math.min(max, Number(length) * growth || 0);
    // A body whose Content-Length is over the limit is not counted, since express's reader keeps none of it.
    if (largest <= SMALL_BYTES || Number(request.headers['content-length']) > max || response.destroyed) return;
    let own = 0;
    const hold = (bytes: number) => {
      this.#held[pool] += bytes - own;
      own = bytes;
      return own <= SMALL_BYTES || this.#held[pool] <= this.#budget;
    };
    const release = () => {
      request.off('data', onData);
      hold(0);
    };
    const refusal = () => {
      release();
      return new Refusal('overloaded', 'Too much is being uploaded at once. Try again shortly.');
    };
    // On an error, express's reader drops what it has, and reads the rest only to be able to answer.
    const onData = ({ length: more }: Buffer) => hold(Math.min(max, own + more)) || request.emit('error', refusal());
    response.once('close', release);
    // Decompressed bytes cannot be counted as they arrive, so a compressed body counts as the most that it could
    // become.
    if (growth > 1 && !hold(largest)) throw refusal();
    if (growth === 1) request.on('data', onData).on('error', release);
  }
}

const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = [0x22, 0x5c, 0x2c, 0x5b, 0x7b];

/** The index of the quote that closes the string at `start`, or the length of the JSON if none does. */
function endOfString(json: Buffer, start: number): number {
  for (let end = start; (end = json.indexOf(QUOTE, end + 1)) >= 0;) {
    let escapes = 0;
    while (json[end - escapes - 1] === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return end;
  }
  return json.length;
}

/**
 * Whether JSON has more than `max` values. Parsing takes some fifty bytes for each and cannot be interrupted, so a body
 * of "{},{},…" within the size limit could stall the server, or use up its memory.
 */
export function hasMoreValues(json: Buffer, max: number): boolean {
  if (json.length <= max) return false;
  for (let [at, values] = [0, 0]; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = endOfString(json, at);
    else if ((byte === COMMA || byte === BRACKET || byte === BRACE) && ++values > max) return true;
  }
  return false;
}

const JSON_PARTS = ['fields', 'workflow', 'attachmentFields'];

/** A file's part cannot hold its fields, so the part "attachmentFields" gives them for all files, by filename. */
function withFileFields(files: { filename: string }[], byName: unknown = {}): object[] {
  const refuse = (fault: string) => new Refusal('bad_request', `The part "attachmentFields" ${fault}.`);
  if (!isObject(byName)) throw refuse('must be an object, with the fields of each file under its name');
  const names = new Set(files.map(({ filename }) => filename));
  const stray = Object.keys(byName).find((name) => !names.has(name));
  if (stray !== undefined)
    throw refuse(`names "${stray}", which is no file of the form; ${suggest(stray, [...names])}`);
  return files.map((file) => ({ ...file, fields: own(byName, file.filename) }));
}

/** A multipart form as the JSON body that says the same. Every file is an attachment. */
async function readForm(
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
  const attachments = withFileFields(
    (await Promise.all(files)).filter((file) => file !== undefined),
    attachmentFields,
  );
  return { ...parts, ...(attachments.length > 0 && { attachments }) };
}

const MB = 2 ** 20;
/** In a batch, an item's fields are three levels down. Those levels do not count against the limit on depth. */
const WRAPPING_DEPTH = 3;
/** The limit on the values in a JSON body. It rises with BUCKSLIP_MAX_FIELDS, so that the largest fields always fit. */
const MAX_VALUES = 2_000_000;

const utf8 = new TextDecoder('utf-8', { fatal: true });

function maxBodyBytes({ takes, raisesEvents }: Route, { messageBytes, fieldsBytes }: Limits): number {
  if (takes === 'message') return messageBytes;
  if (takes === 'table') return 4 * MB;
  if (takes === 'sheet') return LIST_LIMITS.bytes;
  // These routes need room for the largest message in base64, and for its fields.
  return raisesEvents || takes === 'files' ? Math.ceil((messageBytes * 4) / 3) + fieldsBytes : MB;
}

function parseJson(name: string, json: Buffer, { fieldsBytes }: Limits): unknown {
  const max = Math.max(MAX_VALUES, fieldsBytes);
  if (hasMoreValues(json, max)) throw new Refusal('too_large', `${name} holds more than ${max} values.`);
  try {
    return JSON.parse(utf8.decode(json));
  } catch (error) {
    throw new Refusal('bad_request', `${name} is not JSON in UTF-8: ${messageOf(error).toWellFormed()}`);
  }
}

function parse({ takes, fromXml }: Route, { headers }: Request, bytes: Buffer, limits: Limits): unknown {
  const type = headers['content-type'] ?? '';
  if (takes === 'upload' && /^multipart\/form-data/i.test(type)) {
    return readForm(headers, bytes, (name, text) => parseJson(name, Buffer.from(text), limits));
  }
  if (!fromXml || !looksLikeXml(bytes)) return parseJson('The body', bytes, limits);
  return fromXml(bytes, /;\s*charset="?([\w.:-]+)/i.exec(type)?.[1]);
}

/** Says where the value is that cannot be stored, so that it can be found in a long mail set or batch. */
function placeOfFault(body: unknown, maxDepth: number): string {
  let [value, path] = [body, ''];
  for (let depth = 1 - WRAPPING_DEPTH; depth <= 0 && typeof value === 'object' && value; depth++) {
    const parts = value as Record<string, unknown>;
    const key = Object.keys(parts).find((one) => storageFault(parts[one], maxDepth, depth));
    if (key === undefined) break;
    [value, path] = [parts[key], `${path}/${storableText(key.slice(0, 100))}`];
  }
  return path && `, at ${path}`;
}

const looksLikeJson = (bytes: Buffer) => /^\s*(?:\{|\[\s*[{\]])/.test(bytes.toString('utf8', 0, 100));

/** Gives a function that reads a route's body. The Content-Type is not insisted on, since `curl -d` sends a wrong one. */
export function bodyReader(route: Route, limits: Limits, uploads?: UploadBudget) {
  const limit = maxBodyBytes(route, limits);
  const readBytes: RequestHandler = express.raw({ type: () => true, limit });
  return async (request: Request, response: Response): Promise<unknown> => {
    uploads?.count(request, response, limit, route.public ? 'anonymous' : 'signedIn');
    await new Promise<void>((resolve, reject) => {
      void readBytes(request, response, (error?: unknown) => (error ? reject(error) : resolve()));
    });
    const bytes = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
    if (route.takes === 'message' || (route.takes === 'sheet' && !looksLikeJson(bytes))) return bytes;
    if (bytes.length === 0) return {};

    const body = await parse(route, request, bytes, limits);
    const fault = storageFault(body, limits.jsonDepth, -WRAPPING_DEPTH);
    if (fault) throw new Refusal('bad_request', `The body ${fault}${placeOfFault(body, limits.jsonDepth)}.`);
    return body;
  };
}
