import { useEffect } from 'react';
import { urlOf } from '../api/call.ts';
import { isLive, queryClient } from '../api/hooks.ts';
import { refreshSession } from '../api/session.ts';

const PAUSE_MS = { min: 300, max: 30_000 };
/** After this long with no event, the site no longer counts as busy. */
const QUIET_MS = 2000;
/** The queries that events affect, and that are cheap to refetch. */
const LIVE = /^GET \/(items|outbox|incidents|trial)\b/;

/** Fetches in progress are restarted too, since they may have begun before the event. */
const refetchLiveQueries = () =>
  void queryClient.invalidateQueries({
    queryKey: ['api'],
    predicate: (query) => LIVE.test(String(query.queryKey[1])) && isLive(query),
  });

/**
 * One event is enough to show that the screen is out of date, so the stream is closed at the first one. It is reopened
 * after a pause that grows while the site stays busy. Refetching after `ready` means that no change is missed.
 */
function watch(): () => void {
  let stream: EventSource | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let pauseMs = PAUSE_MS.min;
  let readyAt = Infinity;

  function close(): void {
    stream?.close();
    clearTimeout(timer);
  }

  function pause(): void {
    close();
    pauseMs = performance.now() - readyAt > QUIET_MS ? PAUSE_MS.min : Math.min(pauseMs * 2, PAUSE_MS.max);
    timer = setTimeout(open, pauseMs);
  }

  function open(): void {
    close();
    // A hidden tab holds no stream, because a browser allows only six connections to a site across all tabs.
    if (document.hidden) return;
    readyAt = Infinity;
    stream = new EventSource(urlOf('GET /events'));
    stream.addEventListener('ready', () => {
      readyAt = performance.now();
      refetchLiveQueries();
    });
    stream.addEventListener('message', pause);
    stream.addEventListener('problem', () => void refreshSession());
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
