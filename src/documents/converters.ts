// The server's side of reading a file: it runs the programs that a confined process may not.
import { Refusal } from '../model/problem.ts';
import { asBuffer } from '../runtime/bytes.ts';
import type { Office } from './office.ts';
import type { Tesseract } from './tesseract.ts';
import type { Converters } from './text.ts';

const NO_OFFICE = 'An xls file is read only where LibreOffice is installed.';
const OFFICE_BLOCKED =
  'An xls file is not read, since this machine cannot confine LibreOffice and BUCKSLIP_LIBREOFFICE is not set.';

export interface Programs {
  office: Office;
  tesseract: Tesseract;
}

/** A file is tried within the quick limits first, so that a large one delays only other large ones. */
export const READING_LIMITS = { quick: { seconds: 3, megabytes: 384 }, slow: { seconds: 60, megabytes: 1024 } };

/** The file needs LibreOffice or Tesseract, which a quick reading does not wait for. */
export class NeedsMoreTime extends Error {}

export const convertersOf = ({ office, tesseract }: Programs, speed: keyof typeof READING_LIMITS): Converters => ({
  async readPicture(picture) {
    const reason = await tesseract.whyNot(asBuffer(picture));
    if (reason) return { reason };
    if (speed === 'quick') throw new NeedsMoreTime();
    return tesseract.read(asBuffer(picture));
  },
  async convertXls(sheet) {
    if (!(await office.isInstalled())) return { reason: NO_OFFICE };
    if (await office.isBlocked()) return { reason: OFFICE_BLOCKED };
    if (speed === 'quick') throw new NeedsMoreTime();
    try {
      return { xlsx: await office.convert({ filename: 'sheet.xls', bytes: asBuffer(sheet) }, 'xlsx') };
    } catch (error) {
      if (!(error instanceof Refusal) || error.problem.code !== 'refused') throw error;
      return { reason: error.message };
    }
  },
});
