import { createContext, useState } from 'react';
import type { Change, Changes } from '../../../src/model/audit.ts';
import { own, sameJson } from '../../../src/model/json.ts';
import { ApiError } from '../api/call.ts';
import { refresh } from '../api/hooks.ts';
import { Button } from '../ui/button.tsx';
import { Note } from '../ui/feedback.tsx';
import { ChangeList } from './changes.tsx';
import { useFieldsSchema, type Item } from './item.ts';

const differing = (before: Record<string, unknown>, after: Record<string, unknown>): Record<string, Change> =>
  Object.fromEntries(
    Object.keys({ ...before, ...after })
      .map((name) => [name, { from: own(before, name), to: own(after, name) }] as const)
      .filter(([, { from, to }]) => !sameJson(from, to)),
  );

const partsOf = ({ subject, text, htmlUrl, attachments }: Item) => ({ subject, text, html: htmlUrl, attachments });

const significantParts = (item: Item) => [partsOf(item), item.fields, item.state, item.request?.id];

export type Seen = ReturnType<typeof useSeen>;

/**
 * Holds the item as the user first saw it, so that nobody approves something they have not seen. A newer version
 * replaces it only if its content is the same, as after someone else's answer, or once the user accepts the change.
 */
export function useSeen(latest: Item) {
  const [{ accepted, next }, setVersions] = useState<{ accepted: Item; next?: Item }>({ accepted: latest });
  const isStale = latest.version > accepted.version && !sameJson(significantParts(accepted), significantParts(latest));
  // The version on offer is frozen, so that a click cannot accept one that arrived a moment before it.
  if (isStale !== Boolean(next)) setVersions({ accepted, next: isStale ? latest : undefined });
  const accept = (item: Item) => setVersions({ accepted: item });
  return { item: isStale ? accepted : latest, accepted, next, latest, isStale, accept };
}

/** The version seen on the open item page. It dates from when the page was opened, not from when a dialog was. */
export const SeenContext = createContext<Seen | null>(null);

/** Turns the 412 of a write on an outdated version into a message for the user. */
export async function explainConflict(error: Error): Promise<never> {
  if (!(error instanceof ApiError && error.status === 412)) throw error;
  await refresh();
  throw new Error('Nothing was sent, because the item had changed. Look at it again, and then try once more.');
}

export function ChangedNote({ seen: { item, next, accept }, onAccept }: { seen: Seen; onAccept(this: void): void }) {
  const schema = useFieldsSchema(next ?? item).data;
  if (!next) return null;
  const changes: Changes = {
    ...differing(partsOf(item), partsOf(next)),
    fields: differing(item.fields, next.fields),
  };
  return (
    <div className="changed-note" role="alert">
      <Note tone="warn">
        <div className="stack tight">
          <strong>This item has changed since you opened it</strong>
          {item.state !== next.state && <p>It is now in {next.state}.</p>}
          <ChangeList changes={changes} schema={schema} />
          <div>
            <Button onClick={() => (onAccept(), accept(next))}>I have seen the changes</Button>
          </div>
        </div>
      </Note>
    </div>
  );
}
