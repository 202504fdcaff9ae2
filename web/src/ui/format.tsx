const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const RELATIVE = new Intl.RelativeTimeFormat('en', { numeric: 'auto', style: 'short' });
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;
const WEEK_MS = 7 * 86_400_000;

export const formatMoment = (at: string): string => FULL.format(new Date(at));

function relativeTime(at: Date): string {
  const ms = at.getTime() - Date.now();
  if (Math.abs(ms) >= WEEK_MS) return DAY.format(at);
  const [unit, size] = UNITS.find(([, length]) => Math.abs(ms) >= length) ?? [];
  return unit && size ? RELATIVE.format(Math.round(ms / size), unit) : 'just now';
}

/** Shows a relative time if it is within a week, unless `exact` is set. */
export function Time({ at, exact }: { at: string; exact?: boolean }) {
  return (
    <time dateTime={at} title={formatMoment(at)}>
      {exact ? formatMoment(at) : relativeTime(new Date(at))}
    </time>
  );
}

export const formatCount = (count: number): string => count.toLocaleString();

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${formatCount(count)} ${count === 1 ? noun : plural}`;

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}
