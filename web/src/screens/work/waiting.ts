import { queryOptions } from '@tanstack/react-query';
import { useEffect, useMemo, useState } from 'react';
import { call } from '../../api/call.ts';
import { queryClient, usePages } from '../../api/hooks.ts';
import type { Item } from '../../items/item.ts';

/** The oldest requests come first, so new ones are added at the end and move nothing. */
export function useWaiting() {
  const pages = usePages('GET /items', 'items', { query: { waiting: 'me', sort: 'stateSince', limit: '25' } });
  const data = useMemo(() => pages.data?.filter(({ may }) => may.answer), [pages.data]);
  return { ...pages, data };
}

/**
 * Fetches an item with its text, which lists omit. With a `version` it is fetched once, and otherwise on each refresh.
 */
export const itemQuery = (id: string, version?: number) =>
  queryOptions({
    queryKey: version === undefined ? ['api', 'GET /items/:id', { params: { id } }] : ['item', id, version],
    queryFn: () => call('GET /items/:id', { params: { id } }),
    staleTime: version === undefined ? 0 : Infinity,
  });

export interface InboxEntry {
  /** The item as it was when it came into view. */
  first: Item;
  answered?: { choice: string; item: Item };
}

/** An item can ask the same person again after they have answered, which makes a new entry. */
const isEntryFor = ({ first, answered }: InboxEntry, { id, version }: Item) =>
  first.id === id && (!answered || version < answered.item.version);

/**
 * Entries are only added, at the end. An answered one stays until the user leaves the page, so the others do not move.
 */
export function useInboxEntries(listed: Item[] | undefined) {
  const [entries, setEntries] = useState<InboxEntry[]>();
  const [error, setError] = useState<Error | null>(null);
  useEffect(() => {
    const fresh = listed?.filter((item) => !entries?.some((entry) => isEntryFor(entry, item)));
    if (!fresh || (entries && fresh.length === 0)) return undefined;
    let isCurrent = true;
    void Promise.all(fresh.map(({ id, version }) => queryClient.fetchQuery(itemQuery(id, version)))).then((items) => {
      if (!isCurrent) return;
      setError(null);
      setEntries((before = []) => [...before, ...items.map((first) => ({ first }))]);
    }, setError);
    return () => void (isCurrent = false);
  }, [listed, entries]);

  const markAnswered = (entry: InboxEntry, answered: InboxEntry['answered']) =>
    setEntries((before) => before?.map((one) => (one === entry ? { ...one, answered } : one)));
  return { entries, error, markAnswered };
}
