import { Button } from './button.tsx';

/** The paging part of the result of `usePages`. */
export interface MorePages {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage(this: void): Promise<unknown>;
}

export function ShowMore({ pages }: { pages: MorePages }) {
  if (!pages.hasNextPage) return null;
  return (
    <div className="show-more">
      <Button variant="quiet" busy={pages.isFetchingNextPage} onClick={() => void pages.fetchNextPage()}>
        Show more
      </Button>
    </div>
  );
}
