import { useEffect, useLayoutEffect, useRef } from 'react';
import { refresh, useRead } from '../../api/hooks.ts';
import { readSessionAgain } from '../../api/session.ts';
import { Brand } from '../../shell/navigation.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import './sign-in.css';
import { Ways } from './ways.tsx';

function Panel({ title, lead, email }: { title: string; lead: string; email?: string }) {
  const query = useRead('GET /sign-in');
  // The person may sign in from a window beside this one, which never hides it.
  useEffect(() => {
    const look = () => void readSessionAgain();
    addEventListener('focus', look);
    return () => removeEventListener('focus', look);
  }, []);
  return (
    <>
      <Brand />
      <div className="card stack">
        <div className="stack tight">
          <h1>{title}</h1>
          <p className="muted">{lead}</p>
        </div>
        <Loaded query={query}>{(site) => <Ways {...site} known={email} />}</Loaded>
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
      <Panel title="Sign in" lead="See what waits for you, and what became of your submissions." />
    </main>
  );
}

/** It is a dialog so that it can stand above one that is open. Only signing in ends it. */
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
        lead="Sign in again to carry on. What you typed is still there."
        {...{ email }}
      />
    </dialog>
  );
}
