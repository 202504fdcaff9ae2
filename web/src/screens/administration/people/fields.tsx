import { get, useWatch } from 'react-hook-form';
import { useMe } from '../../../api/session.ts';
import { Choice, distinctIn, ExactInput, addressError, PersonInput, Rows, Section } from '../../../settings/fields.tsx';
import { Note } from '../../../ui/feedback.tsx';
import { Checkbox, Input } from '../../../ui/form.tsx';
import { ListInput } from '../../../ui/list-input.tsx';
import { ROLES, type Property, type Values } from './values.ts';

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

export function PersonFields({ isNew }: { isNew: boolean }) {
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
