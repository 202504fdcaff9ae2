import { Cable } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { Login } from '../../../../src/model/login.ts';
import { call, type ResponseOf } from '../../api/call.ts';
import { revealInvisible } from '../../items/plain-text.tsx';
import { stepsOf } from '../../items/schema.ts';
import { withoutEmpty } from '../../settings/changes.ts';
import { collection, Collections } from '../../settings/collection.tsx';
import {
  distinctIn,
  errorUnlessIn,
  ExactInput,
  NameInput,
  Rows,
  SecretInput,
  Section,
  useFolderNames,
} from '../../settings/fields.tsx';
import { StatusCard, type CheckResult } from '../../settings/status-card.tsx';
import { Badge } from '../../ui/feedback.tsx';
import { Field } from '../../ui/form.tsx';
import { counted, Time } from '../../ui/format.tsx';
import { ListInput } from '../../ui/list-input.tsx';
import { Facts } from '../../ui/page.tsx';
import {
  LoginFields,
  loginFor,
  loginMethodOf,
  SECRETS_NOTE,
  withFormerLogins,
  type LoginMethod,
} from './server-fields.tsx';

type Connection = ResponseOf<'GET /connections/:name'>;

interface Values extends Pick<Connection, 'name' | 'url' | 'folders'> {
  headers: { name: string; value: string }[];
  way: LoginMethod;
  login: Partial<Login>;
}

const MAX_BODY_SHOWN = 500;

function Failures({ doc: { status } }: { doc: Connection }) {
  const { failed = 0, waiting = 0 } = status ?? {};
  if (failed + waiting === 0) return <Badge>None</Badge>;
  return (
    <>
      {failed > 0 && <Badge tone="bad">{counted(failed, 'call')} failed</Badge>}{' '}
      {waiting > 0 && <Badge tone="warn">{counted(waiting, 'call')} to be tried again</Badge>}
    </>
  );
}

function Status({ doc }: { doc: Connection }) {
  const { name } = doc;
  const last = doc.status?.last;
  const [path, setPath] = useState('');
  async function test(): Promise<CheckResult> {
    const { ok, reply, body } = await call('POST /connections/:name/test', { params: { name }, body: { path } });
    const text = typeof body === 'string' ? body : body === null ? '' : JSON.stringify(body);
    const words = (
      <>
        {ok ? 'It answered' : 'The call failed'}: {reply}{' '}
        <code className="prose">{revealInvisible(text.slice(0, MAX_BODY_SHOWN))}</code>
      </>
    );
    return [ok ? 'good' : 'bad', words];
  }
  return (
    <StatusCard checks={{ Test: test }}>
      <Facts
        of={[
          ['Failures', <Failures key="failures" doc={doc} />],
          [
            'Last failure',
            last && (
              <>
                <Link href={`/outbox?message=${last.id}`}>{revealInvisible(last.reply)}</Link>, <Time at={last.at} />
              </>
            ),
          ],
          [
            'Calls',
            <Link key="calls" href={`/outbox?recipient=${name}`}>
              See them in the outbox
            </Link>,
          ],
        ]}
      />
      <Field label="Path to test" hint="Optional. The test sends one GET to this path below the address.">
        {(control) => (
          <input {...control} spellCheck={false} value={path} onChange={({ target }) => setPath(target.value.trim())} />
        )}
      </Field>
    </StatusCard>
  );
}

const distinctHeaders = distinctIn(({ headers }: Values) => headers.map(({ name }) => name));

function Fields({ isNew }: { isNew: boolean }) {
  const folders = useFolderNames();
  return (
    <>
      <Section title="Service" about="Every call goes to this address, or to one below it.">
        {isNew && <NameInput hint="Scripts call it by this name. It cannot be changed later." />}
        <ExactInput
          name="url"
          label="Address"
          required
          inputMode="url"
          placeholder="https://"
          hint="Auditors can see it, so put no secret in it."
        />
        <ListInput
          name="folders"
          label="Folders that may call it"
          placeholder="None"
          suggestions={folders}
          errorOf={errorUnlessIn(folders, 'folder')}
        />
      </Section>
      <Section title="Login" about={SECRETS_NOTE}>
        <LoginFields optional oauthHasNoUser />
      </Section>
      <Section title="Headers" about="They go with every call. Their values are secrets, such as an API key.">
        <Rows name="headers" noun="header" blank={{ name: '', value: '' }}>
          {(at) => (
            <>
              <ExactInput name={`${at}.name`} label="Header" required rules={distinctHeaders} />
              <SecretInput name={`${at}.value`} label="Value" required />
            </>
          )}
        </Rows>
      </Section>
    </>
  );
}

const connections = collection<Connection, Values>({
  key: 'connection',
  noun: 'connection',
  heading: 'Connections',
  icon: Cable,
  purpose: 'A workflow can call another system, and act on its answer.',
  list: async () => (await call('GET /connections')).connections,
  read: (name) => call('GET /connections/:name', { params: { name } }),
  put: (name, body) => call('PUT /connections/:name', { params: { name }, body }),
  removal: {
    effect: 'Calls that are waiting fail, as do scripts that still call it, and its secrets are lost.',
    remove: (name) => call('DELETE /connections/:name', { params: { name } }),
  },
  valuesOf: ({ name, url, folders, headers = {}, login, former } = { name: '', url: '', folders: [] }) => ({
    name,
    url,
    folders,
    headers: Object.entries(headers).map(([header, value]) => ({ name: header, value })),
    way: loginMethodOf(login),
    login: withFormerLogins(login, former),
  }),
  bodyOf: ({ url, folders, headers, way, login }) => ({
    url,
    folders,
    headers: withoutEmpty(Object.fromEntries(headers.map(({ name, value }) => [name, value]))),
    login: withoutEmpty(loginFor(way, way === 'oauth' ? { ...login, user: undefined } : login)),
  }),
  fieldAt(pointer, { headers }) {
    const steps = stepsOf(pointer);
    if (steps[0] !== 'headers') return steps.join('.');
    return `headers.${headers.findIndex(({ name }) => name === steps[1])}.value`;
  },
  summary: ({ url }) => url,
  columns: [
    { id: 'folders', header: 'Folders', cell: ({ folders }) => counted(folders.length, 'folder') },
    { id: 'failures', header: 'Failures', cell: (doc) => <Failures doc={doc} /> },
  ],
  Status,
  Fields,
});

export default function Connections() {
  return <Collections title="Connections" subtitle="Other systems that workflows may call." of={[connections]} />;
}
