import { Button } from './button.tsx';

/** What `usePages` gave. */
export interface MorePages {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage(this: void): Promise<unknown>;
}

export function ShowMore({ pages }: { pages: MorePages }) {
  if (!pages.hasNextPage) return null;
  return (
    <div className="show-more">
      <Button look="quiet" busy={pages.isFetchingNextPage} onClick={() => void pages.fetchNextPage()}>
        Show more
      </Button>
    </div>
  );
}
