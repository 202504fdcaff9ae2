import { useEffect, useMemo, useState, useSyncExternalStore } from 'react';
import type { Answer } from '../../../api/call.ts';
import { useMe } from '../../../api/session.ts';
import { DraftHistory } from './history.ts';
import { printJson, readJson } from './json-text.ts';
import { outlineOf } from './outline.ts';
import { draftOf, isChanged, shelfOf, type Draft } from './shelf.ts';

export type Published = Answer<'GET /workflows/:name'>;

export function draftOfPublished(published: Published | null): Draft {
  const text = `${printJson(published?.source ?? { rows: [] })}\n`;
  return draftOf(text, { version: published?.version ?? 0, text });
}

/** The draft of a table: the one that this browser has kept, or else the latest version. */
export function useDraft(name: string, latest: Published | null) {
  const { email } = useMe();
  const shelf = useMemo(() => shelfOf(email), [email]);
  const [history] = useState(
    () => new DraftHistory(shelf.read(name) ?? draftOfPublished(latest), (draft) => shelf.keep(name, draft)),
  );
  const moment = useSyncExternalStore(history.subscribe, history.now);
  const { text, readable, spare } = moment.draft;

  useEffect(() => {
    const { draft } = history.now();
    if (latest && latest.version > draft.base.version && !isChanged(draft)) history.adopt(draftOfPublished(latest));
    // Or else the next key pressed here would overwrite what was done in another tab.
    function follow({ key }: StorageEvent): void {
      if (key === shelf.keyOf(name)) history.adopt(shelf.read(name) ?? draftOfPublished(latest));
    }
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, [history, latest, name, shelf]);

  const outline = useMemo(() => outlineOf(readJson(readable).value ?? {}, spare), [readable, spare]);
  const faults = useMemo(() => (text === readable ? undefined : readJson(text).faults), [text, readable]);
  return { ...moment, history, outline, faults };
}
