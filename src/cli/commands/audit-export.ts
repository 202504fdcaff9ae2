import { exportLayout, type Layout, type EntryView } from '../../api/views/audit.ts';
import { print, warn } from '../client/terminal.ts';
import { entryLines } from '../client/trail.ts';

export const FORMATS = ['text', 'jsonl', 'csv'] as const;
export type Format = (typeof FORMATS)[number];

const layoutOf = async (format: Format, namesItem: boolean): Promise<Layout> =>
  format === 'text' ? { head: [], linesOf: (entry) => entryLines(entry, { namesItem }) } : exportLayout(format);

/** It says, once all that was printed has been taken, whether anyone is still reading. */
const isRead = () => new Promise<boolean>((resolve) => process.stdout.write('', (error) => resolve(!error)));

/** Prints no faster than the reader reads, and stops when it has gone. It gives what is left to say. */
export async function printTrail(
  pages: AsyncIterable<EntryView[]>,
  format: Format,
  namesItem: boolean,
): Promise<string[]> {
  const layout = await layoutOf(format, namesItem);
  let [isFirst, isEmpty, isClosed] = [true, true, false];
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    isClosed = true;
    if (error.code === 'EPIPE') return;
    warn([`Not all could be written: ${error.message}`]);
    process.exitCode = 1;
  });
  for await (const page of pages) {
    print([...(isFirst ? layout.head : []), ...page.flatMap((entry) => layout.linesOf(entry))]);
    [isFirst, isEmpty] = [false, isEmpty && page.length === 0];
    if (!(await isRead()) || isClosed) break;
  }
  return isEmpty && format === 'text' ? ['There are no such entries.'] : [];
}
