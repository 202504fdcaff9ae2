import { ChevronLeft, Download, Eye } from 'lucide-react';
import { useEffect, useMemo, useRef, useState, type KeyboardEvent } from 'react';
import { useSearchParams } from 'wouter';
import { urlOf } from '../../api/call.ts';
import { kindOf } from '../../preview/kinds.ts';
import { Button } from '../../ui/button.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { Page } from '../../ui/page.tsx';
import { fieldsOf, type Found } from './columns.tsx';
import { CriteriaPane } from './criteria-pane.tsx';
import './documents.css';
import { Preview } from './preview-pane.tsx';
import { ResultsPane, useResults } from './results-pane.tsx';
import { useCriteria } from './use-criteria.ts';

/** This breakpoint must match documents.css. */
const hasOnePane = () => matchMedia('(width < 1200px)').matches;

const focusOn = (id: string) => document.querySelector<HTMLElement>(`[data-item="${CSS.escape(id)}"]`)?.focus();

/** The file to preview, counting from 1: the one that matched the search, or else the first document. 0 is the text. */
function defaultFile({ attachments, snippets = [] }: Found): number {
  const hit = snippets.find(({ attachment }) => attachment)?.attachment;
  if (hit) return attachments.findIndex(({ hash }) => hash === hit.hash) + 1;
  if (snippets.some(({ place }) => place === 'text')) return 0;
  return attachments.findIndex((file) => ['pdf', 'converted'].includes(kindOf(file) ?? '')) + 1;
}

export default function DocumentBrowser() {
  const criteria = useCriteria();
  const results = useResults(criteria);
  const { data: rows = [], error } = results.pages;
  const fields = useMemo(() => fieldsOf(results.pages.data ?? []), [results.pages.data]);
  const [search, setSearch] = useSearchParams();
  const current = search.get('item') ?? '';
  // With three panes the toggle hides the criteria, and with one pane it shows them.
  const [isToggled, setToggled] = useState(false);
  const preview = useRef<HTMLElement>(null);

  // On a narrow screen the preview replaces the results, and the focus must follow.
  useEffect(() => {
    if (!current || !hasOnePane()) return undefined;
    preview.current?.focus();
    return () => focusOn(current);
  }, [current]);

  function show(item?: Found): void {
    const changed = new URLSearchParams(location.search);
    const file = item ? defaultFile(item) : 0;
    for (const name of ['item', 'file']) changed.delete(name);
    if (item) changed.set('item', item.id);
    if (file > 0) changed.set('file', String(file));
    // On a phone, Back leads from a preview to the results.
    setSearch(changed, { replace: !item || !hasOnePane() });
  }

  function choose(id: string, by: 'arrow' | 'click'): void {
    if (by === 'arrow' && hasOnePane()) return;
    if (id !== current) show(rows.find((row) => row.id === id));
    if (by === 'click' && id === current && document.activeElement?.matches(':focus-visible')) preview.current?.focus();
    else focusOn(id);
  }

  function leave({ key, target }: KeyboardEvent): void {
    if (key !== 'Escape' || (target as Element).closest('dialog')) return;
    if (hasOnePane()) show();
    else focusOn(current);
  }

  const exporting = rows.length > 0 && !error && (
    <a
      className="button"
      href={urlOf('GET /export', { query: criteria.filters })}
      download
      title="All that match, each with its mail and files, in one file that mail programs can import"
    >
      <Download size={16} aria-hidden />
      Export as mbox
    </a>
  );
  return (
    <Page title="Documents" width="full" actions={exporting}>
      <div className="card panes" data-toggled={isToggled} data-previewing={Boolean(current)}>
        <CriteriaPane {...{ criteria, rows, fields }} onDone={() => setToggled(false)} />
        <ResultsPane
          {...{ criteria, results, fields, current }}
          onChoose={choose}
          onCriteria={() => setToggled(!isToggled)}
        />
        <section ref={preview} className="preview-pane" aria-label="Preview" tabIndex={-1} onKeyDown={leave}>
          <Button variant="quiet" className="button one-pane" icon={ChevronLeft} onClick={() => show()}>
            Results
          </Button>
          {current ? (
            <Preview key={current} id={current} />
          ) : (
            <Empty icon={Eye} title="Choose a result to see it here">
              The arrow keys move through the results. Enter goes to the preview, and Escape comes back.
            </Empty>
          )}
        </section>
      </div>
    </Page>
  );
}
