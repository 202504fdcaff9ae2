import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { call } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { useMe } from '../../api/session.ts';
import { Credentials } from '../../people/credentials.tsx';
import { applyTheme, storedTheme, type Theme } from '../../shell/theme.ts';
import { Form, Input } from '../../ui/form.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { toast } from '../../ui/toast.tsx';
import './account.css';
import { Delegate } from './delegate.tsx';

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
