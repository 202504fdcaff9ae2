import { ArrowDownLeft, ArrowUpRight, MailOpen } from 'lucide-react';
import { useState } from 'react';
import { capitalised } from '../../../../src/runtime/characters.ts';
import type { ResponseOf } from '../../api/call.ts';
import { usePages } from '../../api/hooks.ts';
import { Attachments } from '../../items/attachments.tsx';
import type { Item } from '../../items/item.ts';
import { PlainText, subjectOf, revealInvisible } from '../../items/plain-text.tsx';
import { Badge, Empty, Loaded, Note } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
import { ShowMore } from '../../ui/show-more.tsx';
import { MessageDialog } from './message-dialog.tsx';

type Message = ResponseOf<'GET /items/:id/messages'>['messages'][number];

function Summary({ item, message, onOpen }: { item: Item; message: Message; onOpen(this: void): void }) {
  const { direction, from, to, cc, at, text, attachments, flaws = [], verified, result, status } = message;
  const Arrow = direction === 'in' ? ArrowDownLeft : ArrowUpRight;
  return (
    <li>
      <Arrow size={16} aria-hidden />
      <div className="entry grow">
        <div className="entry-head">
          <p className="grow">
            <span className="muted">{direction === 'in' ? 'From' : 'To'}</span>{' '}
            <strong>
              {revealInvisible(direction === 'in' ? (from ?? 'an unknown sender') : [...to, ...cc].join(', '))}
            </strong>{' '}
            {verified === false && <Badge tone="warn">Sender not verified</Badge>}{' '}
            {result && !['applied', 'recorded'].includes(result) && <Badge tone="warn">{capitalised(result)}</Badge>}
            {status && status !== 'sent' && (
              <Badge tone={status === 'failed' ? 'bad' : 'neutral'}>{capitalised(status)}</Badge>
            )}
          </p>
          <span className="muted small">
            <Time at={at} exact />
          </span>
        </div>
        <div>
          <button type="button" className="text-button" onClick={onOpen}>
            {subjectOf(message)}
          </button>
        </div>
        {text.trim() && (
          <p className="muted excerpt">
            <PlainText>{text.trim().slice(0, 2000)}</PlainText>
          </p>
        )}
        {flaws.length > 0 && <Note tone="warn">It could not be read whole: {flaws.join('; ')}</Note>}
        <Attachments item={item} files={attachments} />
      </div>
    </li>
  );
}

export function Thread({ item }: { item: Item }) {
  const thread = usePages('GET /items/:id/messages', 'messages', { params: { id: item.id } });
  const [open, setOpen] = useState<Message>();
  return (
    <Loaded query={thread}>
      {(messages) =>
        messages.length === 0 ? (
          <Empty icon={MailOpen} title="No mail yet">
            Mail that is sent about this item, and the replies to it, will show here.
          </Empty>
        ) : (
          <>
            <ol className="thread plain-list" aria-label="Mail">
              {messages.map((message) => (
                <Summary key={message.id} item={item} message={message} onOpen={() => setOpen(message)} />
              ))}
            </ol>
            <ShowMore pages={thread} />
            {open && (
              <MessageDialog
                title={subjectOf(open)}
                params={{ id: item.id, message: open.id }}
                onClose={() => setOpen(undefined)}
              />
            )}
          </>
        )
      }
    </Loaded>
  );
}
