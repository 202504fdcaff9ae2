import { useEffect } from 'react';
import { useLocation, useSearchParams } from 'wouter';
import { arrive } from '../ui/page.tsx';

/** Which one of a list is open, kept in the address beside the list's filters. An empty name is one being added. */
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

/** For the page of what was selected, which has the same path as its list. */
export const useArrival = (): void => useEffect(arrive, []);
