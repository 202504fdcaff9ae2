import { CircleCheck } from 'lucide-react';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { Link } from 'wouter';
import { call, urlOf, type ResponseOf } from '../../api/call.ts';
import { usePages, useWrite } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { DataTable, type Column } from '../../ui/data-table.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Badge, Empty, Loaded, Note } from '../../ui/feedback.tsx';
import { Form, Input } from '../../ui/form.tsx';
import { counted, Time } from '../../ui/format.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { toast, toastError } from '../../ui/toast.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { IncidentCount } from './incident-count.tsx';
import './operations.css';
import { isCall } from './outbox/message-status.tsx';

export type Incident = ResponseOf<'GET /incidents'>['incidents'][number];

const TITLES: Record<Incident['kind'], string> = {
  timer: 'A timer failed',
  answer: 'A request is stuck',
  outcome: 'A decision was not acted on',
  mail: 'Incoming mail was not taken',
  delivery: 'Outgoing mail needs attention',
  transport: 'Mail cannot go out',
  script: 'A script was interrupted',
  source: 'A mailbox needs attention',
  import: 'Files were not imported',
  webhook: 'Webhook calls failed',
  call: 'A call failed',
  family: 'News of a parent or child failed',
  schedule: 'A schedule failed',
  address: 'Two spellings of an address became one',
};

const DISMISSAL = {
  runs: 'Its work is left undone, and cannot be retried from here afterwards.',
  automatic: 'This puts nothing right. The work goes on being tried by itself.',
  none: 'Do this once you have dealt with it. Work that it holds back may then run again.',
};

/** The server ends the detail of an incident about outgoing mail with that message's path. */
const OUTBOX_PATH = / \(\/api\/outbox\/([\da-f-]{36})\)$/;

function IncidentSummary({ incident }: { incident: Incident }) {
  const { id, kind, status, count, folder, itemId, source, detail, retry } = incident;
  const outboxId = OUTBOX_PATH.exec(detail)?.[1];
  return (
    <div className="stack tight">
      <div className="row">
        <strong>{TITLES[kind]}</strong>
        {count > 1 && <Badge tone="warn">{counted(count, 'time')}</Badge>}
        {status === 'open' && retry === 'automatic' && <Badge tone="info">Retries by itself</Badge>}
      </div>
      <p className="prose muted">{detail.replace(OUTBOX_PATH, '')}</p>
      <div className="incident-links small">
        {itemId && <Link href={`/items/${itemId}`}>Open the item</Link>}
        {outboxId && <Link href={`/outbox?message=${outboxId}`}>Open the {isCall(kind) ? 'call' : 'message'}</Link>}
        {kind === 'mail' && (
          <a href={urlOf('GET /incidents/:id/raw', { params: { id } })} download>
            Download the mail
          </a>
        )}
        {source && <Link href={`/sources?source=${source}`}>Open the mailbox</Link>}
        {kind === 'import' && <Link href="/sources">Watched folders</Link>}
        {kind === 'call' && <Link href="/connections">Connections</Link>}
        {kind === 'transport' && <Link href="/transports">Transports</Link>}
        {folder && <Link href={`/folders?folder=${folder}`}>Folder {folder}</Link>}
      </div>
    </div>
  );
}

function EraseMail({ id }: { id: string }) {
  const form = useForm({ defaultValues: { reason: '' } });
  const [isAsking, setAsking] = useState(false);
  const close = () => setAsking(false);
  async function erase(body: { reason: string }): Promise<void> {
    await call('POST /incidents/:id/erase', { params: { id }, body });
    toast('The mail is erased.');
    close();
  }
  return (
    <>
      <Button variant="quiet" onClick={() => setAsking(true)}>
        Erase
      </Button>
      {isAsking && (
        <Dialog title="Erase this mail?" onClose={close}>
          <Note tone="warn">It never became an item, so this is the only copy here. Erasure cannot be undone.</Note>
          <Form form={form} submit="Erase for good" onSubmit={erase} onCancel={close}>
            <Input name="reason" label="Reason" required autoComplete="off" hint="It stays in the audit trail." />
          </Form>
        </Dialog>
      )}
    </>
  );
}

function IncidentActions({ incident: { id, kind, status, retry } }: { incident: Incident }) {
  const { mutateAsync, isPending } = useWrite('POST /incidents/:id/retry');
  const params = { id };
  const again = () =>
    mutateAsync({ params }).then(
      () => toast('It is being tried again. If that fails, there will be a new incident.'),
      toastError,
    );
  if (status !== 'open') return status === 'dismissed' && kind === 'mail' && <EraseMail id={id} />;
  return (
    <div className="row end">
      {retry === 'runs' && (
        <Button busy={isPending} onClick={() => void again()}>
          Retry
        </Button>
      )}
      <ConfirmButton
        variant="quiet"
        action="Dismiss"
        title={`Dismiss “${TITLES[kind]}”?`}
        onConfirm={() => call('POST /incidents/:id/dismiss', { params })}
      >
        {DISMISSAL[retry]}
      </ConfirmButton>
    </div>
  );
}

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
