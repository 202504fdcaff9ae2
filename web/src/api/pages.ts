/** The API's largest page. */
const MAX_ROWS = 1000;

export interface Page {
  rows: unknown[];
  next?: string | null;
}

export interface Pages {
  pages: Page[];
  pageParams: unknown[];
}

export const lengthOf = (data: Pages | undefined): number => data?.pages[0]?.rows.length ?? 0;

const joined = (pages: Page[]): Page => ({ rows: pages.flatMap(({ rows }) => rows), next: pages.at(-1)?.next });

/** Joins the pages into one, because a refresh would otherwise make one request for each, in sequence. */
export const asOnePage = ({ pages }: Pages): Pages => ({ pages: [joined(pages)], pageParams: [undefined] });

/** Reads enough whole pages to replace the rows that are shown. */
export async function readFromStart(
  read: (count: number, cursor?: string) => Promise<Page>,
  size: number,
  shown: number,
): Promise<Page> {
  const wanted = Math.max(1, Math.ceil(shown / size)) * size;
  let all = await read(Math.min(wanted, MAX_ROWS));
  while (all.next && all.rows.length < shown) {
    all = joined([all, await read(Math.min(wanted - all.rows.length, MAX_ROWS), all.next)]);
  }
  return all;
}
