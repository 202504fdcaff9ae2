import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  replaceEqualDeep,
  useInfiniteQuery,
  useMutation,
  useQuery,
  type QueryMeta,
} from '@tanstack/react-query';
import { ApiError, call, type ResponseOf, type CallInput, type RouteName } from './call.ts';
import { asOnePage, lengthOf, readFromStart, type Page, type Pages } from './pages.ts';

export const SESSION_KEY = ['session'];
const MAX_LIVE_ROWS = 200;

function checkSessionOn401(error: Error): void {
  if (error instanceof ApiError && error.status === 401) void queryClient.invalidateQueries({ queryKey: SESSION_KEY });
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: checkSessionOn401 }),
  mutationCache: new MutationCache({ onError: checkSessionOn401 }),
  defaultOptions: {
    queries: {
      staleTime: 5000,
      networkMode: 'always',
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.problem.code === 'unavailable',
    },
    // An offline write must fail at once. By default it would be queued, and sent later when nobody is watching.
    mutations: { networkMode: 'always' },
  },
});

/** Refetches everything that is on the screen. */
export const refresh = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['api'] });

interface ReadOptions {
  enabled?: boolean;
  /** In milliseconds. */
  refetchInterval?: number;
  /** With 0, the data is dropped from the cache as soon as it leaves the screen. */
  gcTime?: number;
}

export function useRead<Name extends RouteName>(name: Name, input: CallInput<Name> = {}, options: ReadOptions = {}) {
  return useQuery({
    queryKey: ['api', name, input],
    queryFn: ({ signal }): Promise<ResponseOf<Name>> => call(name, { ...input, signal }),
    ...options,
  });
}

type RowOf<Rows> = Rows extends (infer Row)[] ? Row : never;

/** Whether a query may be refetched in the background. Long or costly lists are refetched only on request. */
export const isLive = ({ meta, state }: { meta?: QueryMeta; state: { data: unknown } }): boolean =>
  !meta || (meta.live === true && lengthOf(state.data as Pages | undefined) <= MAX_LIVE_ROWS);

/** Loads a list a page at a time, and refreshes it in one request. The old rows stay while a changed query loads. */
export function usePages<Name extends RouteName, Key extends keyof ResponseOf<Name>>(
  name: Name,
  key: Key,
  input: CallInput<Name> = {},
  { live = true, refetchInterval, ...options }: ReadOptions & { live?: boolean } = {},
) {
  const { limit = '50' } = (input.query ?? {}) as { limit?: string };
  const pages = useInfiniteQuery({
    queryKey: ['api', name, input, 'pages'],
    queryFn({ client, queryKey, signal, pageParam }): Promise<Page> {
      async function read(count: number, cursor?: string): Promise<Page> {
        const query = { ...input.query, limit: String(count), cursor };
        const page = await call(name, { ...input, query, signal } as CallInput<Name>);
        return { rows: (page as Record<Key, unknown[]>)[key], next: (page as Partial<Page>).next };
      }
      if (pageParam) return read(Number(limit), pageParam);
      return readFromStart(read, Number(limit), lengthOf(client.getQueryData<Pages>(queryKey)));
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    structuralSharing: (old, fresh) => replaceEqualDeep(old, asOnePage(fresh as Pages)),
    placeholderData: keepPreviousData,
    meta: { live },
    refetchOnWindowFocus: isLive,
    refetchOnReconnect: isLive,
    refetchInterval: (query) => isLive(query) && refetchInterval,
    ...options,
  });
  return { ...pages, data: pages.data?.pages[0]?.rows as RowOf<ResponseOf<Name>[Key]>[] | undefined };
}

/** A mutation that refreshes the screen afterwards, whether it succeeded or not. */
export function useWrite<Name extends RouteName>(name: Name) {
  return useMutation({
    mutationFn: (input: CallInput<Name>): Promise<ResponseOf<Name>> => call(name, input),
    onSettled: () => void refresh(),
  });
}
