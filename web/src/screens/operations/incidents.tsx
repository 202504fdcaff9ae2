import { CircleCheck } from 'lucide-react';
import { usePages } from '../../api/hooks.ts';
import { DataTable, type Column } from '../../ui/data-table.tsx';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { IncidentCount } from './incident-count.tsx';
import { IncidentActions, IncidentSummary, type Incident } from './incident.tsx';
import './operations.css';

const COLUMNS: Column<Incident>[] = [
  { id: 'story', header: 'What happened', cell: (incident) => <IncidentSummary incident={incident} /> },
  { id: 'at', header: 'When', cell: ({ at }) => <Time at={at} /> },
  { id: 'settle', header: 'Actions', kind: 'actions', cell: (incident) => <IncidentActions incident={incident} /> },
];

const NONE = {
  open: ['Nothing needs you', 'Work that stalls shows here, and the administrator is told by mail.'],
  retried: ['None has been retried', 'Incidents that were retried, or that put themselves right, are kept here.'],
  dismissed: ['None has been dismissed', 'Incidents whose work was given up are kept here.'],
} as const;

export default function Incidents() {
  const [status, setStatus] = useUrlState<Incident['status']>('status', 'open');
  const pages = usePages('GET /incidents', 'incidents', { query: { status } }, { refetchInterval: 15_000 });
  const tabs = {
    open: (
      <>
        Open <IncidentCount />
      </>
    ),
    retried: 'Retried',
    dismissed: 'Dismissed',
  };
  const [title, words] = NONE[status] ?? NONE.open;
  const empty = (
    <Empty icon={CircleCheck} title={title}>
      {words}
    </Empty>
  );
  return (
    <Page title="Incidents" subtitle="Work that stalled, and waits for someone to look.">
      <Tabs label="Status" tabs={tabs} value={status} onChange={setStatus}>
        <Card flush>
          <div className="incidents">
            <Loaded query={pages}>
              {(rows) => (
                <DataTable label="Incidents" columns={COLUMNS} keyOf={({ id }) => id} {...{ rows, pages, empty }} />
              )}
            </Loaded>
          </div>
        </Card>
      </Tabs>
    </Page>
  );
}
