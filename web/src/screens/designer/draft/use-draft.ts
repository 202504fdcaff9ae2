import { useEffect, useMemo, useState, useSyncExternalStore } from 'react';
import type { ResponseOf } from '../../../api/call.ts';
import { useMe } from '../../../api/session.ts';
import { DraftHistory } from './history.ts';
import { printJson, readJson } from './json-text.ts';
import { outlineOf } from './outline.ts';
import { draftOf, isChanged, draftStorageOf, type Draft } from './storage.ts';

export type Published = ResponseOf<'GET /workflows/:name'>;

export function draftOfPublished(published: Published | null): Draft {
  const text = `${printJson(published?.source ?? { rows: [] })}\n`;
  return draftOf(text, { version: published?.version ?? 0, text });
}

/** The draft of a table: the one saved in this browser, or else a copy of the latest version. */
export function useDraft(name: string, latest: Published | null) {
  const { email } = useMe();
  const storage = useMemo(() => draftStorageOf(email), [email]);
  const [history] = useState(
    () => new DraftHistory(storage.read(name) ?? draftOfPublished(latest), (draft) => storage.save(name, draft)),
  );
  const state = useSyncExternalStore(history.subscribe, history.now);
  const { text, readable, spare } = state.draft;

  useEffect(() => {
    const { draft } = history.now();
    if (latest && latest.version > draft.base.version && !isChanged(draft)) history.adopt(draftOfPublished(latest));
    // Changes from other tabs are adopted, or the next keystroke here would overwrite them.
    function follow({ key }: StorageEvent): void {
      if (key === storage.keyOf(name)) history.adopt(storage.read(name) ?? draftOfPublished(latest));
    }
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, [history, latest, name, storage]);

  const outline = useMemo(() => outlineOf(readJson(readable).value ?? {}, spare), [readable, spare]);
  const faults = useMemo(() => (text === readable ? undefined : readJson(text).faults), [text, readable]);
  return { ...state, history, outline, faults };
}
