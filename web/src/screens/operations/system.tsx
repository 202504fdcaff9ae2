import { Server } from 'lucide-react';
import type { ResponseOf } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { DataTable, type Column } from '../../ui/data-table.tsx';
import { Badge, Empty, Loaded, Note } from '../../ui/feedback.tsx';
import { counted, formatCount, Time } from '../../ui/format.tsx';
import { Card, Page } from '../../ui/page.tsx';
import './operations.css';

type Site = ResponseOf<'GET /nodes'>;
type Node = Site['nodes'][number];

const DUTIES = {
  api: ['API and console', 'Nobody can use the API or this console.'],
  'mail-in': ['Incoming mail', 'No mail is taken in.'],
  timers: ['Timers', 'No reminder or deadline fires.'],
  'mail-out': ['Outgoing mail', 'Mail and webhook calls wait in the outbox.'],
} as const;

const QUEUES: Record<string, string> = { inbox: 'Incoming mail', timers: 'Timers', outbox: 'Outgoing mail' };
const [MAX_COUNTED, LATE_SECONDS] = [100_000, 60];

const COLUMNS: Column<Node>[] = [
  {
    id: 'name',
    header: 'Node',
    kind: 'main',
    cell: ({ name, duties }) => (
      <>
        <strong>{name}</strong>
        <div className="muted small">{duties.map((duty) => DUTIES[duty][0]).join(' · ')}</div>
      </>
    ),
  },
  { id: 'version', header: 'Version', cell: ({ version }) => version },
  { id: 'started', header: 'Started', cell: ({ startedAt }) => <Time at={startedAt} /> },
  { id: 'seen', header: 'Last seen', cell: ({ seenAt }) => <Time at={seenAt} /> },
];

function Backlog({ queue, due, seconds }: Site['backlogs'][number]) {
  const wait =
    seconds < 7200 ? counted(Math.round(seconds / 60), 'minute') : counted(Math.round(seconds / 3600), 'hour');
  return (
    <div className="card card-body stack tight backlog">
      <h2>{QUEUES[queue] ?? queue}</h2>
      <p>
        <strong className="number">
          {formatCount(due)}
          {due >= MAX_COUNTED && '+'}
        </strong>{' '}
        <span className="muted">due</span>
      </p>
      <div>
        {seconds < LATE_SECONDS ? <Badge tone="good">Keeping up</Badge> : <Badge tone="warn">{wait} behind</Badge>}
      </div>
    </div>
  );
}

export default function System() {
  const query = useRead('GET /nodes', {}, { refetchInterval: 5000 });
  const empty = <Empty icon={Server} title="No node has reported yet" />;
  return (
    <Page title="System" subtitle="The servers that are running, and the work that waits for them.">
      <Loaded query={query}>
        {({ nodes, unattended, backlogs }) => (
          <>
            {unattended.map((duty) => (
              <Note key={duty} tone="bad">
                No running node has the duty <code>{duty}</code>. {DUTIES[duty][1]}
              </Note>
            ))}
            {new Set(nodes.map(({ version }) => version)).size > 1 && (
              <Note tone="warn">The nodes run different versions.</Note>
            )}
            <div className="columns">
              {backlogs.map((backlog) => (
                <Backlog key={backlog.queue} {...backlog} />
              ))}
            </div>
            <Card title="Nodes" flush>
              <DataTable label="Running nodes" columns={COLUMNS} rows={nodes} keyOf={({ id }) => id} empty={empty} />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}
