import { Link } from 'wouter';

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
export function BarChart({ title, bars, scale, tone }: BarChartProps) {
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
