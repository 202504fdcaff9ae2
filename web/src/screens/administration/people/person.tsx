import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { call } from '../../../api/call.ts';
import { useRead } from '../../../api/hooks.ts';
import { useMe } from '../../../api/session.ts';
import { Credentials } from '../../../people/credentials.tsx';
import { Editor, useStored } from '../../../settings/editor.tsx';
import { useFocusNewPage, useSelection } from '../../../settings/selection.ts';
import { Button } from '../../../ui/button.tsx';
import { ConfirmButton } from '../../../ui/confirm-button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Loaded, Note } from '../../../ui/feedback.tsx';
import { Form, Input } from '../../../ui/form.tsx';
import { Page } from '../../../ui/page.tsx';
import { toast } from '../../../ui/toast.tsx';
import { PersonFields } from './fields.tsx';
import { PERSON, type User } from './values.ts';

function SetPassword({ email, onClose }: { email: string; onClose(this: void): void }) {
  const form = useForm({ defaultValues: { password: '' } });
  async function save(body: { password: string }): Promise<void> {
    await call('PUT /users/:email/password', { params: { email }, body });
    toast('The password is set.');
    onClose();
  }
  return (
    <Dialog title="Set a password" onClose={onClose}>
      <p className="muted">
        This signs {email} out everywhere. What they do with it is marked in the audit trail as something that you could
        have done.
      </p>
      <Form form={form} submit="Set the password" onSubmit={save} onCancel={onClose}>
        <Input
          name="password"
          label="New password"
          autoComplete="off"
          spellCheck={false}
          required
          hint="At least 12 characters. It is shown, so that you can pass it on."
        />
      </Form>
    </Dialog>
  );
}

function Actions({ user: { email, name, active } }: { user: User }) {
  const [isSetting, setSetting] = useState(false);
  const methods: string[] = useRead('GET /sign-in').data?.methods ?? [];
  const params = { email };
  const toggle = async () =>
    call('PUT /users/:email', { params, body: { ...(await PERSON.read(email)), active: !active } });
  const action = active ? 'Deactivate' : 'Reactivate';
  return (
    <>
      {active && methods.includes('password') && <Button onClick={() => setSetting(true)}>Set a password</Button>}
      {methods.includes('oidc') && (
        <ConfirmButton
          action="Reset single sign-on"
          title="Release this account from its identity?"
          onConfirm={() => call('DELETE /users/:email/identity', { params })}
        >
          Whoever next signs in at the provider as {email} gets this account.
        </ConfirmButton>
      )}
      <ConfirmButton
        {...{ action }}
        variant={active ? 'danger' : undefined}
        harmless={!active}
        title={`${action} ${name || email}?`}
        onConfirm={toggle}
      >
        {active
          ? 'They can no longer sign in or answer, and their sessions and tokens end for good. A request that cannot pass without them becomes an incident.'
          : 'They get their roles back, and can sign in again. Their old tokens stay revoked.'}
      </ConfirmButton>
      {isSetting && <SetPassword email={email} onClose={() => setSetting(false)} />}
    </>
  );
}

export function Person({ email }: { email: string }) {
  const query = useStored('person', email, PERSON.read);
  const [{ data }, me, { hrefOf }] = [query, useMe(), useSelection('person')];
  useFocusNewPage();
  return (
    <Page
      title={data?.name || email}
      subtitle={data?.name && data.email}
      back={{ href: hrefOf(null), label: 'People' }}
      actions={data && data.email !== me.email && <Actions user={data} />}
    >
      <Loaded query={query}>
        {(user) => (
          <>
            {!user.active && (
              <Note tone="warn">This person is deactivated. They cannot sign in, and are asked nothing.</Note>
            )}
            <Editor of={PERSON} doc={user}>
              <PersonFields isNew={false} />
            </Editor>
            {user.active && <Credentials email={user.email} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

export function NewPerson() {
  const { hrefOf, open } = useSelection('person');
  useFocusNewPage();
  return (
    <Page title="Add a person" back={{ href: hrefOf(null), label: 'People' }}>
      <Editor of={PERSON} submit="Add the person" onSaved={({ email }) => open(email)} onCancel={() => open(null)}>
        <PersonFields isNew />
      </Editor>
    </Page>
  );
}
