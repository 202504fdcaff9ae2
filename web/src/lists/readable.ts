import { queryOptions } from '@tanstack/react-query';
import { call, type ResponseOf } from '../api/call.ts';
import { useRead } from '../api/hooks.ts';

export type ListHead = ResponseOf<'GET /lists'>['lists'][number];
export type Row = ResponseOf<'GET /lists/:name'>['rows'][number];

/** The lists that the user may read, without their rows. */
export const useLists = () => useRead('GET /lists');

/** A version never changes, so it is read once. */
export const versionQuery = (name: string, version: number) =>
  queryOptions({
    queryKey: ['list', name, version],
    queryFn: () => call('GET /lists/:name', { params: { name }, query: { version: String(version) } }),
    staleTime: Infinity,
  });
