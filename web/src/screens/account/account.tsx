import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { call } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { refreshSession, useMe } from '../../api/session.ts';
import { Credentials } from '../../settings/credentials.tsx';
import { Button } from '../../ui/button.tsx';
import { ErrorNote, Note } from '../../ui/feedback.tsx';
import { Form, Input } from '../../ui/form.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { applyTheme, storedTheme, type Theme } from '../../ui/theme.ts';
import { toast } from '../../ui/toast.tsx';
import { Away, delegationOf, type Delegation } from './away.tsx';
import './account.css';

/** The start of a day in the user's own time zone. */
function midnight(day: string, daysLater = 0): string | undefined {
  if (!day) return undefined;
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return moment.toISOString();
}

function DelegateForm() {
  const form = useForm({ defaultValues: { to: '', from: '', until: '' } });
  async function submit({ to, from, until }: Required<Delegation>): Promise<void> {
    await call('PUT /me/delegate', { body: { to: to.trim(), from: midnight(from), until: midnight(until, 1) } });
    await refreshSession();
  }
  const validate = (until: string) => !until || until >= form.getValues('from') || 'This comes before the first day.';
  return (
    <Form form={form} onSubmit={submit} submit="Set delegate">
      <p className="muted">
        Your delegate is asked in your place, and can read what they are asked about. You can still answer yourself.
        Requests that you already have go to them with the next reminder.
      </p>
      <Input name="to" label="Your delegate's mail address" type="email" autoComplete="off" required />
      <div className="columns">
        <Input name="from" label="First day" type="date" max="9999-12-31" hint="If empty, from now on." />
        <Input
          name="until"
          label="Last day"
          type="date"
          max="9999-12-30"
          rules={{ validate }}
          hint="If empty, until you end it."
        />
      </div>
    </Form>
  );
}

function CurrentDelegation({ delegation }: { delegation: Delegation }) {
  const end = useMutation({ mutationFn: () => call('DELETE /me/delegate'), onSuccess: refreshSession });
  return (
    <>
      <div role="status">
        <Note>
          <Away delegation={delegation} />
        </Note>
      </div>
      <ErrorNote error={end.error} />
      <div className="row end">
        <Button busy={end.isPending} onClick={() => end.mutate()}>
          End the delegation
        </Button>
      </div>
    </>
  );
}

function Delegate() {
  const delegation = delegationOf(useMe());
  return (
    <Card title="While you are away">
      {delegation ? <CurrentDelegation delegation={delegation} /> : <DelegateForm />}
    </Card>
  );
}

const THEMES: Record<Theme, string> = { system: 'As on this device', light: 'Light', dark: 'Dark' };

function Appearance() {
  const [chosen, setChosen] = useState(storedTheme);
  return (
    <Card title="Appearance">
      <div className="row themes" role="radiogroup" aria-label="Theme">
        {(Object.keys(THEMES) as Theme[]).map((theme) => (
          <label key={theme} className="check">
            <input
              type="radio"
              name="theme"
              checked={theme === chosen}
              onChange={() => (applyTheme(theme), setChosen(theme))}
            />
            {THEMES[theme]}
          </label>
        ))}
      </div>
    </Card>
  );
}

function Password({ email }: { email: string }) {
  const form = useForm({ defaultValues: { current: '', password: '' } });
  const needsCurrent = useRead('GET /session').data?.method === 'password';
  async function submit({ current, password }: { current: string; password: string }): Promise<void> {
    await call('PUT /users/:email/password', { params: { email }, body: { password, current: current || undefined } });
    form.reset();
    toast('Your password is changed, and your other sessions have ended.');
  }
  return (
    <Card title="Password">
      <Form form={form} onSubmit={submit} submit="Change password">
        <input hidden readOnly autoComplete="username" value={email} />
        <div className="columns">
          <Input
            name="current"
            label="Current password"
            type="password"
            autoComplete="current-password"
            required={needsCurrent}
            hint={!needsCurrent && 'Not needed within 15 minutes of signing in.'}
          />
          <Input
            name="password"
            label="New password"
            type="password"
            autoComplete="new-password"
            required
            hint="12 characters or more. A few words will do."
          />
        </div>
      </Form>
    </Card>
  );
}

export default function Account() {
  const { email, name, roles } = useMe();
  const hasPasswords = useRead('GET /sign-in').data?.methods.includes('password');
  return (
    <Page title="Your account" subtitle={[name, email, roles.join(', ')].filter(Boolean).join(' · ')} width="narrow">
      <Delegate />
      <Appearance />
      {hasPasswords && <Password email={email} />}
      <Credentials email={email} />
    </Page>
  );
}
