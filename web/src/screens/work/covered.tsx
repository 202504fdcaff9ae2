import { useState } from 'react';
import { Link } from 'wouter';
import { useMe } from '../../api/session.ts';
import { Attachments } from '../../items/attachments.tsx';
import { ItemFields } from '../../items/fields.tsx';
import { ItemText } from '../../items/item-text.tsx';
import type { Item } from '../../items/item.ts';
import { PlainText, subjectOf, revealInvisible } from '../../items/plain-text.tsx';
import { ViewButton } from '../../preview/view-button.tsx';
import { Avatar } from '../../ui/avatar.tsx';
import { Button } from '../../ui/button.tsx';
import { Badge, Note } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';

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
export function RequestContent({ item }: { item: Item }) {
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
