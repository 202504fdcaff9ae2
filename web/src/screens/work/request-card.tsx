import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { CircleCheck, CircleSlash, RefreshCw, type LucideIcon } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { ApiError } from '../../api/call.ts';
import { AnswerBox } from '../../items/answer-box.tsx';
import type { Item } from '../../items/item.ts';
import { subjectOf, revealInvisible } from '../../items/plain-text.tsx';
import { useSeen } from '../../items/seen.tsx';
import { StateBadge, toneOf } from '../../items/state-badge.tsx';
import { Button } from '../../ui/button.tsx';
import type { Tone } from '../../ui/feedback.tsx';
import { RequestContent } from './covered.tsx';
import { namesOf } from './names.ts';
import { itemQuery, type InboxEntry } from './waiting.ts';

interface OverlayProps {
  icon: LucideIcon;
  tone: Tone;
  title: string;
  /** Set when the overlay hides the button that had the focus. */
  takesFocus?: boolean;
  children?: ReactNode;
}

/** Covers the answer box without replacing it, so that the card keeps its height and the comment is kept. */
function Overlay({ icon: Icon, tone, title, takesFocus, children }: OverlayProps) {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const card = ref.current?.closest('article');
    const isElsewhere = document.activeElement !== document.body && !card?.contains(document.activeElement);
    if (takesFocus && !isElsewhere) ref.current?.focus({ preventScroll: true });
  }, [takesFocus]);
  return (
    <div ref={ref} className="request-cover" data-tone={tone} tabIndex={-1}>
      <Icon size={22} aria-hidden />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

function Answered({ choice, item }: NonNullable<InboxEntry['answered']>) {
  const others = item.request?.status === 'open' ? item.request.pending : [];
  return (
    <Overlay icon={CircleCheck} tone={toneOf(choice)} title={`You answered “${revealInvisible(choice)}”`} takesFocus>
      {others.length > 0 ? (
        <span className="muted small">It now waits for {namesOf(others)}</span>
      ) : (
        <StateBadge item={item} />
      )}
    </Overlay>
  );
}

interface RequestCardProps {
  entry: InboxEntry;
  /** Undefined once the item is off the list. */
  version: number | undefined;
  onDone(this: void, item: Item, choice: string): void;
}

/** A request in the inbox. Its content changes only when the user asks to see a newer version. */
export function RequestCard({ entry: { first, answered }, version, onDone }: RequestCardProps) {
  const read = useQuery({ ...itemQuery(first.id, version), enabled: !answered, placeholderData: keepPreviousData });
  const seen = useSeen(read.data ?? first);
  const { accepted } = seen;
  const isOver = !seen.latest.may.answer || (read.error instanceof ApiError && read.error.status === 404);
  const hasOverlay = Boolean(answered) || isOver || seen.isStale;
  // If a newer version has the same content, as after someone else's answer, the answer goes to that version.
  const answerable = useSeen(hasOverlay ? accepted : seen.latest);

  return (
    <article className="card request" aria-label={subjectOf(accepted)} data-settled={Boolean(answered) || isOver}>
      <RequestContent item={accepted} />
      <div className="request-answer">
        <div inert={hasOverlay}>
          <AnswerBox seen={answerable} onDone={onDone} />
        </div>
        {answered && <Answered {...answered} />}
        {!answered && isOver && (
          <Overlay icon={CircleSlash} tone="neutral" title="This no longer waits for you">
            {!read.error && <StateBadge item={seen.latest} />}
          </Overlay>
        )}
        {!answered && !isOver && seen.isStale && (
          <Overlay icon={RefreshCw} tone="warn" title="This has just changed" takesFocus>
            <Button onClick={() => seen.accept(seen.latest)}>Show what changed</Button>
          </Overlay>
        )}
      </div>
    </article>
  );
}
