import { useState } from 'react';
import { get, useForm, useWatch } from 'react-hook-form';
import { call } from '../../../api/call.ts';
import { useRead } from '../../../api/hooks.ts';
import { useMe } from '../../../api/session.ts';
import { Credentials } from '../../../settings/credentials.tsx';
import { Editor, useStored } from '../../../settings/editor.tsx';
import { addressError, Choice, distinctIn, ExactInput, PersonInput, Rows, Section } from '../../../settings/fields.tsx';
import { useFocusNewPage, useSelection } from '../../../settings/selection.ts';
import { Button } from '../../../ui/button.tsx';
import { ConfirmButton } from '../../../ui/confirm-button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Loaded, Note } from '../../../ui/feedback.tsx';
import { Checkbox, Form, Input } from '../../../ui/form.tsx';
import { ListInput } from '../../../ui/list-input.tsx';
import { Page } from '../../../ui/page.tsx';
import { toast } from '../../../ui/toast.tsx';
import { PERSON, ROLES, type Property, type User, type Values } from './values.ts';

const KINDS = { text: 'Text', number: 'Number', json: 'Other, as JSON' };

function valueError({ kind, text }: Property): string | undefined {
  if (kind === 'text') return undefined;
  if (kind === 'number')
    return /^\s*-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?\s*$/i.test(text) ? undefined : 'Write it like 1250.50.';
  try {
    JSON.parse(text);
    return undefined;
  } catch {
    return 'Write it like true or ["a", "b"].';
  }
}

function Properties() {
  const names = distinctIn(({ properties }: Values) => properties.map(({ name }) => name));
  return (
    <Rows name="properties" noun="property" blank={{ name: '', kind: 'text', text: '' }}>
      {(at) => (
        <>
          <ExactInput name={`${at}.name`} label="Property" required rules={names} />
          <Choice name={`${at}.kind`} label="Kind" of={KINDS} />
          <Input
            name={`${at}.text`}
            label="Value"
            autoComplete="off"
            rules={{ validate: (_, values) => valueError(get(values, at) as Property) }}
          />
        </>
      )}
    </Rows>
  );
}

function PersonFields({ isNew }: { isNew: boolean }) {
  const [email, siteRoles, delegate] = useWatch<Values, ['email', 'siteRoles', 'delegate']>({
    name: ['email', 'siteRoles', 'delegate'],
  });
  const isMe = useMe().email === email && !isNew;
  const afterStart = (until: string, { delegate: given }: Partial<Values>) =>
    !until || until > (given?.from ?? '') || 'This must come after the start.';
  return (
    <>
      <Section
        title="Profile"
        about="Mail from any of their addresses counts as theirs. They sign in with the main one."
      >
        <div className="columns">
          {isNew && (
            <ExactInput
              name="email"
              label="Main address"
              inputMode="email"
              required
              rules={{ validate: addressError }}
            />
          )}
          <Input name="name" label="Name" autoComplete="off" />
        </div>
        <ListInput name="aliases" label="Other addresses" errorOf={addressError} />
        <PersonInput name="manager" label="Manager" />
      </Section>
      <Section title="Roles" about="Folders and tables give rights to roles, and ask those who hold them.">
        <ListInput name="roles" label="Roles in your workflows" placeholder="finance" />
        <fieldset>
          <legend>Rights over the whole site</legend>
          <div className="columns">
            {Object.entries(ROLES).map(([role, meaning]) => (
              <Checkbox key={role} name="siteRoles" value={role} label={role} hint={meaning} />
            ))}
          </div>
        </fieldset>
        {isMe && !siteRoles.includes('admin') && (
          <Note tone="warn">This is you. Without the role admin, you cannot come back to this page.</Note>
        )}
      </Section>
      <Section title="While away" about="The delegate is asked in this person’s place.">
        <PersonInput name="delegate.to" label="Delegate" />
        {delegate.to && (
          <div className="columns">
            <Input name="delegate.from" type="datetime-local" label="From" hint="If empty, from now." />
            <Input
              name="delegate.until"
              type="datetime-local"
              label="Until"
              hint="If empty, with no end."
              rules={{ validate: afterStart }}
            />
          </div>
        )}
      </Section>
      <Section
        title="Properties"
        about="Facts that tables can use, such as a cost centre or an approval limit. The person can read them."
      >
        <Properties />
      </Section>
    </>
  );
}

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
