import { Compass } from 'lucide-react';
import { Suspense } from 'react';
import { Link, Route, Switch, useLocation } from 'wouter';
import { MeContext, useSession, type Me } from '../api/session.ts';
import { SignIn } from '../screens/account/sign-in.tsx';
import { SCREENS } from '../screens/index.ts';
import { Empty, Loaded, Spinner } from '../ui/feedback.tsx';
import { Page } from '../ui/page.tsx';
import { Toasts } from '../ui/toast.tsx';
import { Boundary } from './boundary.tsx';
import { Navigation } from './navigation.tsx';
import './shell.css';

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
            <Suspense fallback={<Spinner />}>
              <Switch>
                {screens.map(({ path, component: Component }) => (
                  <Route key={path} path={path}>
                    <Component />
                  </Route>
                ))}
                <Route>
                  <Page title="Not found">
                    <Empty icon={Compass} title="There is no such page, or it is not open to you">
                      <Link href="/">Go to your inbox</Link>
                    </Empty>
                  </Page>
                </Route>
              </Switch>
            </Suspense>
          </Boundary>
        </main>
      </div>
    </MeContext>
  );
}

export function App() {
  return (
    <>
      <Loaded query={useSession()}>{(me) => (me ? <Console key={me.email} me={me} /> : <SignIn />)}</Loaded>
      <Toasts />
    </>
  );
}
