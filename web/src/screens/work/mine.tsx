import { ClipboardList, Plus } from 'lucide-react';
import { Link } from 'wouter';
import { usePages } from '../../api/hooks.ts';
import type { Item } from '../../items/item.ts';
import { subjectOf } from '../../items/plain-text.tsx';
import { StateBadge } from '../../items/state-badge.tsx';
import { DataTable, type Column } from '../../ui/data-table.tsx';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { namesOf } from './names.ts';

const VIEWS = {
  all: { open: undefined, nothing: 'You have submitted nothing yet' },
  open: { open: 'true', nothing: 'Nothing of yours is under way' },
  finished: { open: 'false', nothing: 'Nothing of yours is finished yet' },
} as const;
type View = keyof typeof VIEWS;

function WaitingFor({ request }: Item) {
  const pending = request?.status === 'open' ? request.pending : [];
  return pending.length > 0 && <span title={pending.join(', ')}>{namesOf(pending)}</span>;
}

const COLUMNS: Column<Item>[] = [
  {
    id: 'subject',
    header: 'Subject',
    kind: 'main',
    cell: (item) => (
      <Link href={`/items/${item.id}`}>
        <bdi>{subjectOf(item)}</bdi>
      </Link>
    ),
  },
  { id: 'folder', header: 'Folder', cell: ({ folder }) => folder },
  { id: 'state', header: 'State', cell: (item) => <StateBadge item={item} /> },
  { id: 'pending', header: 'Waiting for', cell: WaitingFor },
  { id: 'createdAt', header: 'Submitted', cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export default function Mine() {
  const [asked, setView] = useUrlState<View>('show', 'all');
  const view = Object.hasOwn(VIEWS, asked) ? asked : 'all';
  const pages = usePages('GET /items', 'items', { query: { createdBy: 'me', open: VIEWS[view].open } });
  const empty = (
    <Empty icon={ClipboardList} title={VIEWS[view].nothing}>
      What you submit, here or by mail, is listed with whom it waits for.
    </Empty>
  );
  const create = (
    <Link className="button" data-variant="primary" href="/new">
      <Plus size={16} aria-hidden />
      New item
    </Link>
  );
  return (
    <Page title="My submissions" subtitle="What you have sent in, and where it stands." actions={create}>
      <Tabs
        label="Which"
        tabs={{ all: 'All', open: 'Under way', finished: 'Finished' }}
        value={view}
        onChange={setView}
      >
        <Card flush>
          <Loaded query={pages}>
            {(rows) => (
              <DataTable label="Submissions" columns={COLUMNS} keyOf={({ id }) => id} {...{ rows, empty, pages }} />
            )}
          </Loaded>
        </Card>
      </Tabs>
    </Page>
  );
}
