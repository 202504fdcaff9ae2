import { useQuery } from '@tanstack/react-query';
import { createContext, use } from 'react';
import { ApiError, call, setCsrfToken, type ResponseOf } from './call.ts';
import { queryClient, SESSION_KEY } from './hooks.ts';

export type Me = ResponseOf<'GET /me'>;

async function fetchSession(): Promise<Me | null> {
  try {
    const [session, me] = await Promise.all([call('GET /session'), call('GET /me')]);
    setCsrfToken(session.csrfToken);
    return me;
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) return null;
    throw error;
  }
}

/** The session is refetched on focus, because another tab may have signed in or out. */
export const useSession = () =>
  useQuery({ queryKey: SESSION_KEY, queryFn: fetchSession, refetchOnWindowFocus: 'always' });

export const refreshSession = (): Promise<void> => queryClient.invalidateQueries({ queryKey: SESSION_KEY });

export const MeContext = createContext<Me | null>(null);

/** The signed-in user. Screens are rendered only when there is one. */
export const useMe = (): Me => use(MeContext)!;
