import { Refusal } from '../model/problem.ts';
import { decodeText } from '../runtime/bytes.ts';
import { ConfinedProcess } from '../runtime/confined-process.ts';
import { modulePath } from '../runtime/package.ts';
import { detectFormat } from './formats.ts';

const LIMITS = { seconds: 30, megabytes: 1024 };

/** A table that someone has saved, as CSV. Of a workbook, that is the first sheet with anything in it. */
export async function csvOf(bytes: Buffer, maxMb = 4): Promise<string> {
  if (bytes.length > maxMb * 2 ** 20) throw new Refusal('too_large', `The file is larger than ${maxMb} MB.`);
  const format = detectFormat(bytes);
  if (format === 'text') return decodeText(bytes);
  if (format !== 'xlsx') {
    const cause = format === 'encrypted' ? 'has a password' : 'is neither CSV nor XLSX';
    throw new Refusal(
      'bad_request',
      `The file ${cause}. Save it as an Excel workbook (.xlsx) or as CSV, with no password.`,
    );
  }
  const reader = new ConfinedProcess<undefined, { csv: string }>(modulePath(import.meta, './sheet-worker'), LIMITS);
  const result = await reader.call(undefined, [bytes]).finally(() => reader.close());
  if ('fault' in result) throw new Refusal('bad_request', `The workbook cannot be read: ${result.fault}.`);
  return result.csv;
}
