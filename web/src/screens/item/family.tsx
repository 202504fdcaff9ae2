import { Link } from 'wouter';
import { useRead } from '../../api/hooks.ts';
import type { Item } from '../../items/item.ts';
import { subjectOf } from '../../items/plain-text.tsx';
import { StateBadge } from '../../items/state-badge.tsx';
import { Card } from '../../ui/page.tsx';

interface RelativeProps {
  known: Pick<Item, 'id' | 'folder' | 'state' | 'open'>;
  /** Undefined if the user may not read it, or it is gone. */
  whole: Item | undefined;
}

function Relative({ known, whole }: RelativeProps) {
  return (
    <li className="row">
      <div className="grow">
        {whole ? (
          <>
            <Link href={`/items/${whole.id}`}>
              <bdi className="prose">{subjectOf(whole)}</bdi>
            </Link>
            <div className="muted small">{whole.folder}</div>
          </>
        ) : (
          <span className="muted">An item in {known.folder}</span>
        )}
      </div>
      <StateBadge item={whole ?? known} />
    </li>
  );
}

export function Parent({ id, folder }: { id: string; folder: string }) {
  const { data, error } = useRead('GET /items/:id', { params: { id } });
  return (
    <Card title="Parent">
      <ul className="plain-list">
        <Relative known={{ id, folder, state: null, open: false }} whole={error ? undefined : data} />
      </ul>
    </Card>
  );
}

export function Children({ item: { id, children } }: { item: Item }) {
  const readable = useRead('GET /items', { query: { parent: id, limit: '1000' } }).data?.items;
  return (
    <Card title="Children">
      <ul className="stack plain-list">
        {children.map((child) => (
          <Relative key={child.id} known={child} whole={readable?.find((one) => one.id === child.id)} />
        ))}
      </ul>
    </Card>
  );
}
