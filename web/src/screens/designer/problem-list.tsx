import { CircleAlert, CircleCheck, TriangleAlert } from 'lucide-react';
import { ErrorNote } from '../../ui/feedback.tsx';
import { counted } from '../../ui/format.tsx';
import { useDesigner } from './context.ts';
import { lineAt } from './draft/json-text.ts';
import type { Outline } from './draft/outline.ts';
import { rowAt, sentence, toneOf, type Problem } from './draft/problems.ts';

const MAX_LISTED = 100;

export function ProblemMark({ problems }: { problems: Problem[] }) {
  const tone = toneOf(problems);
  const Icon = tone === 'bad' ? CircleAlert : TriangleAlert;
  return (
    tone && (
      <Icon
        size={14}
        className="problem-mark toned"
        data-tone={tone}
        role="img"
        aria-label={tone === 'bad' ? 'Error:' : 'Warning:'}
      />
    )
  );
}

function describePath(path: string, { rows }: Outline): string {
  const place = rowAt(path);
  const rule = /^\/rules\/(\d+)/.exec(path)?.[1];
  if (rule) return `Rule ${Number(rule) + 1}`;
  if (!place) return path.slice(1).replaceAll('/', ' › ') || 'The table';
  return [rows[place.index]?.label, place.key].filter(Boolean).join(' › ');
}

/** Each problem is a button that shows its place in the table. */
export function ProblemLines({ problems, onReveal }: { problems: Problem[]; onReveal?(this: void): void }) {
  const { outline, reveal, faults, draft } = useDesigner();
  return (
    <ul className="problem-lines">
      {problems.slice(0, MAX_LISTED).map((problem, number) => (
        <li key={number}>
          <button
            type="button"
            className="line-button"
            onClick={() => {
              onReveal?.();
              reveal(problem);
            }}
          >
            <ProblemMark problems={[problem]} />
            <b>
              {faults?.[number]
                ? `Line ${lineAt(draft.text, faults[number].offset)}`
                : describePath(problem.path, outline)}
            </b>{' '}
            <span className="muted">{sentence(problem.message)}</span>
          </button>
        </li>
      ))}
      {problems.length > MAX_LISTED && <li className="muted">and {problems.length - MAX_LISTED} more</li>}
    </ul>
  );
}

export function ProblemList({ isChecked, error }: { isChecked: boolean; error: Error | null }) {
  const { problems: found, faults } = useDesigner();
  const problems = faults?.map(({ message }): Problem => ({ severity: 'error', path: '', message })) ?? found;
  const counts = ['error', 'warning'].flatMap((kind) => {
    const { length } = problems.filter(({ severity }) => severity === kind);
    return length ? counted(length, kind) : [];
  });
  return (
    <section className="card problems" aria-label="Problems">
      <p className="row" role="status">
        {counts.length === 0 && isChecked && <CircleCheck size={15} className="toned" data-tone="good" aria-hidden />}
        <b>{counts.join(', ') || (isChecked ? 'No problems' : error ? 'Not checked' : 'Checking…')}</b>
      </p>
      <ErrorNote error={error} />
      {problems.length > 0 && <ProblemLines problems={problems} />}
    </section>
  );
}
