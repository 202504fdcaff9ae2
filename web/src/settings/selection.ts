import { useEffect } from 'react';
import { useLocation, useSearchParams } from 'wouter';
import { focusNewPage } from '../ui/page.tsx';

/** Tracks the open entry of a list in the URL, beside the list's filters. An empty name means a new entry. */
export function useSelection(key: string) {
  const [[path, navigate], [search]] = [useLocation(), useSearchParams()];
  function hrefOf(name: string | null): string {
    const changed = new URLSearchParams(search);
    if (name === null) changed.delete(key);
    else changed.set(key, name);
    return changed.size > 0 ? `${path}?${changed.toString()}` : path;
  }
  const open = (name: string | null): void => navigate(hrefOf(name), { replace: true });
  return { selected: search.get(key), hrefOf, open };
}

/** Focuses the page of a selected entry. The router does not, because it has the same path as its list. */
export const useFocusNewPage = (): void => useEffect(focusNewPage, []);
