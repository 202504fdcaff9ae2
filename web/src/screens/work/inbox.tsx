import { CheckCheck, Mailbox, Plane } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Link } from 'wouter';
import { useMe } from '../../api/session.ts';
import { Empty, Loaded, Note } from '../../ui/feedback.tsx';
import { counted, formatCount } from '../../ui/format.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { ShowMore } from '../../ui/show-more.tsx';
import { Away, delegationOf } from '../account/away.tsx';
import { hasTrialMailbox } from '../account/index.ts';
import { RequestCard } from './request-card.tsx';
import { useInboxEntries, useWaiting } from './waiting.ts';
import './inbox.css';

/** Roughly how long a person needs to notice a change and stop a click. */
const SETTLE_MS = 500;

/** Ignores clicks on choices for a moment after the layout shifts, so that nobody answers the wrong request. */
function ClickGuard({ children }: { children: ReactNode }) {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = ref.current!;
    let timer: ReturnType<typeof setTimeout>;
    const observer = new ResizeObserver(() => {
      element.dataset.moving = 'true';
      clearTimeout(timer);
      timer = setTimeout(() => delete element.dataset.moving, SETTLE_MS);
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return <div ref={ref}>{children}</div>;
}

export function InboxCount() {
  const { data = [], hasNextPage } = useWaiting();
  if (data.length === 0) return null;
  return (
    <span className="inbox-count">
      {formatCount(data.length)}
      {hasNextPage && '+'}
    </span>
  );
}

function EmptyInbox() {
  if (!hasTrialMailbox(useMe())) {
    return (
      <Empty icon={CheckCheck} title="You are all caught up">
        When someone needs your answer, it shows here and comes to you by mail.
      </Empty>
    );
  }
  return (
    <Empty icon={Mailbox} title="Try an approval by mail">
      <div className="stack">
        <p>
          People approve by replying to a mail. This site sends none yet, and keeps them in a trial mailbox. Open a
          request there, reply as the approver, and see what becomes of it.
        </p>
        <div>
          <Link className="button" data-variant="primary" href="/trial">
            Open the trial mailbox
          </Link>
        </div>
      </div>
    </Empty>
  );
}

function summary({ data, hasNextPage }: ReturnType<typeof useWaiting>): string {
  if (!data) return 'What waits for your answer.';
  if (data.length === 0) return 'Nothing waits for your answer.';
  if (hasNextPage) return `Over ${formatCount(data.length)} requests wait for your answer.`;
  return `${counted(data.length, 'request waits', 'requests wait')} for your answer.`;
}

export function Inbox() {
  const waiting = useWaiting();
  const { entries, error, markAnswered } = useInboxEntries(waiting.data);
  const delegation = delegationOf(useMe());
  const away = !delegation && (
    <Link className="button inbox-away" data-variant="quiet" href="/account">
      <Plane size={16} aria-hidden />
      Going away?
    </Link>
  );
  return (
    <ClickGuard>
      <Page title="Inbox" subtitle={summary(waiting)} actions={away}>
        {delegation && (
          <Note>
            <p>
              <Away delegation={delegation} /> <Link href="/account">Change this</Link>
            </p>
          </Note>
        )}
        <Loaded query={{ data: entries, error: waiting.error ?? error }}>
          {(shown) => (
            <div className="stack">
              {shown.length === 0 && (
                <Card flush>
                  <EmptyInbox />
                </Card>
              )}
              {shown.map((entry, index) => (
                <RequestCard
                  key={index}
                  entry={entry}
                  version={waiting.data?.find(({ id }) => id === entry.first.id)?.version}
                  onDone={(item, choice) => markAnswered(entry, { item, choice })}
                />
              ))}
              <ShowMore pages={waiting} />
            </div>
          )}
        </Loaded>
      </Page>
    </ClickGuard>
  );
}
