import { useState } from 'react';
import { call, type Answer } from '../../../api/call.ts';
import { Button } from '../../../ui/button.tsx';
import { counted, formatCount } from '../../../ui/format.tsx';
import { toast } from '../../../ui/toast.tsx';
import type { Filter } from './filters.tsx';
import { isInDoubt, type Message, type Status } from './message-status.tsx';
import { OrderButton, ORDERS, type Order } from './orders.tsx';

interface SteerManyProps {
  chosen: Message[];
  /** All that is shown, and what chose it. */
  list: { rows: Message[]; filter: Filter; status?: Status };
  counts?: Answer<'GET /outbox/counts'>;
  onDone(this: void): void;
}

function report({ past }: Order, { changed, sending, more }: Answer<'POST /outbox/hold'>): void {
  const words = [
    `${counted(changed, 'message')} ${past}.`,
    sending.length > 0 &&
      `${formatCount(sending.length)} had left already, and will be ${past} only if they come back.`,
    more && 'There are more, so do it again.',
  ];
  toast(words.filter(Boolean).join(' '), changed === 0 || words[1] || more ? 'warn' : 'good');
}

export function SteerMany({ chosen, list, counts, onDone }: SteerManyProps) {
  const [all, setAll] = useState<{ until: string; matching: number }>();
  const matching = (list.status && list.status !== 'sent' && counts?.[list.status]) || 0;
  // Mail that is queued after the person looked is none of what they chose.
  const until = new Date(Math.max(...list.rows.map(({ createdAt }) => Date.parse(createdAt))) + 1).toISOString();

  const selectionOf = (messages: Message[]) =>
    all ? { ...list.filter, status: list.status, until: all.until } : { ids: messages.map(({ id }) => id) };

  function button(order: Order) {
    const messages = chosen.filter(({ status, digest }) => !digest && order.from.includes(status));
    async function give(): Promise<void> {
      report(order, await call(`POST /outbox/${order.verb}`, { body: { ...selectionOf(messages), now: order.now } }));
      onDone();
    }
    const what = counted(all?.matching ?? messages.length, 'message');
    return (
      messages.length > 0 && (
        <OrderButton key={order.label} inDoubt={Boolean(all) || messages.some(isInDoubt)} {...{ order, what, give }} />
      )
    );
  }

  return (
    <div className="card row outbox-bar" role="group" aria-label="Selected messages">
      <strong className="grow">{all ? `All ${formatCount(all.matching)}` : formatCount(chosen.length)} selected</strong>
      {matching > chosen.length && !all && (
        <Button look="quiet" onClick={() => setAll({ until, matching })}>
          Select all {formatCount(matching)}
        </Button>
      )}
      {ORDERS.map(button)}
      <Button look="quiet" onClick={onDone}>
        Clear
      </Button>
    </div>
  );
}
