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
import { Boundary } from './boundary.tsx';
import { useLiveRefresh } from './live.ts';
import { Navigation } from './navigation.tsx';
import './shell.css';

/** Not `lazy`, since React holds back whatever has suspended for 300 ms, however soon it is ready. */
function OnDemand({ path, load }: Screen) {
  const forGood = { staleTime: 'static', gcTime: Infinity } as const;
  const { data } = useQuery({ queryKey: ['screen', path], queryFn: load, throwOnError: true, ...forGood });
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
          <Boundary place={location}>
            <Switch>
              {screens.map((screen) => (
                <Route key={screen.path} path={screen.path}>
                  <OnDemand key={screen.path} {...screen} />
                </Route>
              ))}
              <Route>
                <NotFound what="page" />
              </Route>
            </Switch>
          </Boundary>
        </main>
      </div>
    </MeContext>
  );
}

/** When a session ends, the console stays as it is behind the sign-in, with all that was typed into it. */
function Gate({ me }: { me: Me | null }) {
  const [last, setLast] = useState(me);
  const isAnother = Boolean(me && last && me.email !== last.email);
  if (me && me !== last && !isAnother) setLast(me);
  useLiveRefresh(me !== null);
  // Loading the page afresh leaves nothing of the other person's in memory.
  useEffect(() => {
    if (isAnother) location.reload();
  }, [isAnother]);
  if (isAnother) return null;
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
      <Loaded query={useSession()}>{(me) => <Gate me={me} />}</Loaded>
      <Toasts />
    </>
  );
}
