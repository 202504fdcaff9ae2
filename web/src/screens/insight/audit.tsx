import { ChevronDown, ChevronUp, Download, ScrollText, ShieldCheck } from 'lucide-react';
import { memo, useState } from 'react';
import { Link, useSearchParams } from 'wouter';
import { urlOf, type CallInput } from '../../api/call.ts';
import { usePages } from '../../api/hooks.ts';
import { AuditEntry } from '../../items/audit-entry.tsx';
import type { Entry } from '../../items/item.ts';
import { revealInvisible, subjectOf } from '../../items/plain-text.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Empty, Loaded, Note } from '../../ui/feedback.tsx';
import { FilterInput, FilterSelect, FolderFilter, PeriodFilter, usePeriod } from '../../ui/filters.tsx';
import { Card, Facts, Page } from '../../ui/page.tsx';
import { ShowMore } from '../../ui/show-more.tsx';
import { CheckpointDialog, VerifyDialog } from './verify.tsx';
import './audit.css';

type ListedEntry = Entry & { itemSubject?: string };

export const RESULTS: Record<Entry['result'], string> = {
  applied: 'Carried out',
  recorded: 'Only recorded',
  refused: 'Refused',
  failed: 'Failed',
  ignored: 'Ignored',
};

function Details({ entry: { itemSubject: _subject, ...entry } }: { entry: ListedEntry }) {
  const { seq, at, result, row, workflow, version, mail, hash } = entry;
  return (
    <div className="entry-box stack">
      <Facts
        of={[
          ['Entry', `No. ${seq}`],
          ['Exact time', `${at.replace('T', ' ').replace('Z', '')} UTC`],
          ['Result', RESULTS[result]],
          ['Workflow', workflow && `${workflow.name}, version ${workflow.version}`],
          ['Row of the table', row],
          ['Version of the item', version],
          ['Mail', mail && revealInvisible(`“${mail.subject}” from ${mail.from ?? 'an unknown sender'}`)],
          ['Fingerprint', <code key="hash">{hash}</code>],
        ]}
      />
      <details>
        <summary className="muted">The whole record, as it is exported</summary>
        <pre className="prose">{revealInvisible(JSON.stringify(entry, null, 2))}</pre>
      </details>
    </div>
  );
}

/** Shows who did what. The changes and the evidence are rendered only when the row is expanded. */
const AuditRow = memo(function AuditRow({ entry }: { entry: ListedEntry }) {
  const [isOpen, setOpen] = useState(false);
  const { itemId, itemSubject = '', folder, seq, erased, event } = entry;
  const Chevron = isOpen ? ChevronUp : ChevronDown;
  const isErased = erased || event === 'erase';
  return (
    <li>
      <AuditEntry entry={entry} isBrief={!isOpen}>
        <div className="audit-foot small">
          <span className="muted truncate">
            {folder ?? 'Administration'}
            {itemId && ' · '}
            {itemId && (
              <Link href={`/items/${itemId}`}>
                <bdi>{isErased ? 'An erased item' : subjectOf({ subject: itemSubject })}</bdi>
              </Link>
            )}
          </span>
          <button
            type="button"
            aria-expanded={isOpen}
            aria-label={`Details of entry ${seq}`}
            onClick={() => setOpen(!isOpen)}
          >
            Details <Chevron size={13} aria-hidden />
          </button>
        </div>
        {isOpen && <Details entry={entry} />}
      </AuditEntry>
    </li>
  );
});

type Filters = Omit<NonNullable<CallInput<'GET /audit/export'>['query']>, 'format'>;

const EVENTS = {
  onCreate: 'Submissions',
  onReceive: 'Answers and replies',
  onChange: 'Edits and moves',
  onTimer: 'Timers',
  onChild: 'News of children',
  onParent: 'News of parents',
  onResult: 'Results of calls',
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
  list: 'Changes to lists',
  connection: 'Changes to connections',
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
