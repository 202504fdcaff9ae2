import { useMutation } from '@tanstack/react-query';
import { useEffect, useLayoutEffect, useRef, useState } from 'react';
import { useForm } from 'react-hook-form';
import { BASE_PATH, call, type ResponseOf } from '../api/call.ts';
import { refresh, useRead } from '../api/hooks.ts';
import { refreshSession } from '../api/session.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote, Loaded, Note } from '../ui/feedback.tsx';
import { Form, Input } from '../ui/form.tsx';
import { Brand } from './navigation.tsx';
import './sign-in.css';

const MAX_NEXT_LENGTH = 1000;

/** The page to return to after signing in. */
function nextPath(): string {
  const path = location.pathname.slice(BASE_PATH.length) + location.search;
  return path.startsWith('/') && path.length <= MAX_NEXT_LENGTH ? path : '/';
}

/** With `keepsPage`, the provider opens in a new tab, so that what was typed on this page is not lost. */
function Provider({ keepsPage, isOnly }: { keepsPage: boolean; isOnly: boolean }) {
  const begin = useMutation({
    mutationFn: () => call('POST /sign-in/oidc', { body: { next: nextPath() } }),
    onSuccess: ({ url }) => (keepsPage ? open(url, '_blank', 'noopener') : location.assign(url)),
  });
  return (
    <>
      <Button variant={isOnly ? 'primary' : undefined} busy={begin.isPending} onClick={() => begin.mutate()}>
        Continue with single sign-on
      </Button>
      <ErrorNote error={begin.error} />
      {keepsPage && begin.data && (
        <Note>
          Sign in{' '}
          <a href={begin.data.url} target="_blank" rel="noreferrer">
            in the other tab
          </a>
          , and then come back to this one.
        </Note>
      )}
    </>
  );
}

function LinkSent({ email, localMode, onBack }: { email: string; localMode: boolean; onBack(this: void): void }) {
  return (
    <>
      <div role="status">
        <Note tone="good">
          If <strong>{email}</strong> has an account, a link is on its way. It works once, within 15 minutes.
        </Note>
      </div>
      {localMode && (
        <p className="muted">
          This site sends no real mail. Read it with <code>npx buckslip mailbox {email}</code>
        </p>
      )}
      <Button autoFocus onClick={onBack}>
        Go back
      </Button>
    </>
  );
}

/** `knownEmail` is the address of a user whose session has ended. */
function SignInMethods({ methods, localMode, knownEmail }: ResponseOf<'GET /sign-in'> & { knownEmail?: string }) {
  const form = useForm({ defaultValues: { email: knownEmail ?? '', password: '' } });
  const typed = methods.filter((method) => method !== 'oidc');
  const [isByMail, setByMail] = useState(!typed.includes('password'));
  const [sentTo, setSentTo] = useState<string>();

  async function submit(values: { email: string; password: string }): Promise<void> {
    const email = values.email.trim();
    if (isByMail) return call('POST /sign-in/mail', { body: { email, next: nextPath() } }).then(() => setSentTo(email));
    await call('POST /sign-in/password', { body: { email, password: values.password } });
    await refreshSession();
  }

  function change(): void {
    form.unregister('password');
    form.clearErrors();
    setByMail(!isByMail);
  }

  if (sentTo) return <LinkSent email={sentTo} localMode={localMode} onBack={() => setSentTo(undefined)} />;
  return (
    <>
      {methods.includes('oidc') && <Provider keepsPage={knownEmail !== undefined} isOnly={typed.length === 0} />}
      {typed.length > 0 && (
        <Form form={form} onSubmit={submit} submit={isByMail ? 'Mail me a link' : 'Sign in'}>
          <Input
            name="email"
            label="Mail address"
            type="email"
            autoComplete="username"
            autoFocus={!knownEmail}
            required
          />
          {!isByMail && (
            <Input name="password" label="Password" type="password" autoComplete="current-password" required />
          )}
        </Form>
      )}
      {typed.length > 1 && (
        <Button variant="quiet" onClick={change}>
          {isByMail ? 'Use a password instead' : 'No password? Get a link by mail'}
        </Button>
      )}
    </>
  );
}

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
