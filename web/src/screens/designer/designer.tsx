import { useQuery } from '@tanstack/react-query';
import { Workflow } from 'lucide-react';
import { useState } from 'react';
import { Link, useParams } from 'wouter';
import { call } from '../../api/call.ts';
import { useMe } from '../../api/session.ts';
import { Badge, Empty, Loaded } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
import { Page } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { useDebounced } from '../../ui/use-debounced.ts';
import { DesignerContext, type Designer, type Selection } from './context.ts';
import { rowAt, useProblems } from './draft/problems.ts';
import { isChanged, draftStorageOf } from './draft/storage.ts';
import { useDraft, type Published } from './draft/use-draft.ts';
import { Backtest } from './release/backtest.tsx';
import { Changes } from './release/changes.tsx';
import { Migrate } from './release/migrate.tsx';
import { useSimulation } from './simulator/use-simulation.ts';
import { DraftNotes, Toolbar } from './toolbar.tsx';
import { Workbench, type Side } from './workbench.tsx';
import './designer.css';

const BACK = { href: '/workflows', label: 'Workflows' };
const TABS = {
  diagram: 'Diagram',
  rows: 'Rows',
  json: 'JSON',
  changes: 'Changes',
  backtest: 'Backtest',
  migrate: 'Migrate',
};
const PAUSE_MS = 350;
const POLL_MS = 30_000;

interface Table {
  name: string;
  latest: Published | null;
  folders: string[];
}

async function readTable(name: string): Promise<Table> {
  const listed = (await call('GET /workflows')).workflows.find((one) => one.name === name);
  const latest = listed ? await call('GET /workflows/:name', { params: { name } }) : null;
  return { name, latest, folders: listed?.folders ?? [] };
}

function PublishStatus({ latest, hasChanges }: { latest: Published | null; hasChanges: boolean }) {
  if (!latest) return <Badge tone="warn">Not published</Badge>;
  return (
    <>
      Version {latest.version}, published by {latest.publishedBy}, <Time at={latest.publishedAt} />{' '}
      {hasChanges && <Badge tone="warn">Unpublished changes</Badge>}
    </>
  );
}

function OpenTable({ table }: { table: Table }) {
  const { name, latest } = table;
  const editing = useDraft(name, latest);
  const { draft, history, faults } = editing;
  const settled = useDebounced(draft.readable, PAUSE_MS);
  const { problems, error, isChecked } = useProblems(settled);
  const [view, setView] = useUrlState<keyof typeof TABS>('view', 'diagram');
  const [side, setSide] = useUrlState<Side>('side', 'editor');
  const [row, setRow] = useUrlState('row', '');
  const [state, setState] = useUrlState('state', '');
  const [revealed, setRevealed] = useState<Designer['revealed']>();
  const simulation = useSimulation(table, settled, side === 'simulator');

  function select(selection: Selection): void {
    setRow(selection.row === undefined ? '' : String(selection.row + 1));
    setState(selection.state ?? '');
    if (selection.row !== undefined || selection.state !== undefined) setSide('editor');
    setRevealed(undefined);
  }

  function reveal(place: { path: string; message: string }): void {
    const index = rowAt(place.path)?.index;
    const hasEditor = !faults && (index !== undefined || /^\/(script|description)\b/.test(place.path));
    if (!hasEditor) setView('json');
    else if (view !== 'json') {
      if (view !== 'diagram') setView('rows');
      select({ row: index });
      setSide('editor');
    }
    setRevealed({ ...place });
  }

  const designer: Designer = {
    ...table,
    ...editing,
    problems,
    selection: { row: row ? Number(row) - 1 : undefined, state: state || undefined },
    select,
    revealed,
    reveal,
    edit: (change, place) => history.change({ text: change(history.now().draft.text) }, place),
    played: side === 'simulator' ? simulation.played : undefined,
  };

  return (
    <DesignerContext value={designer}>
      <Page
        title={name}
        width="full"
        back={BACK}
        subtitle={<PublishStatus latest={latest} hasChanges={isChanged(draft)} />}
        actions={<Toolbar />}
      >
        <DraftNotes />
        <Tabs
          label="Views of the table"
          tabs={TABS}
          value={view}
          onChange={(next) => {
            setView(next);
            setRevealed(undefined);
          }}
        >
          {view === 'changes' ? (
            <Changes />
          ) : view === 'backtest' ? (
            <Backtest />
          ) : view === 'migrate' ? (
            <Migrate />
          ) : (
            <Workbench
              {...{ view, side, setSide, simulation }}
              check={{ error, isChecked: isChecked && settled === draft.readable }}
            />
          )}
        </Tabs>
      </Page>
    </DesignerContext>
  );
}

export default function DesignerScreen() {
  const { name = '' } = useParams();
  const storage = draftStorageOf(useMe().email);
  const query = useQuery({
    queryKey: ['api', 'table', name],
    queryFn: () => readTable(name),
    refetchInterval: POLL_MS,
    gcTime: 0,
  });
  // The names are read once, because publishing removes the draft a moment before the table is refetched.
  const [drafts] = useState(storage.names);
  return (
    <Loaded query={query}>
      {(table) =>
        table.latest || drafts.includes(name) ? (
          <OpenTable key={name} table={table} />
        ) : (
          <Page title={name} back={BACK}>
            <Empty icon={Workflow} title="There is no such workflow">
              A draft stays in the browser that it was made in. <Link href="/workflows">See all workflows</Link>
            </Empty>
          </Page>
        )
      }
    </Loaded>
  );
}
