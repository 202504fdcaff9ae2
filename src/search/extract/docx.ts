// mammoth leaves out headers and footers, where invoices keep their numbers, and word-extractor garbles a character
// that crosses one of its 4 KB reads. For plain text, little is needed.
import { unzipSync } from 'fflate';
import { Parser } from 'htmlparser2';

const TEXT_PARTS = /^word\/(?:document|header|footer|footnotes|endnotes|comments)\d*\.xml$/;
/** ECMA-376 part 1, §17.3. What was deleted under review is in `delText`, and so is left out. */
const BREAKS = new Map(Object.entries({ p: '\n', br: '\n', cr: '\n', tab: '\t', noBreakHyphen: '-' }));

export function textOfDocx(bytes: Buffer): string {
  const pieces: string[] = [];
  let isText = false;
  const localName = (name: string) => name.slice(name.indexOf(':') + 1);
  const parser = new Parser(
    {
      onopentagname(name) {
        isText = localName(name) === 't';
        if (localName(name) === 'p') pieces.push('\n');
      },
      ontext(text) {
        if (isText) pieces.push(text);
      },
      onclosetag(name) {
        isText = false;
        const gap = BREAKS.get(localName(name));
        if (gap) pieces.push(gap);
      },
    },
    { xmlMode: true },
  );
  const parts = Object.entries(unzipSync(bytes, { filter: ({ name }) => TEXT_PARTS.test(name) }));
  for (const [, xml] of parts.sort(([a], [b]) => a.localeCompare(b)))
    parser.parseComplete(new TextDecoder().decode(xml));
  return pieces.join('');
}
