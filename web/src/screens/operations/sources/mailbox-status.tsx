import { call, type ResponseOf } from '../../../api/call.ts';
import { StatusCard, type CheckResult } from '../../../settings/trials.tsx';
import { Badge } from '../../../ui/feedback.tsx';
import { counted, Time } from '../../../ui/format.tsx';
import { Facts } from '../../../ui/page.tsx';

export type Mailbox = ResponseOf<'GET /sources/:name'>;

const LEFT: Record<string, string> = {
  tooLarge: 'too large',
  unrouted: 'that no rule takes',
  unreadable: 'that the server will not hand over',
  untidied: 'stored, but not marked, moved or deleted',
};

const leftAt = ({ status }: Mailbox) => Object.entries<number>(status?.left ?? {}).filter(([, count]) => count > 0);

export function MailboxState({ doc }: { doc: Mailbox }) {
  if (doc.enabled === false) return <Badge>Paused</Badge>;
  if (doc.status?.failures) return <Badge tone="bad">Failing</Badge>;
  if (leftAt(doc).length > 0) return <Badge tone="warn">Mail left behind</Badge>;
  return doc.status?.lastPollAt ? <Badge tone="good">Working</Badge> : <Badge tone="info">Starting</Badge>;
}

export function MailboxStatus({ doc }: { doc: Mailbox }) {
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
