import { useState } from 'react';
import { call, type ResponseOf } from '../../../api/call.ts';
import { Button } from '../../../ui/button.tsx';
import { counted, formatCount } from '../../../ui/format.tsx';
import { toast } from '../../../ui/toast.tsx';
import type { Filter } from './filters.tsx';
import { isInDoubt, type Message, type Status } from './message-status.tsx';
import { ActionButton, ACTIONS, type OutboxAction } from './orders.tsx';

interface BulkActionsProps {
  chosen: Message[];
  /** The rows that are shown, and the filter that selected them. */
  list: { rows: Message[]; filter: Filter; status?: Status };
  counts?: ResponseOf<'GET /outbox/counts'>;
  onDone(this: void): void;
}

function reportResult({ past }: OutboxAction, { changed, sending, more }: ResponseOf<'POST /outbox/hold'>): void {
  const words = [
    `${counted(changed, 'message')} ${past}.`,
    sending.length > 0 &&
      `${formatCount(sending.length)} had left already, and will be ${past} only if they come back.`,
    more && 'There are more, so do it again.',
  ];
  toast(words.filter(Boolean).join(' '), changed === 0 || words[1] || more ? 'warn' : 'good');
}

export function BulkActions({ chosen, list, counts, onDone }: BulkActionsProps) {
  const [all, setAll] = useState<{ until: string; matching: number }>();
  const matching = (list.status && list.status !== 'sent' && counts?.[list.status]) || 0;
  // "Select all" must not include mail that was queued after the list was loaded.
  const until = new Date(Math.max(...list.rows.map(({ createdAt }) => Date.parse(createdAt))) + 1).toISOString();

  const selectionOf = (messages: Message[]) =>
    all ? { ...list.filter, status: list.status, until: all.until } : { ids: messages.map(({ id }) => id) };

  function button(action: OutboxAction) {
    const messages = chosen.filter(({ status, digest }) => !digest && action.from.includes(status));
    async function perform(): Promise<void> {
      reportResult(
        action,
        await call(`POST /outbox/${action.verb}`, { body: { ...selectionOf(messages), now: action.now } }),
      );
      onDone();
    }
    const what = counted(all?.matching ?? messages.length, 'message');
    return (
      messages.length > 0 && (
        <ActionButton
          key={action.label}
          inDoubt={Boolean(all) || messages.some(isInDoubt)}
          {...{ action, what, perform }}
        />
      )
    );
  }

  return (
    <div className="card row outbox-bar" role="group" aria-label="Selected messages">
      <strong className="grow">{all ? `All ${formatCount(all.matching)}` : formatCount(chosen.length)} selected</strong>
      {matching > chosen.length && !all && (
        <Button variant="quiet" onClick={() => setAll({ until, matching })}>
          Select all {formatCount(matching)}
        </Button>
      )}
      {ACTIONS.map(button)}
      <Button variant="quiet" onClick={onDone}>
        Clear
      </Button>
    </div>
  );
}
