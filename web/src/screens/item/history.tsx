import { useState } from 'react';
import type { JsonObject } from '../../../../src/model/json.ts';
import type { ResponseOf } from '../../api/call.ts';
import { usePages } from '../../api/hooks.ts';
import { AuditEntry } from '../../items/audit-entry.tsx';
import type { Entry } from '../../items/item.ts';
import { toneOf } from '../../items/state-badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Badge, Loaded, type Tone } from '../../ui/feedback.tsx';
import { counted } from '../../ui/format.tsx';

type RowResult = ResponseOf<'GET /items/:id/explanation'>['events'][number]['rows'][number];
export type Event = Entry & { rows: RowResult[] };

const ROW_RESULTS: Record<RowResult['verdict'], [Tone, string]> = {
  fired: ['good', 'Fired'],
  ran: ['good', 'Ran'],
  undone: ['bad', 'Undone'],
  passed: ['warn', 'Passed over'],
  skipped: ['neutral', 'Skipped'],
  unreached: ['neutral', 'Not reached'],
  other: ['neutral', 'No part'],
};

/** The rows are rendered only on request, since a table may have thousands. */
function Why({ rows }: { rows: RowResult[] }) {
  const [extent, setExtent] = useState<'none' | 'involved' | 'all'>('none');
  const involved = rows.filter(({ verdict }) => verdict !== 'other');
  if (involved.length === 0) return null;
  const others = rows.length - involved.length;
  return (
    <details className="small" onToggle={({ currentTarget }) => setExtent(currentTarget.open ? 'involved' : 'none')}>
      <summary className="muted">Why</summary>
      <ul className="entry-box verdicts plain-list">
        {{ none: [], involved, all: rows }[extent].map(({ number, row, verdict, reason, condition }) => (
          <li key={number}>
            <Badge tone={ROW_RESULTS[verdict][0]}>{ROW_RESULTS[verdict][1]}</Badge>
            <div>
              <strong>{row}</strong>
              <span className="muted">: {reason}</span>
              {condition && <code>{condition}</code>}
            </div>
          </li>
        ))}
      </ul>
      {extent === 'involved' && others > 0 && (
        <Button variant="quiet" onClick={() => setExtent('all')}>
          Show {counted(others, 'other row')}
        </Button>
      )}
    </details>
  );
}

function toneOfEvent({ result, answer, from, to }: Event): Tone {
  if (result === 'failed' || result === 'refused') return result === 'failed' ? 'bad' : 'warn';
  if (answer && toneOf(answer.choice) !== 'neutral') return toneOf(answer.choice);
  return from === to ? 'neutral' : 'info';
}

export const useHistory = (id: string) => usePages('GET /items/:id/explanation', 'events', { params: { id } });

export function History({ id, schema }: { id: string; schema?: JsonObject }) {
  const history = useHistory(id);
  return (
    <Loaded query={history}>
      {(events) => (
        <>
          <ol className="timeline plain-list" aria-label="History">
            {(events as Event[]).map((event) => (
              <li key={event.seq} data-tone={toneOfEvent(event)}>
                <AuditEntry entry={event} schema={schema}>
                  <Why rows={event.rows} />
                </AuditEntry>
              </li>
            ))}
          </ol>
          {history.hasNextPage && (
            <Button busy={history.isFetchingNextPage} onClick={() => void history.fetchNextPage()}>
              Show what happened next
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}
