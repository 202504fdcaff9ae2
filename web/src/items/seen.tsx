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

const meaningOf = (item: Item) => [partsOf(item), item.fields, item.state, item.request?.id];

export type Seen = ReturnType<typeof useSeen>;

/**
 * The item as the person first saw it. A later version that is read in the background takes its place only if it says
 * the same, as after someone else's answer, or once the person has accepted what changed.
 */
export function useSeen(latest: Item) {
  const [{ accepted, next }, setVersions] = useState<{ accepted: Item; next?: Item }>({ accepted: latest });
  const isStale = latest.version > accepted.version && !sameJson(meaningOf(accepted), meaningOf(latest));
  // The change that is put to the person holds still, so that a click cannot accept one that came a moment before it.
  if (isStale !== Boolean(next)) setVersions({ accepted, next: isStale ? latest : undefined });
  const accept = (item: Item) => setVersions({ accepted: item });
  return { item: isStale ? accepted : latest, accepted, next, latest, isStale, accept };
}

/** Of the item whose page is open. It dates from when the page was opened, not from when a dialog on it was. */
export const SeenContext = createContext<Seen | null>(null);

/** For a write that named a version which is no longer the latest. */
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
