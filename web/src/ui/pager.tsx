import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { IconButton } from './button.tsx';
import { formatCount } from './format.tsx';

const PAGE_SIZE = 50;

/** Shows one page of rows that are all in memory. It begins on the page that has the row at `firstIndex`. */
export function usePager<Row>(rows: Row[], firstIndex = 0) {
  const [index, turnTo] = useState(firstIndex);
  const start = Math.floor(Math.max(0, Math.min(index, rows.length - 1)) / PAGE_SIZE) * PAGE_SIZE;
  const end = Math.min(start + PAGE_SIZE, rows.length);
  const pager = rows.length > PAGE_SIZE && (
    <div className="row end">
      <span className="muted small" role="status">
        {formatCount(start + 1)} to {formatCount(end)} of {formatCount(rows.length)}
      </span>
      <IconButton icon={ChevronLeft} label="Previous page" disabled={start === 0} onClick={() => turnTo(start - 1)} />
      <IconButton icon={ChevronRight} label="Next page" disabled={end === rows.length} onClick={() => turnTo(end)} />
    </div>
  );
  return { shown: rows.slice(start, end), pager, turnTo };
}
