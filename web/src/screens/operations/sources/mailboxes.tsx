import { MailOpen } from 'lucide-react';
import { call, type ResponseOf } from '../../../api/call.ts';
import { withoutEmpty } from '../../../settings/changes.ts';
import { collection } from '../../../settings/collection.tsx';
import {
  Choice,
  ExactInput,
  FolderSelect,
  IntegerInput,
  NameInput,
  Section,
  useText,
} from '../../../settings/fields.tsx';
import { StatusCard, type CheckResult } from '../../../settings/status-card.tsx';
import { Badge, Note } from '../../../ui/feedback.tsx';
import { Checkbox, Input } from '../../../ui/form.tsx';
import { counted, formatCount, Time } from '../../../ui/format.tsx';
import { Facts } from '../../../ui/page.tsx';
import {
  LoginFields,
  loginFor,
  loginMethodOf,
  SECRETS_NOTE,
  ServerFields,
  withFormerLogins,
  type LoginMethod,
} from '../server-fields.tsx';

type Mailbox = ResponseOf<'GET /sources/:name'>;

const LEFT: Record<string, string> = {
  tooLarge: 'too large',
  unrouted: 'that no rule takes',
  unreadable: 'that the server will not hand over',
  untidied: 'stored, but not marked, moved or deleted',
  deleted: 'that someone has deleted',
};

const leftAt = ({ status }: Mailbox) => Object.entries<number>(status?.left ?? {}).filter(([, count]) => count > 0);

function MailboxState({ doc }: { doc: Mailbox }) {
  if (doc.enabled === false) return <Badge>Paused</Badge>;
  if (doc.status?.failures) return <Badge tone="bad">Failing</Badge>;
  if (leftAt(doc).some(([reason]) => reason !== 'deleted')) return <Badge tone="warn">Mail left behind</Badge>;
  return doc.status?.lastPollAt ? <Badge tone="good">Working</Badge> : <Badge tone="info">Starting</Badge>;
}

function MailboxStatus({ doc }: { doc: Mailbox }) {
  const [{ status, enabled = true }, params] = [doc, { name: doc.name }];
  async function test(): Promise<CheckResult> {
    const { ok, error, messages, mailboxes } = await call('POST /sources/:name/test', { params });
    const others = mailboxes.length > 0 ? ` The account has: ${mailboxes.join(', ')}.` : '';
    return ok
      ? ['good', `Signed in. The mailbox holds ${counted(messages ?? 0, 'message')}.${others}`]
      : ['bad', `The test failed: ${error}${others}`];
  }
  async function poll(): Promise<CheckResult> {
    const { finished, status: now } = await call('POST /sources/:name/poll', { params });
    if (!finished) return ['info', 'It is still fetching, and goes on by itself.'];
    return now.failures
      ? ['bad', now.lastError]
      : ['good', `Done, with ${counted(now.taken - (status?.taken ?? 0), 'new message')}.`];
  }
  return (
    <StatusCard checks={{ Test: test, ...(enabled && { 'Fetch now': poll }) }}>
      <Facts
        of={[
          ['State', <MailboxState key="state" doc={doc} />],
          ['Last checked', status?.lastPollAt && <Time at={status.lastPollAt} />],
          ['Taken so far', counted(status?.taken ?? 0, 'message')],
          [
            'Left there',
            leftAt(doc)
              .map(([reason, count]) => `${counted(count, 'message')} ${LEFT[reason]}`)
              .join('; '),
          ],
          [
            'Last error',
            status?.lastErrorAt && (
              <>
                {status.lastError}{' '}
                <span className="muted">
                  (<Time at={status.lastErrorAt} />)
                </span>
              </>
            ),
          ],
        ]}
      />
    </StatusCard>
  );
}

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
