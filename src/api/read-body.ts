import express, { type Request, type RequestHandler, type Response } from 'express';
import { storableText, storageFault } from '../model/json.ts';
import type { Limits } from '../model/limits.ts';
import { messageOf, Refusal } from '../model/problem.ts';
import { hasMoreValues } from './crowded-json.ts';
import { readForm } from './read-form.ts';
import type { Route } from './route.ts';
import type { Uploads } from './uploads.ts';

const MB = 2 ** 20;
/** A batch holds fields three levels down. */
const WRAPPING_DEPTH = 3;
/** Or as many as the largest fields have bytes, if that is more. */
const MAX_VALUES = 2_000_000;

const utf8 = new TextDecoder('utf-8', { fatal: true });

function mostBytes({ takes, raisesEvents }: Route, { messageBytes, fieldsBytes }: Limits): number {
  if (takes === 'message') return messageBytes;
  if (takes === 'table') return 4 * MB;
  // Room for a whole message in base64.
  return raisesEvents || takes === 'files' ? Math.ceil((messageBytes * 4) / 3) + fieldsBytes : MB;
}

function parseJson(name: string, json: Buffer, { fieldsBytes }: Limits): unknown {
  const most = Math.max(MAX_VALUES, fieldsBytes);
  if (hasMoreValues(json, most)) throw new Refusal('too_large', `${name} holds more than ${most} values.`);
  try {
    return JSON.parse(utf8.decode(json));
  } catch (error) {
    throw new Refusal('bad_request', `${name} is not JSON in UTF-8: ${messageOf(error).toWellFormed()}`);
  }
}

/** "<" in any encoding of Unicode, after a byte order mark and white space. */
const XML_START = /^[\s\0\xef\xbb\xbf\xfe\xff]*</;

function parse({ takes, fromXml }: Route, { headers }: Request, bytes: Buffer, limits: Limits): unknown {
  const type = headers['content-type'] ?? '';
  if (takes === 'upload' && /^multipart\/form-data/i.test(type)) {
    return readForm(headers, bytes, (name, text) => parseJson(name, Buffer.from(text), limits));
  }
  if (!fromXml || !XML_START.test(bytes.toString('latin1', 0, 1000))) return parseJson('The body', bytes, limits);
  return fromXml(bytes, /;\s*charset="?([\w.:-]+)/i.exec(type)?.[1]);
}

/** In a long list, such as a mail set or a batch: the entry that cannot be stored, and its key. */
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

/** Gives a function that reads a route's body. The Content-Type is not insisted on, since `curl -d` sends a wrong one. */
export function bodyReader(route: Route, limits: Limits, uploads?: Uploads) {
  const limit = mostBytes(route, limits);
  const readBytes: RequestHandler = express.raw({ type: () => true, limit });
  return async (request: Request, response: Response): Promise<unknown> => {
    uploads?.count(request, response, limit, route.public ? 'strangers' : 'users');
    await new Promise<void>((resolve, reject) => {
      void readBytes(request, response, (error?: unknown) => (error ? reject(error) : resolve()));
    });
    const bytes = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
    if (route.takes === 'message') return bytes;
    if (bytes.length === 0) return {};

    const body = await parse(route, request, bytes, limits);
    const fault = storageFault(body, limits.jsonDepth, -WRAPPING_DEPTH);
    if (fault) throw new Refusal('bad_request', `The body ${fault}${placeOfFault(body, limits.jsonDepth)}.`);
    return body;
  };
}
