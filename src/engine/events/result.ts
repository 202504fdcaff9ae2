import type { ResultEvent } from '../../model/event.ts';
import { deliveryCause } from '../../model/incident.ts';
import type { Problem } from '../../model/problem.ts';
import type { EventContext } from '../context.ts';
import { fireFirstRow } from '../rows.ts';

function noteResult({ entry }: EventContext, { result, callId, bodyHash }: ResultEvent): void {
  const { body: _body, path, ...facts } = result;
  entry.details.callResult = { ...facts, path: path.split('?')[0] ?? '', callId, bodyHash };
}

const MAX_QUOTED = 300;
const MOVED_ON = 'The item has left the state in which it made the call.';

/** Raises onResult. The item stays as it is if it has left the state in which it called. */
export async function hearOfResult(ctx: EventContext, event: ResultEvent): Promise<void> {
  const { item } = ctx;
  const { result, callId } = event;
  noteResult(ctx, event);
  const hasMovedOn = item.deleted || item.enteredAt !== event.enteredAt;
  if (hasMovedOn) ctx.entry.details.reason = MOVED_ON;
  else if (await fireFirstRow(ctx, 'onResult', { about: { result } })) return;
  if (result.ok) return;
  const said =
    result.body === null ? '' : ` It said: ${JSON.stringify(result.body).slice(0, MAX_QUOTED).toWellFormed()}`;
  const caution = hasMovedOn ? `${MOVED_ON} Retry only if the call is still wanted. ` : '';
  const detail = `${caution}The call to "${result.connection}" failed: ${result.error}${said}`;
  const about = { kind: 'call', cause: deliveryCause(callId), itemId: item.id, folder: item.folder } as const;
  ctx.incidents.push({ ...about, detail, remedy: { outboxId: callId } });
}

/** A retry gives the same answer to the table again. It does not call again. */
export function resultFailed(ctx: EventContext, event: ResultEvent, { detail }: Problem): void {
  noteResult(ctx, event);
  const what = `The call to "${event.result.connection}" ${event.result.ok ? 'succeeded' : 'failed'}`;
  ctx.report('call', event.callId, `${what}, and the row that took its result failed. ${detail}`, { event });
}
