import { useQuery } from '@tanstack/react-query';
import { createContext, use } from 'react';
import { ApiError, call, setCsrfToken, type Answer } from './call.ts';
import { queryClient, SESSION_KEY } from './hooks.ts';

export type Me = Answer<'GET /me'>;

async function whoIsHere(): Promise<Me | null> {
  try {
    const [session, me] = await Promise.all([call('GET /session'), call('GET /me')]);
    setCsrfToken(session.csrfToken);
    return me;
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) return null;
    throw error;
  }
}

/** Another tab may have signed in or out meanwhile. */
export const useSession = () => useQuery({ queryKey: SESSION_KEY, queryFn: whoIsHere, refetchOnWindowFocus: 'always' });

export const readSessionAgain = (): Promise<void> => queryClient.invalidateQueries({ queryKey: SESSION_KEY });

export const MeContext = createContext<Me | null>(null);

/** Who is signed in. It is for the screens, which are shown to nobody else. */
export const useMe = (): Me => use(MeContext)!;
