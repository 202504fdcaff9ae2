import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useMemo } from 'react';
import { ApiError, call, type Answer, type Input, type RouteName } from './call.ts';

export const SESSION_KEY = ['session'];

function noticeSignOut(error: Error): void {
  if (error instanceof ApiError && error.status === 401) void queryClient.invalidateQueries({ queryKey: SESSION_KEY });
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    queries: {
      staleTime: 5000,
      networkMode: 'always',
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.problem.code === 'unavailable',
    },
    // A write made while offline must fail now, and not go through unwatched an hour later.
    mutations: { networkMode: 'always' },
  },
});

/** Reads again all that is on the screen. */
export const refresh = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['api'] });

interface ReadOptions {
  enabled?: boolean;
  /** In milliseconds. */
  refetchInterval?: number;
}

export function useRead<Name extends RouteName>(name: Name, input: Input<Name> = {}, options: ReadOptions = {}) {
  return useQuery({
    queryKey: ['api', name, input],
    queryFn: ({ signal }): Promise<Answer<Name>> => call(name, { ...input, signal }),
    ...options,
  });
}

type RowOf<Rows> = Rows extends (infer Row)[] ? Row : never;

/** A list that is read a page at a time. While a changed query loads, the old rows stay. */
export function usePages<Name extends RouteName, Key extends keyof Answer<Name>>(
  name: Name,
  key: Key,
  input: Input<Name> = {},
  options: ReadOptions = {},
) {
  const pages = useInfiniteQuery({
    queryKey: ['api', name, input, 'pages'],
    queryFn: ({ signal, pageParam: cursor }): Promise<Answer<Name>> =>
      call(name, { ...input, query: { limit: '50', ...input.query, cursor }, signal } as Input<Name>),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => (page as { next?: string | null }).next ?? undefined,
    placeholderData: keepPreviousData,
    ...options,
  });
  const { data } = pages;
  const rows = useMemo(
    () => data?.pages.flatMap((page) => (page as Record<Key, RowOf<Answer<Name>[Key]>[]>)[key]),
    [data, key],
  );
  return { ...pages, data: rows };
}

/** A write. Once it has been tried, what is on the screen is read again. */
export function useWrite<Name extends RouteName>(name: Name) {
  return useMutation({
    mutationFn: (input: Input<Name>): Promise<Answer<Name>> => call(name, input),
    onSettled: () => void refresh(),
  });
}
