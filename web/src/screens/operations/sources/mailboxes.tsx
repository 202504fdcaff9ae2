import { MailOpen } from 'lucide-react';
import { call } from '../../../api/call.ts';
import { withoutEmpty } from '../../../settings/changes.ts';
import { collection } from '../../../settings/collection.tsx';
import {
  Choice,
  ExactInput,
  FolderSelect,
  NameInput,
  Section,
  useText,
  IntegerInput,
} from '../../../settings/fields.tsx';
import { Note } from '../../../ui/feedback.tsx';
import { Checkbox, Input } from '../../../ui/form.tsx';
import { formatCount, Time } from '../../../ui/format.tsx';
import {
  loginFor,
  LoginFields,
  SECRETS_NOTE,
  ServerFields,
  loginMethodOf,
  withFormerLogins,
  type LoginMethod,
} from '../server-fields.tsx';
import { MailboxState, MailboxStatus, type Mailbox } from './mailbox-status.tsx';

const AFTER = { keep: 'Leave it as it is', markRead: 'Mark it as read', move: 'Move it', delete: 'Delete it' };

function Fields({ isNew }: { isNew: boolean }) {
  const [after, since] = [useText('after'), useText('since')];
  return (
    <>
      <Section title="Server" about="The IMAP server that holds the mailbox.">
        {isNew && <NameInput />}
        <ServerFields example="imap.example.com" />
      </Section>
      <Section title="Account" about={SECRETS_NOTE}>
        <LoginFields />
      </Section>
      <Section title="Mail" about="A message is marked, moved or deleted only after it is safely stored here.">
        <div className="columns">
          <ExactInput name="mailbox" label="Take it from" placeholder="INBOX" />
          <FolderSelect name="folder" label="Put it in" none="Wherever the routing rules say" />
        </div>
        <div className="columns">
          <Choice name="after" label="Afterwards" of={AFTER} />
          {after === 'move' && <ExactInput name="moveTo" label="Move it to" required />}
        </div>
        <Checkbox
          name="trusted"
          label="Believe what its host says of senders"
          hint="In relay mode. Whoever can save or move mail into this mailbox can then answer requests as anyone."
        />
        <Input name="since" type="date" label="Ignore mail from before" />
        {isNew && !since && (
          <Note tone="warn">
            With no date, all the mail that is there is taken, read or not, and the folder’s workflow acts on each
            message.
          </Note>
        )}
      </Section>
      <Section title="Fetching">
        <Checkbox name="enabled" label="Fetch mail" hint="To test the settings first, leave this off." />
        <Checkbox name="idle" label="Stay connected, to hear of new mail at once" />
        <div className="columns">
          <IntegerInput name="pollSeconds" label="Seconds between checks" placeholder="60" />
          <IntegerInput name="timeoutSeconds" label="Seconds to wait for an answer" placeholder="60" />
        </div>
      </Section>
    </>
  );
}

export const mailboxes = collection<Mailbox, Partial<Mailbox> & { way: LoginMethod }>({
  key: 'source',
  noun: 'mailbox',
  heading: 'Mailboxes',
  icon: MailOpen,
  purpose: 'Buckslip can fetch mail from an IMAP mailbox that you already have.',
  list: async () => (await call('GET /sources')).sources,
  read: (name) => call('GET /sources/:name', { params: { name } }),
  put: (name, body) => call('PUT /sources/:name', { params: { name }, body }),
  removal: {
    effect: 'Its items stay. What it has taken is forgotten, so to stop for a while, switch off “Fetch mail” instead.',
    remove: (name) => call('DELETE /sources/:name', { params: { name } }),
  },
  valuesOf: (doc) => ({
    after: 'keep',
    idle: true,
    enabled: true,
    ...doc,
    folder: doc?.folder ?? '',
    login: withFormerLogins(doc?.login, doc?.former),
    way: doc ? loginMethodOf(doc.login) : 'password',
  }),
  bodyOf: ({ way, login, moveTo, ...rest }) =>
    withoutEmpty({ ...rest, login: loginFor(way, login), moveTo: rest.after === 'move' ? moveTo : '' }) as object,
  summary: ({ login, host }) => `${login.user} at ${host}`,
  columns: [
    { id: 'folder', header: 'Goes to', cell: ({ folder }) => folder ?? 'Routing rules' },
    { id: 'taken', header: 'Taken', kind: 'number', cell: ({ status }) => formatCount(status?.taken ?? 0) },
    {
      id: 'checked',
      header: 'Last checked',
      cell: ({ status }) => (status?.lastPollAt ? <Time at={status.lastPollAt} /> : 'Never'),
    },
    { id: 'state', header: 'State', cell: (doc) => <MailboxState doc={doc} /> },
  ],
  Status: MailboxStatus,
  Fields,
});
