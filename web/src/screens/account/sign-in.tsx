import { useEffect, useLayoutEffect, useRef } from 'react';
import { refresh, useRead } from '../../api/hooks.ts';
import { refreshSession } from '../../api/session.ts';
import { Brand } from '../../shell/navigation.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import './sign-in.css';
import { SignInMethods } from './ways.tsx';

function Panel({ title, subtitle, email }: { title: string; subtitle: string; email?: string }) {
  const query = useRead('GET /sign-in');
  // The user may sign in from another window while this one stays visible, so only its focus event tells us.
  useEffect(() => {
    const recheck = () => void refreshSession();
    addEventListener('focus', recheck);
    return () => removeEventListener('focus', recheck);
  }, []);
  return (
    <>
      <Brand />
      <div className="card stack">
        <div className="stack tight">
          <h1>{title}</h1>
          <p className="muted">{subtitle}</p>
        </div>
        <Loaded query={query}>{(site) => <SignInMethods {...site} knownEmail={email} />}</Loaded>
      </div>
      {query.data?.localMode && (
        <p className="muted small">
          Trying Buckslip out? For a link that signs you in, run <code>npx buckslip sign-in</code> in its folder.
        </p>
      )}
    </>
  );
}

export function SignIn() {
  useEffect(() => void (document.title = 'Sign in · Buckslip'), []);
  return (
    <main className="sign-in">
      <Panel title="Sign in" subtitle="See what waits for you, and what became of your submissions." />
    </main>
  );
}

/** This is a dialog so that it can appear above one that is already open. Only signing in closes it. */
export function SignInAgain({ email }: { email: string }) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => {
      dialog?.close();
      void refresh();
    };
  }, []);
  return (
    <dialog
      ref={ref}
      className="sign-in"
      aria-label="Sign in again"
      onCancel={(event) => event.preventDefault()}
      onClose={({ currentTarget }) => currentTarget.showModal()}
    >
      <Panel
        title="Your session has ended"
        subtitle="Sign in again to carry on. What you typed is still there."
        {...{ email }}
      />
    </dialog>
  );
}
