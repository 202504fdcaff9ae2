import { useEffect } from 'react';
import { urlOf } from '../api/call.ts';
import { isLive, queryClient } from '../api/hooks.ts';
import { readSessionAgain } from '../api/session.ts';

const PAUSE_MS = { least: 300, most: 30_000 };
/** After this long with no event, the site no longer counts as busy. */
const QUIET_MS = 2000;
/** What events change, and is cheap to read again. */
const LIVE = /^GET \/(items|outbox|incidents|trial)\b/;

/** A read that is under way may have begun before the event, so it is begun again. */
const readAgain = () =>
  void queryClient.invalidateQueries({
    queryKey: ['api'],
    predicate: (query) => LIVE.test(String(query.queryKey[1])) && isLive(query),
  });

/**
 * One event is enough to know that the screen is out of date. So the stream is closed at the first, and opened again
 * after a pause that grows while the site stays busy. What is read after `ready` can miss nothing.
 */
function watch(): () => void {
  let stream: EventSource | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let pauseMs = PAUSE_MS.least;
  let readyAt = Infinity;

  function close(): void {
    stream?.close();
    clearTimeout(timer);
  }

  function pause(): void {
    close();
    pauseMs = performance.now() - readyAt > QUIET_MS ? PAUSE_MS.least : Math.min(pauseMs * 2, PAUSE_MS.most);
    timer = setTimeout(open, pauseMs);
  }

  function open(): void {
    close();
    // A browser allows six connections to a site, for all its tabs together.
    if (document.hidden) return;
    readyAt = Infinity;
    stream = new EventSource(urlOf('GET /events'));
    stream.addEventListener('ready', () => {
      readyAt = performance.now();
      readAgain();
    });
    stream.addEventListener('message', pause);
    stream.addEventListener('problem', () => void readSessionAgain());
    stream.addEventListener('error', pause);
  }

  open();
  document.addEventListener('visibilitychange', open);
  return () => {
    document.removeEventListener('visibilitychange', open);
    close();
  };
}

/** Keeps what is on the screen up to date. */
export const useLiveRefresh = (isOn: boolean): void => useEffect(() => (isOn ? watch() : undefined), [isOn]);
