import { AlarmClock } from 'lucide-react';
import { Link } from 'wouter';
import { useMe } from '../../api/session.ts';
import type { Item } from '../../items/item.ts';
import { revealInvisible } from '../../items/plain-text.tsx';
import { Time } from '../../ui/format.tsx';
import { Card, Facts } from '../../ui/page.tsx';
import { mayDesign } from '../screen.ts';

export function Timers({ item: { timers } }: { item: Item }) {
  if (timers.length === 0) return null;
  return (
    <Card title="Coming up">
      <ul className="stack plain-list">
        {timers.map(({ number, row, dueAt, newState }) => (
          <li key={number} className="timer">
            <AlarmClock size={16} aria-hidden />
            <div className="grow">
              {row}
              {newState && <span className="muted">, to {newState}</span>}
              <div className="muted small">
                <Time at={dueAt} exact />
              </div>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function About({ item }: { item: Item }) {
  const { folder, workflow, routedFrom, to, cc, stateSince, createdAt, updatedAt, version } = item;
  const isLinked = mayDesign(useMe());
  const table = workflow && (workflow.name.includes(':') ? 'Its own' : `${workflow.name}, version ${workflow.version}`);
  return (
    <Card title="About">
      <div className="small">
        <Facts
          of={[
            ['Folder', folder],
            [
              routedFrom?.how === 'copy' ? 'Copied from' : 'Moved from',
              routedFrom && routedFrom.how !== 'spawn' && (
                <Link href={`/items/${routedFrom.itemId}`}>{routedFrom.folder}</Link>
              ),
            ],
            ['To', revealInvisible(to.join(', '))],
            ['Cc', revealInvisible(cc.join(', '))],
            ['Created', <Time key="at" at={createdAt} exact />],
            ['Changed', version > 1 && <Time at={updatedAt} exact />],
            [
              'In this state',
              stateSince && (
                <>
                  since <Time at={stateSince} exact />
                </>
              ),
            ],
            [
              'Workflow',
              workflow && isLinked && table !== 'Its own' ? (
                <Link href={`/workflows/${workflow.name}`}>{table}</Link>
              ) : (
                table
              ),
            ],
          ]}
        />
      </div>
    </Card>
  );
}
