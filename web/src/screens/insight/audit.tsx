import { Download, ScrollText, ShieldCheck } from 'lucide-react';
import { useState } from 'react';
import { Link, useSearchParams } from 'wouter';
import { urlOf, type Input } from '../../api/call.ts';
import { usePages } from '../../api/hooks.ts';
import { FolderFilter } from '../../ui/folder-filter.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Empty, Loaded, Note } from '../../ui/feedback.tsx';
import { FilterInput } from '../../ui/filter-input.tsx';
import { FilterSelect } from '../../ui/filter-select.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { PeriodFilter, usePeriod } from '../../ui/period.tsx';
import { ShowMore } from '../../ui/show-more.tsx';
import { AuditRow, RESULTS, type ListedEntry } from './audit-row.tsx';
import './audit.css';
import { CheckpointDialog } from './checkpoint.tsx';
import { VerifyDialog } from './verify.tsx';

type Filters = Omit<NonNullable<Input<'GET /audit/export'>['query']>, 'format'>;

const EVENTS = {
  onCreate: 'Submissions',
  onReceive: 'Answers and replies',
  onChange: 'Edits and moves',
  onTimer: 'Timers',
  onDelete: 'Deletions',
  reassign: 'Reassignments',
  migrate: 'Migrations',
  delivery: 'Mail problems',
  erase: 'Erasures',
  hold: 'Legal holds',
  'sign-in': 'Sign-ins',
  user: 'Changes to people',
  token: 'Changes to tokens',
  password: 'Changes to passwords',
  folder: 'Changes to folders',
  workflow: 'Changes to workflows',
};

function useFilters(): Filters {
  const [search] = useSearchParams();
  const given = ['item', 'folder', 'actor', 'event', 'result'].map((name) => [name, search.get(name)?.trim()]);
  return { ...(Object.fromEntries(given) as Filters), ...usePeriod() };
}

function ExportDialog({ filters, onClose }: { filters: Filters; onClose(this: void): void }) {
  const link = (format: 'csv' | 'jsonl', words: string) => (
    <a className="button" href={urlOf('GET /audit/export', { query: { ...filters, format } })} download>
      <Download size={16} aria-hidden />
      {words}
    </a>
  );
  return (
    <Dialog title="Export the audit trail" onClose={onClose}>
      <p>The file holds every entry that matches your filters, oldest first, with times in UTC.</p>
      <div className="columns">
        {link('csv', 'CSV, for a spreadsheet')}
        {link('jsonl', 'JSON Lines, for a program')}
      </div>
    </Dialog>
  );
}

function Entries({ filters }: { filters: Filters }) {
  const order = useSearchParams()[0].get('order') === 'oldest' ? 'oldest' : 'newest';
  const pages = usePages('GET /audit', 'entries', { query: { ...filters, order, subjects: 'true' } });
  return (
    <Loaded query={pages}>
      {(entries) => (
        <Card flush>
          {entries.length === 0 && (
            <Empty icon={ScrollText} title="No entry matches">
              {filters.actor && 'A person is found by their whole address. '}
              <Link href="/audit">Clear the filters</Link>
            </Empty>
          )}
          <ol className="audit-list" aria-label="Entries" aria-busy={pages.isPlaceholderData}>
            {entries.map((entry) => (
              <AuditRow key={entry.seq} entry={entry as ListedEntry} />
            ))}
          </ol>
          <ShowMore pages={pages} />
        </Card>
      )}
    </Loaded>
  );
}

export default function AuditExplorer() {
  const filters = useFilters();
  const [dialog, setDialog] = useState<'verify' | 'checkpoint' | 'export'>();
  const onClose = () => setDialog(undefined);
  const actions = (
    <>
      <Button icon={Download} onClick={() => setDialog('export')}>
        Export
      </Button>
      <Button onClick={() => setDialog('checkpoint')}>Checkpoint</Button>
      <Button variant="primary" icon={ShieldCheck} onClick={() => setDialog('verify')}>
        Verify
      </Button>
    </>
  );
  return (
    <Page
      title="Audit trail"
      subtitle="Who did what, and when. Entries are sealed, so that a later change shows."
      actions={actions}
    >
      <div className="list-filters" role="search" aria-label="Filters">
        <FilterInput name="actor" label="Person" placeholder="Their address" />
        <FolderFilter />
        <FilterSelect name="event" label="Event" options={[['', 'All events'], ...Object.entries(EVENTS)]} />
        <FilterSelect name="result" label="Result" options={[['', 'All results'], ...Object.entries(RESULTS)]} />
        <PeriodFilter />
        <FilterSelect
          name="order"
          label="Order"
          options={[
            ['', 'Newest first'],
            ['oldest', 'Oldest first'],
          ]}
        />
      </div>
      {filters.item && (
        <Note>
          <p>
            These are the entries of one item. <Link href="/audit">Show all</Link>
          </p>
        </Note>
      )}
      <Entries filters={filters} />
      {dialog === 'verify' && <VerifyDialog onClose={onClose} />}
      {dialog === 'checkpoint' && <CheckpointDialog onClose={onClose} />}
      {dialog === 'export' && <ExportDialog filters={filters} onClose={onClose} />}
    </Page>
  );
}
