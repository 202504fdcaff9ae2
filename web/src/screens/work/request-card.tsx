import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { CircleCheck, CircleSlash, RefreshCw, type LucideIcon } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { ApiError } from '../../api/call.ts';
import { AnswerBox } from '../../items/answer-box.tsx';
import type { Item } from '../../items/item.ts';
import { subjectOf, undisguised } from '../../items/plain-text.tsx';
import { useSeen } from '../../items/seen.tsx';
import { StateBadge, toneOf } from '../../items/state-badge.tsx';
import { Button } from '../../ui/button.tsx';
import type { Tone } from '../../ui/feedback.tsx';
import { Covered } from './covered.tsx';
import { namesOf } from './names.ts';
import { wholeItem, type Place } from './waiting.ts';

interface CoverProps {
  icon: LucideIcon;
  tone: Tone;
  title: string;
  /** It lies over the button that had the focus. */
  takesFocus?: boolean;
  children?: ReactNode;
}

/** It lies over the answer box, so the card keeps its height, and the comment is kept. */
function Cover({ icon: Icon, tone, title, takesFocus, children }: CoverProps) {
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

function Answered({ choice, item }: NonNullable<Place['answered']>) {
  const others = item.request?.status === 'open' ? item.request.pending : [];
  return (
    <Cover icon={CircleCheck} tone={toneOf(choice)} title={`You answered “${undisguised(choice)}”`} takesFocus>
      {others.length > 0 ? (
        <span className="muted small">It now waits for {namesOf(others)}</span>
      ) : (
        <StateBadge item={item} />
      )}
    </Cover>
  );
}

interface RequestCardProps {
  place: Place;
  /** Undefined once the item is off the list. */
  version: number | undefined;
  onDone(this: void, item: Item, choice: string): void;
}

/** What it shows changes only when the person asks for that. */
export function RequestCard({ place: { first, answered }, version, onDone }: RequestCardProps) {
  const read = useQuery({ ...wholeItem(first.id, version), enabled: !answered, placeholderData: keepPreviousData });
  const seen = useSeen(read.data ?? first);
  const { accepted } = seen;
  const isOver = !seen.latest.may.answer || (read.error instanceof ApiError && read.error.status === 404);
  const isCovered = Boolean(answered) || isOver || seen.isStale;
  // A newer version that says the same, as after someone else's answer, is the one to answer.
  const answerable = useSeen(isCovered ? accepted : seen.latest);

  return (
    <article className="card request" aria-label={subjectOf(accepted)} data-settled={Boolean(answered) || isOver}>
      <Covered item={accepted} />
      <div className="request-answer">
        <div inert={isCovered}>
          <AnswerBox seen={answerable} onDone={onDone} />
        </div>
        {answered && <Answered {...answered} />}
        {!answered && isOver && (
          <Cover icon={CircleSlash} tone="neutral" title="This no longer waits for you">
            {!read.error && <StateBadge item={seen.latest} />}
          </Cover>
        )}
        {!answered && !isOver && seen.isStale && (
          <Cover icon={RefreshCw} tone="warn" title="This has just changed" takesFocus>
            <Button onClick={() => seen.accept(seen.latest)}>Show what changed</Button>
          </Cover>
        )}
      </div>
    </article>
  );
}
