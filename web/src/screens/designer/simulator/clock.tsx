import { useMutation } from '@tanstack/react-query';
import { Clock as ClockIcon, FastForward } from 'lucide-react';
import { useState } from 'react';
import { Button } from '../../../ui/button.tsx';
import { ErrorNote } from '../../../ui/feedback.tsx';
import { shortName } from './defaults.ts';
import type { Simulation, SimulationResult } from './use-simulation.ts';

const FORMAT = new Intl.DateTimeFormat(undefined, {
  weekday: 'short',
  day: 'numeric',
  month: 'short',
  hour: '2-digit',
  minute: '2-digit',
  timeZone: 'UTC',
});

/** Times are shown in UTC, which scenarios use. */
export const clockTime = (at: string): string => FORMAT.format(new Date(at));

interface ClockProps {
  now: string;
  item: NonNullable<SimulationResult['item']>;
  play: Simulation['play'];
}

export function Clock({ now, item: { timers, delayed }, play }: ClockProps) {
  const [length, setLength] = useState('1d');
  const { mutate: wait, isPending, error } = useMutation({ mutationFn: (until: string) => play({ wait: until }) });
  const coming = [
    ...timers.map(({ row, dueAt }) => ({ what: row, at: dueAt })),
    ...delayed.map(({ to, sendAt }) => ({ what: `Mail to ${to.map(shortName).join(', ')}`, at: sendAt })),
  ].toSorted((a, b) => a.at.localeCompare(b.at));
  return (
    <div className="clock stack tight">
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          wait(length.trim());
        }}
      >
        <ClockIcon size={15} aria-hidden />
        <time className="grow" dateTime={now}>
          {clockTime(now)} UTC
        </time>
        <input
          aria-label="How long to wait: 4h, 2d, 3bd, or a date"
          title="4h, 2d, 3bd, or a date"
          value={length}
          onChange={({ target }) => setLength(target.value)}
        />
        <Button type="submit" busy={isPending}>
          Wait
        </Button>
      </form>
      <ErrorNote error={error} />
      {coming.length === 0 && <p className="muted small">No timer is running.</p>}
      {coming.map(({ what, at }, number) => (
        <button
          key={number}
          type="button"
          className="line-button small"
          title="Move the clock to then"
          disabled={isPending}
          onClick={() => wait(at)}
        >
          <FastForward size={13} className="problem-mark" role="img" aria-label="Wait for" /> <b>{what}</b>{' '}
          <span className="muted">{clockTime(at)}</span>
        </button>
      ))}
    </div>
  );
}
