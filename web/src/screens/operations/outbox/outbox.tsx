import { Ban, Send } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { ResponseOf } from '../../../api/call.ts';
import { usePages, useRead } from '../../../api/hooks.ts';
import { useMe } from '../../../api/session.ts';
import { subjectOf } from '../../../items/plain-text.tsx';
import { useSelection } from '../../../settings/selection.ts';
import { DataTable, type Column } from '../../../ui/data-table.tsx';
import { Badge, Empty, Loaded } from '../../../ui/feedback.tsx';
import { formatCount, Time } from '../../../ui/format.tsx';
import { Card, Page } from '../../../ui/page.tsx';
import { Tabs } from '../../../ui/tabs.tsx';
import { useUrlState } from '../../../ui/url-state.ts';
import { Filters, useFilter, type Filter } from './filters.tsx';
import { KINDS, StatusBadge, STATUSES, type Message, type Status } from './message-status.tsx';
import { MessagePage } from './message.tsx';
import { BulkActions } from './actions.tsx';
import '../operations.css';

type Counts = ResponseOf<'GET /outbox/counts'>;

const LIVE = { refetchInterval: 15_000 };
const MAX_COUNTED_AS_SENT = 100_000;

function Subject({ message }: { message: Message }) {
  const [first, ...others] = message.recipients.map(({ address }) => address);
  return (
    <>
      <Link href={useSelection('message').hrefOf(message.id)}>{subjectOf(message)}</Link>
      <div className="muted small">
        {KINDS[message.kind]} to {first ?? 'nobody'}
        {others.length > 0 && ` and ${others.length} more`}
      </div>
    </>
  );
}

const COLUMNS: Column<Message>[] = [
  { id: 'subject', header: 'Message', kind: 'main', cell: (message) => <Subject message={message} /> },
  { id: 'status', header: 'Status', cell: (message) => <StatusBadge message={message} /> },
  { id: 'queued', header: 'Queued', cell: ({ createdAt }) => <Time at={createdAt} /> },
  {
    id: 'due',
    header: 'Next attempt',
    cell: ({ status, dueAt }) => status === 'queued' && dueAt && <Time at={dueAt} />,
  },
];

function Messages({ filter, status, counts }: { filter: Filter; status?: Status; counts?: Counts }) {
  const pages = usePages('GET /outbox', 'messages', { query: { ...filter, status } }, LIVE);
  // The selection is cleared when the filter or the tab changes.
  const list = JSON.stringify([filter, status]);
  const [ticks, setTicks] = useState({ list, keys: [] as string[] });
  const keys = ticks.list === list && !pages.isPlaceholderData ? ticks.keys : [];
  const onChange = (next: string[]) => setTicks({ list, keys: next });
  const chosen = pages.data?.filter(({ id }) => keys.includes(id)) ?? [];
  const empty = Object.values(filter).some(Boolean) ? (
    <Empty icon={Send} title="No message matches">
      A recipient, folder or transport must be given in full.
    </Empty>
  ) : (
    <Empty icon={Send} title={status ? `No message is ${status}` : 'Nothing has been sent yet'}>
      Requests, other mail, and calls to webhooks and connections all pass through here.
    </Empty>
  );
  return (
    <>
      <Card flush>
        <Loaded query={pages}>
          {(rows) => (
            <DataTable<Message>
              label="Messages"
              columns={COLUMNS}
              keyOf={({ id }) => id}
              selection={{ keys, onChange, nameOf: subjectOf }}
              {...{ rows, pages, empty }}
            />
          )}
        </Loaded>
      </Card>
      {chosen.length > 0 && (
        <BulkActions
          key={keys.join()}
          {...{ chosen, counts }}
          list={{ rows: pages.data ?? [], filter, status }}
          onDone={() => onChange([])}
        />
      )}
    </>
  );
}

function tabOf(status: Status, count = 0) {
  const [words, tone] = STATUSES[status];
  const number = `${formatCount(count)}${status === 'sent' && count >= MAX_COUNTED_AS_SENT ? '+' : ''}`;
  return (
    <>
      {words} {count > 0 && <Badge tone={status === 'failed' || status === 'held' ? tone : 'neutral'}>{number}</Badge>}
    </>
  );
}

function List() {
  const [tab, setTab] = useUrlState<Status | 'all'>('status', 'all');
  const filter = useFilter();
  const counts = useRead('GET /outbox/counts', { query: filter }, LIVE).data;
  const tabs = Object.fromEntries((Object.keys(STATUSES) as Status[]).map((one) => [one, tabOf(one, counts?.[one])]));
  const isAdmin = useMe().roles.includes('admin');
  const suppressions = isAdmin && (
    <Link className="button" href="/outbox/suppressions">
      <Ban size={16} aria-hidden />
      Suppression list
    </Link>
  );
  return (
    <Page
      title="Outbox"
      subtitle={
        isAdmin ? 'All outgoing mail, and calls to webhooks and connections.' : 'The mail that you have queued.'
      }
      actions={suppressions}
    >
      <Tabs label="Status" tabs={{ all: 'All', ...tabs }} value={tab} onChange={setTab}>
        <Filters filter={filter} />
        <Messages {...{ filter, counts }} status={tab === 'all' ? undefined : tab} />
      </Tabs>
    </Page>
  );
}

export default function Outbox() {
  const { selected, hrefOf } = useSelection('message');
  return selected ? <MessagePage key={selected} id={selected} back={hrefOf(null)} /> : <List />;
}
