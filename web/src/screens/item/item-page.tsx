import { useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { Link, useParams } from 'wouter';
import { ApiError, send } from '../../api/call.ts';
import { queryClient, useRead } from '../../api/hooks.ts';
import { useMe } from '../../api/session.ts';
import { AnswerBox } from '../../items/answer-box.tsx';
import { ItemFields } from '../../items/fields.tsx';
import { ItemText } from '../../items/item-text.tsx';
import { useFieldsSchema, type Item } from '../../items/item.ts';
import { PlainText, subjectOf } from '../../items/plain-text.tsx';
import { SeenContext, useSeen } from '../../items/seen.tsx';
import { StateBadge } from '../../items/state-badge.tsx';
import { Badge, Loaded, Note } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
import { NotFound } from '../../ui/not-found.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { About, Timers } from './about.tsx';
import { Actions } from './actions.tsx';
import { Children, Parent } from './family.tsx';
import { Files } from './files.tsx';
import { History, useHistory, type Event } from './history.tsx';
import { Records } from './records.tsx';
import { Answers } from './request.tsx';
import { Thread } from './thread.tsx';
import './item.css';

function Diagram({ item: { id, workflow, state } }: { item: Item }) {
  const picture = useQuery({
    queryKey: ['diagram', workflow, state],
    queryFn: async () => (await send('GET /items/:id/diagram', { params: { id } })).text(),
    staleTime: Infinity,
  });
  return (
    <Loaded query={picture}>
      {(svg) => (
        <div className="place-diagram" tabIndex={0} role="group" aria-label="Diagram">
          <img
            src={`data:image/svg+xml,${encodeURIComponent(svg)}`}
            alt={`The states that an item can pass through. This one is in ${state}.`}
          />
        </div>
      )}
    </Loaded>
  );
}

const REFRESH_MS = 30_000;

const isNotFound = (error: Error | null) => error instanceof ApiError && error.status === 404;

function Byline({ item }: { item: Item }) {
  const { createdBy, from, sender, createdAt } = item;
  return (
    <span className="row">
      <StateBadge item={item} />
      <span>
        From <PlainText>{createdBy ?? from ?? 'an unknown sender'}</PlainText>, <Time at={createdAt} />
      </span>
      {sender && (
        <span>
          Sent on their behalf by <PlainText>{sender}</PlainText>
        </span>
      )}
      {createdBy === null && <Badge tone="warn">Sender not verified</Badge>}
    </span>
  );
}

function Content({ item }: { item: Item }) {
  const { text = '', htmlUrl, fields, attachments, flaws } = item;
  const isEmpty = !text.trim() && !htmlUrl && Object.keys(fields).length + attachments.length === 0;
  return (
    <Card>
      {flaws.length > 0 && <Note tone="warn">Its mail could not be read whole: {flaws.join('; ')}</Note>}
      {isEmpty && <p className="muted">It has no text, fields or files.</p>}
      <ItemFields item={item} />
      <ItemText item={item} />
      <Files item={item} />
    </Card>
  );
}

function ItemView({ item }: { item: Item }) {
  const [tab, setTab] = useUrlState<'history' | 'mail' | 'diagram'>('tab', 'history');
  const schema = useFieldsSchema(item).data;
  const seen = useSeen(item);
  const { id, version } = item;
  // Only the item is polled. Its history and mail are refetched when its version changes.
  useEffect(() => {
    for (const name of ['GET /items/:id/explanation', 'GET /items/:id/messages']) {
      void queryClient.invalidateQueries({ queryKey: ['api', name, { params: { id } }] }, { cancelRefetch: false });
    }
  }, [id, version]);
  const { answerFor } = item.may;
  const isDelegate = answerFor !== useMe().email && answerFor !== null;
  return (
    <SeenContext value={seen}>
      <Page title={subjectOf(item)} subtitle={<Byline item={item} />} actions={<Actions item={item} />}>
        <div className="item-layout">
          <div className="stack">
            <Content item={item} />
            <div className="item-answer">
              <AnswerBox seen={seen} heading={isDelegate ? `Your answer, for ${answerFor}` : 'Your answer'} />
            </div>
          </div>
          <div className="stack item-aside">
            <Answers item={item} />
            {item.parent && item.routedFrom && <Parent id={item.parent} folder={item.routedFrom.folder} />}
            {item.children.length > 0 && <Children item={item} />}
            <Timers item={item} />
            <About item={item} />
            <Records id={item.id} item={item} />
          </div>
          <Tabs
            label="More about the item"
            tabs={{ history: 'History', mail: 'Mail', diagram: item.workflow && 'Diagram' }}
            value={tab}
            onChange={setTab}
          >
            {tab === 'history' && <History id={item.id} schema={schema} />}
            {tab === 'mail' && <Thread item={item} />}
            {tab === 'diagram' && <Diagram item={item} />}
          </Tabs>
        </div>
      </Page>
    </SeenContext>
  );
}

/** An item that was deleted, moved or erased still has its history. */
function RemovedItemView({ id }: { id: string }) {
  const { data, error, hasNextPage } = useHistory(id);
  if (isNotFound(error)) return <NotFound what="item" />;
  if (!data) return <Loaded query={{ data, error }}>{() => null}</Loaded>;
  const events = data as Event[];
  const isErased = events.some(({ erased }) => erased);
  const moved = events.flatMap(({ routedTo = [] }) => routedTo).find(({ how }) => how === 'move');
  const status = moved ? 'has moved' : hasNextPage ? 'is no longer here' : 'was deleted';
  const subtitle = moved ? (
    <Link href={`/items/${moved.itemId}`}>Open it in {moved.folder}</Link>
  ) : (
    'Its history remains.'
  );
  return (
    <Page title={`This item ${isErased ? 'was erased' : status}`} subtitle={subtitle} width="narrow">
      <History id={id} />
      <Records id={id} isErased={isErased} />
    </Page>
  );
}

function ItemAt({ id }: { id: string }) {
  const item = useRead('GET /items/:id', { params: { id } }, { refetchInterval: REFRESH_MS });
  // The query clears its error while it refetches, so this is remembered to keep the page from flickering.
  const [isAbsent, setAbsent] = useState(false);
  if (!item.isFetching && isAbsent !== isNotFound(item.error)) setAbsent(!isAbsent);
  return isAbsent ? <RemovedItemView id={id} /> : <Loaded query={item}>{(found) => <ItemView item={found} />}</Loaded>;
}

export default function ItemPage() {
  const { id } = useParams<{ id: string }>();
  return <ItemAt key={id} id={id} />;
}
