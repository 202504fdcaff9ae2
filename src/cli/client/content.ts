import { basename } from 'node:path';
import type { Command } from 'commander';
import { isObject, type Json, type JsonObject } from '../../model/json.ts';
import { Failure } from './failure.ts';
import { readBytes } from './files.ts';

export interface ContentOptions {
  field?: string[];
  fields?: string;
  attach?: string[];
}

export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const FIELD_RULE = `
In --field, a plain decimal such as 42 or -84.50 is a number, and true and false are booleans.
All else is text, such as 007, 1,200 or 1e3. To choose the type yourself: --fields '{"order": "42"}'.`;

export const withFieldOptions = (command: Command): Command =>
  command
    .option('--field <name=value>', 'set a field; may be repeated', repeatable)
    .option('--fields <json>', 'set fields from a JSON object')
    .addHelpText('after', FIELD_RULE);

const DECIMAL = /^-?(0|[1-9]\d*)(\.\d+)?$/;
/** A number holds no more than this exactly, so a longer one stays text. */
const MAX_DIGITS = 15;

function valueOf(text: string): Json {
  if (text === 'true' || text === 'false') return text === 'true';
  return DECIMAL.test(text) && text.replace(/\D/g, '').length <= MAX_DIGITS ? Number(text) : text;
}

export async function fieldsOf({ field = [], fields = '{}' }: ContentOptions): Promise<JsonObject> {
  const { JsonDocument } = await import('./json-document.ts');
  const { value } = new JsonDocument('--fields', fields);
  if (!isObject(value)) throw new Failure('--fields must be a JSON object, such as {"amount": 42}.');
  const all = new Map(Object.entries(value));
  for (const pair of field) {
    const equals = pair.indexOf('=');
    const name = pair.slice(0, Math.max(equals, 0)).trim();
    if (!name) throw new Failure(`--field must be name=value, not "${pair}".`);
    if (all.has(name)) throw new Failure(`The field "${name}" is given twice.`);
    all.set(name, valueOf(pair.slice(equals + 1)));
  }
  return Object.fromEntries(all);
}

async function upload(file: string) {
  const { detectMimeType } = await import('nodemailer/lib/mime-funcs');
  const base64 = (await readBytes(file)).toString('base64');
  return { filename: basename(file), contentType: detectMimeType(basename(file)), base64 };
}

export const attachmentsOf = ({ attach = [] }: ContentOptions) => Promise.all(attach.map(upload));
