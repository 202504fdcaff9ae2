import { Link } from 'wouter';
import { Badge } from '../../../ui/feedback.tsx';
import { counted } from '../../../ui/format.tsx';
import { groupByResult, type MigrationResult } from './migration.ts';

const MAX_GROUPS = 50;
const MAX_LINKS = 5;

export function MigrationResults({ results }: { results: MigrationResult[] }) {
  const groups = groupByResult(results);
  return (
    <ul className="findings">
      {groups.slice(0, MAX_GROUPS).map((group) => {
        const { id, version, from, to, obstacle, notes } = group[0]!;
        return (
          <li key={id}>
            <p className="row">
              <b>{counted(group.length, 'item')}</b> on version {version}, in <Badge>{from}</Badge>
              {obstacle ? (
                <Badge tone="bad">cannot go</Badge>
              ) : (
                <>
                  to <Badge tone="info">{to}</Badge>
                </>
              )}
            </p>
            {obstacle && <p>{obstacle}</p>}
            {notes.length > 0 && (
              <p className="muted small">
                {group.length > 1 && 'For example: '}
                {notes.join(' ')}
              </p>
            )}
            <p className="row small">
              {group.slice(0, MAX_LINKS).map((result, number) => (
                <Link key={result.id} href={`/items/${result.id}`} target="_blank">
                  {group.length > 1 ? `Item ${number + 1}` : 'See the item'}
                </Link>
              ))}
            </p>
          </li>
        );
      })}
      {groups.length > MAX_GROUPS && (
        <li className="muted">and {counted(groups.slice(MAX_GROUPS).flat().length, 'more item')}</li>
      )}
    </ul>
  );
}
