import { useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { MeContext, useSession, type Me } from '../api/session.ts';
import { SignIn, SignInAgain } from '../screens/account/sign-in.tsx';
import { SCREENS } from '../screens/index.ts';
import type { Screen } from '../screens/screen.ts';
import { Loaded, Spinner } from '../ui/feedback.tsx';
import { NotFound } from '../ui/not-found.tsx';
import { Toasts } from '../ui/toast.tsx';
import { ErrorBoundary } from './boundary.tsx';
import { useLiveRefresh } from './live.ts';
import { Navigation } from './navigation.tsx';
import './shell.css';

/** React's `lazy` is not used, because Suspense delays content by 300 ms however soon it is ready. */
function LazyScreen({ path, load }: Screen) {
  const cacheForever = { staleTime: 'static', gcTime: Infinity } as const;
  const { data } = useQuery({ queryKey: ['screen', path], queryFn: load, throwOnError: true, ...cacheForever });
  return data ? <data.default /> : <Spinner />;
}

function Console({ me }: { me: Me }) {
  const [location] = useLocation();
  const screens = SCREENS.filter(({ isFor }) => isFor?.(me) ?? true);
  return (
    <MeContext value={me}>
      <div className="shell">
        <button className="skip-link button" onClick={() => document.querySelector('main')?.focus()}>
          Skip to the content
        </button>
        <Navigation screens={screens} />
        <main tabIndex={-1}>
          <ErrorBoundary place={location}>
            <Switch>
              {screens.map((screen) => (
                <Route key={screen.path} path={screen.path}>
                  <LazyScreen key={screen.path} {...screen} />
                </Route>
              ))}
              <Route>
                <NotFound what="page" />
              </Route>
            </Switch>
          </ErrorBoundary>
        </main>
      </div>
    </MeContext>
  );
}

/** When a session ends, the console stays behind the sign-in dialog, so that nothing typed is lost. */
function SessionGate({ me }: { me: Me | null }) {
  const [last, setLast] = useState(me);
  const isOtherUser = Boolean(me && last && me.email !== last.email);
  if (me && me !== last && !isOtherUser) setLast(me);
  useLiveRefresh(me !== null);
  // Reloading clears the previous user's data from memory.
  useEffect(() => {
    if (isOtherUser) location.reload();
  }, [isOtherUser]);
  if (isOtherUser) return null;
  if (!last) return <SignIn />;
  return (
    <>
      <Console me={last} />
      {!me && <SignInAgain email={last.email} />}
    </>
  );
}

export function App() {
  return (
    <>
      <Loaded query={useSession()}>{(me) => <SessionGate me={me} />}</Loaded>
      <Toasts />
    </>
  );
}
