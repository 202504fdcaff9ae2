import { useQuery } from '@tanstack/react-query';
import { TriangleAlert } from 'lucide-react';
import { Component, useEffect, useState, type ReactNode } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { MeContext, useSession, type Me } from '../api/session.ts';
import { SCREENS } from '../screens/index.ts';
import type { Screen } from '../screens/screen.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Loaded, Spinner } from '../ui/feedback.tsx';
import { NotFound } from '../ui/not-found.tsx';
import { Page } from '../ui/page.tsx';
import { Toasts } from '../ui/toast.tsx';
import { useLiveRefresh } from './live.ts';
import { Navigation } from './navigation.tsx';
import { SignIn, SignInAgain } from './sign-in.tsx';
import './shell.css';

interface Props {
  place: string;
  children: ReactNode;
}

interface State {
  place: string;
  hasFailed: boolean;
}

/** Keeps the menu working when a screen fails, as when an upgrade has replaced its files. */
class ErrorBoundary extends Component<Props, State> {
  override state = { place: this.props.place, hasFailed: false };

  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  static getDerivedStateFromProps({ place }: Props, state: State) {
    return place === state.place ? null : { place, hasFailed: false };
  }

  override render() {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Page title="Something went wrong">
        <Empty icon={TriangleAlert} title="This page could not be shown">
          <Button onClick={() => location.reload()}>Reload</Button>
        </Empty>
      </Page>
    );
  }
}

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
