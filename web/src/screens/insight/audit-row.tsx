import { ChevronDown, ChevronUp } from 'lucide-react';
import { memo, useState } from 'react';
import { Link } from 'wouter';
import { AuditEntry } from '../../items/audit-entry.tsx';
import type { Entry } from '../../items/item.ts';
import { subjectOf, revealInvisible } from '../../items/plain-text.tsx';
import { Facts } from '../../ui/page.tsx';

export type ListedEntry = Entry & { itemSubject?: string };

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
export const AuditRow = memo(function AuditRow({ entry }: { entry: ListedEntry }) {
  const [isOpen, setOpen] = useState(false);
  const { itemId, itemSubject = '', folder, seq, erased, event } = entry;
  const Chevron = isOpen ? ChevronUp : ChevronDown;
  const isErased = erased || event === 'erase';
  return (
    <li>
      <AuditEntry entry={isOpen ? entry : { ...entry, changes: undefined, value: undefined, notes: [] }}>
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
