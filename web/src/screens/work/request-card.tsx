import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { CircleCheck, CircleSlash, RefreshCw, type LucideIcon } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { ApiError } from '../../api/call.ts';
import { useMe } from '../../api/session.ts';
import { AnswerBox } from '../../items/answer-box.tsx';
import { Attachments } from '../../items/attachments.tsx';
import { ItemFields } from '../../items/fields.tsx';
import { ItemText } from '../../items/item-text.tsx';
import type { Item } from '../../items/item.ts';
import { PlainText, revealInvisible, subjectOf } from '../../items/plain-text.tsx';
import { useSeen } from '../../items/seen.tsx';
import { StateBadge, toneOf } from '../../items/state-badge.tsx';
import { ViewButton } from '../../preview/view-button.tsx';
import { Avatar } from '../../ui/avatar.tsx';
import { Button } from '../../ui/button.tsx';
import { Badge, Note, type Tone } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
import { namesOf } from './names.ts';
import { itemQuery, type InboxEntry } from './waiting.ts';

const PREVIEW = { lines: 5, characters: 400, answers: 3 };

function Text({ item }: { item: Item }) {
  const [isWhole, setWhole] = useState(false);
  const text = item.text?.trim() ?? '';
  const start = text.split('\n', PREVIEW.lines).join('\n').slice(0, PREVIEW.characters);
  if (isWhole || (start === text && !item.htmlUrl)) return <ItemText item={item} />;
  return (
    <div className="request-text">
      <p dir="auto">
        <PlainText>{start === text ? text : `${start.trimEnd()}…`}</PlainText>
      </p>
      <Button variant="quiet" onClick={() => setWhole(true)}>
        {start === text ? 'Show it as it was formatted' : 'Show the whole text'}
      </Button>
    </div>
  );
}

/** Shows who is asking, and everything that the answer covers, just as the request's mail does. */
function RequestContent({ item }: { item: Item }) {
  const { id, folder, from, createdBy, request, may, flaws } = item;
  const covers = (name: string) => request?.covers?.includes(name) ?? true;
  const fields = Object.fromEntries(Object.entries(item.fields).filter(([name]) => covers(name)));
  const { email, aliases } = useMe();
  const author = createdBy ?? from;
  return (
    <div className="request-content stack">
      <header>
        <Avatar email={author ?? folder} />
        <div className="grow">
          <h2>
            <Link href={`/items/${id}`}>
              <bdi>{subjectOf(item)}</bdi>
            </Link>
          </h2>
          <p className="muted small">
            {author && `${revealInvisible(author)}${createdBy ? '' : ' (not verified)'} · `}
            {folder} · <Time at={item.stateSince ?? item.createdAt} />
          </p>
        </div>
        {may.answerFor && ![email, ...aliases].includes(may.answerFor) && (
          <Badge tone="info">
            <span className="truncate">In place of {may.answerFor}</span>
          </Badge>
        )}
      </header>
      {flaws.length > 0 && <Note tone="warn">The mail that this came as could not be read whole.</Note>}
      <ItemFields item={{ ...item, fields }} />
      {covers('text') && <Text item={item} />}
      {covers('attachments') && <Attachments item={item} actions={(file) => <ViewButton itemId={id} file={file} />} />}
      {request?.answers.slice(-PREVIEW.answers).map(({ from: who, choice, comment }) => (
        <p key={who} className="muted small request-earlier">
          {who} answered “{revealInvisible(choice)}”{comment && ': '}
          <PlainText>{comment}</PlainText>
        </p>
      ))}
      {request?.covers && <p className="muted small">Your answer is only about this part of the item.</p>}
    </div>
  );
}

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
