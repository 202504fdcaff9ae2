import type { RequestLetter, Sheet } from '../../../../model/letter.ts';
import { safeFilename, type File } from '../attachments.ts';
import { htmlRequest } from './html.ts';
import { plainRequest, wholeSheet } from './plain.ts';
import { fittedView } from './view.ts';
import { wording } from './wording.ts';

/** The two twins of a request, and where they cannot show all that it covers, a file that does. */
export function requestBody(letter: RequestLetter, replyTo: string): { text: string; html: string; files: File[] } {
  const view = fittedView(letter.sheet);
  const file = view.shortened ? wholeAsFile(letter.sheet) : null;
  const words = wording(letter, file?.filename);
  return {
    text: plainRequest(letter.sheet, words, view),
    html: htmlRequest(letter, words, view, replyTo),
    files: file ? [file] : [],
  };
}

/** Its name is one that no attachment of the submitter's has. */
function wholeAsFile(sheet: Sheet): File {
  const taken = new Set(sheet.attachments.map(({ filename }) => safeFilename(filename).toLowerCase()));
  let filename = 'full-request.txt';
  for (let n = 2; taken.has(filename); n++) filename = `full-request-${n}.txt`;
  return { filename, contentType: 'text/plain; charset=utf-8', content: Buffer.from(wholeSheet(sheet)) };
}
