import { ChartBar, ChevronRight } from 'lucide-react';
import { Link } from 'wouter';
import type { ResponseOf } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { FilterSelect, FolderFilter } from '../../ui/filters.tsx';
import { counted, formatCount } from '../../ui/format.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import './charts.css';

interface Bar {
  label: string;
  value: number;
  /** A paler bar behind it, such as the longest beside the mean. */
  behind?: number;
  words: string;
  aside?: string;
  href: string;
}

interface BarChartProps {
  title: string;
  bars: Bar[];
  /** The value of a bar of full length. */
  scale: number;
  tone: 'accent' | 'info' | 'warn';
}

/** A bar chart made of links, whose text gives screen readers all that the bars show. */
function BarChart({ title, bars, scale, tone }: BarChartProps) {
  const lengthOf = (value: number) => ({ width: `${(100 * value) / (scale || 1)}%` });
  return (
    <figure className="bar-chart" data-colour={tone} aria-label={title}>
      <figcaption>{title}</figcaption>
      <ul>
        {bars.map(({ label, value, behind, words, aside, href }) => (
          <li key={label}>
            <Link href={href}>
              <bdi className="truncate" title={label}>
                {label}
              </bdi>{' '}
              <span className="number">
                <strong>{words}</strong> {aside && <span className="muted small">{aside}</span>}
              </span>
              <span className="bar-track" aria-hidden>
                {behind !== undefined && <span className="bar behind" style={lengthOf(behind)} />}
                {value > 0 && <span className="bar" style={lengthOf(value)} />}
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </figure>
  );
}

type Stats = ResponseOf<'GET /stats'>;
type Count = Stats['states'][number];

const REFRESH_MS = 60_000;
const DAYS = ['7', '1', '3', '14', '30'] as const;
const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

function duration(seconds: number): string {
  const [unit, size] = UNITS.find(([, length]) => seconds >= length) ?? [];
  if (!unit || !size) return 'under a minute';
  return counted(
    unit === 'day' && seconds < 10 * size ? Number((seconds / size).toFixed(1)) : Math.round(seconds / size),
    unit,
  );
}

const documentsUrl = (criteria: Record<string, string>) =>
  `/documents?${new URLSearchParams(Object.entries({ status: 'open', ...criteria }).filter(([, value]) => value)).toString()}`;
const LONGEST_FIRST = { sort: 'stateSince' };
const overdueCriteria = (days: string) => ({ status: 'overdue', days, ...LONGEST_FIRST });

const sumOf = (counts: Count[], of: (count: Count) => number) => counts.reduce((sum, count) => sum + of(count), 0);
const maxOf = (counts: Count[], key: 'open' | 'longestSeconds') => Math.max(0, ...counts.map((count) => count[key]));

function Headline({ label, value, href }: { label: string; value: string; href?: string }) {
  const content = (
    <>
      <span className="muted">
        {label}
        {href && <ChevronRight size={14} aria-hidden />}
      </span>{' '}
      <strong className="number">{value}</strong>
    </>
  );
  return href ? (
    <Link className="card" href={href}>
      {content}
    </Link>
  ) : (
    <p className="card">{content}</p>
  );
}

function Headlines({
  stats: { open, overdue, waiting, states },
  folder,
  days,
}: {
  stats: Stats;
  folder: string;
  days: string;
}) {
  const mean = sumOf(states, (count) => count.meanSeconds * count.open) / open;
  return (
    <div className="headlines">
      <Headline label="Open items" value={formatCount(open)} />
      <Headline label="Average time in state" value={open > 0 ? duration(mean) : '–'} />
      <Headline
        label="Overdue"
        value={formatCount(overdue)}
        href={documentsUrl({ folder, ...overdueCriteria(days) })}
      />
      <Headline label="Waiting for you" value={formatCount(waiting)} href="/" />
    </div>
  );
}

/** All folders are drawn to the same scales, so that they can be compared. */
function FolderCharts({ folder, all, days }: { folder: string; all: Count[]; days: string }) {
  const counts = all.filter((count) => count.folder === folder);
  const scale = maxOf(all, 'open');
  const total = <span className="muted small">{formatCount(sumOf(counts, ({ open }) => open))} open</span>;
  return (
    <Card title={folder} actions={total}>
      <div className="bar-charts">
        <BarChart
          title="Open items by state"
          tone="accent"
          scale={scale}
          bars={counts.map(({ state, open }) => ({
            label: state,
            value: open,
            words: counted(open, 'item'),
            href: documentsUrl({ folder, state }),
          }))}
        />
        <BarChart
          title="Average time in state"
          tone="info"
          scale={maxOf(all, 'longestSeconds')}
          bars={counts.map(({ state, meanSeconds, longestSeconds }) => ({
            label: state,
            value: meanSeconds,
            behind: longestSeconds,
            words: duration(meanSeconds),
            aside:
              duration(longestSeconds) === duration(meanSeconds) ? undefined : `longest ${duration(longestSeconds)}`,
            href: documentsUrl({ folder, state, ...LONGEST_FIRST }),
          }))}
        />
        <BarChart
          title="Overdue"
          tone="warn"
          scale={scale}
          bars={counts.map(({ state, overdue, open }) => ({
            label: state,
            value: overdue,
            behind: open,
            words: formatCount(overdue),
            aside: `of ${formatCount(open)}`,
            href: documentsUrl({ folder, state, ...overdueCriteria(days) }),
          }))}
        />
      </div>
    </Card>
  );
}

export default function Charts() {
  const [[folder], [days]] = [useUrlState('folder', ''), useUrlState('days', DAYS[0])];
  const stats = useRead('GET /stats', { query: { folder, overdueDays: days } }, { refetchInterval: REFRESH_MS });
  const states = stats.data?.states.toSorted((a, b) => b.open - a.open) ?? [];
  const folders = Array.from(new Set(states.map((count) => count.folder)));
  const filters = (
    <div className="chart-filters" role="search">
      <FolderFilter seen={folders} />
      <FilterSelect
        name="days"
        label="Overdue after"
        options={DAYS.map((one) => [one, `${counted(Number(one), 'day')} in one state`])}
      />
    </div>
  );
  return (
    <Page title="Charts" subtitle="The open work that you may read. Each bar leads to its items." actions={filters}>
      <Loaded query={stats}>
        {(data) => (
          <>
            <Headlines stats={data} {...{ folder, days }} />
            {folders.map((name) => (
              <FolderCharts key={name} folder={name} days={days} all={states} />
            ))}
            {folders.length === 0 && (
              <Card flush>
                <Empty icon={ChartBar} title="No work is open">
                  Items are counted here from when they arrive until they reach a final state.
                </Empty>
              </Card>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
