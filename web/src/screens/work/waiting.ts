import { queryOptions } from '@tanstack/react-query';
import { useEffect, useMemo, useState } from 'react';
import { call } from '../../api/call.ts';
import { queryClient, usePages } from '../../api/hooks.ts';
import type { Item } from '../../items/item.ts';

/** What has waited longest comes first, so what arrives belongs at the end, where it moves nothing. */
export function useWaiting() {
  const pages = usePages('GET /items', 'items', { query: { waiting: 'me', sort: 'stateSince', limit: '25' } });
  const data = useMemo(() => pages.data?.filter(({ may }) => may.answer), [pages.data]);
  return { ...pages, data };
}

/** A list leaves the text out. A listed item is read once for each version, and any other at each refresh. */
export const wholeItem = (id: string, version?: number) =>
  queryOptions({
    queryKey: version === undefined ? ['api', 'GET /items/:id', { params: { id } }] : ['item', id, version],
    queryFn: () => call('GET /items/:id', { params: { id } }),
    staleTime: version === undefined ? 0 : Infinity,
  });

export interface Place {
  /** The item as it was when it came into view. */
  first: Item;
  answered?: { choice: string; item: Item };
}

/** The same item can ask the same person again, which takes a new place. */
const holds = ({ first, answered }: Place, { id, version }: Item) =>
  first.id === id && (!answered || version < answered.item.version);

/** Places are only ever added, at the end. One that is dealt with stays until the person leaves the page. */
export function usePlaces(listed: Item[] | undefined) {
  const [places, setPlaces] = useState<Place[]>();
  const [error, setError] = useState<Error | null>(null);
  useEffect(() => {
    const fresh = listed?.filter((item) => !places?.some((place) => holds(place, item)));
    if (!fresh || (places && fresh.length === 0)) return undefined;
    let isWanted = true;
    void Promise.all(fresh.map(({ id, version }) => queryClient.fetchQuery(wholeItem(id, version)))).then((items) => {
      if (!isWanted) return;
      setError(null);
      setPlaces((before = []) => [...before, ...items.map((first) => ({ first }))]);
    }, setError);
    return () => void (isWanted = false);
  }, [listed, places]);

  const settle = (place: Place, answered: Place['answered']) =>
    setPlaces((before) => before?.map((one) => (one === place ? { ...one, answered } : one)));
  return { places, error, settle };
}
