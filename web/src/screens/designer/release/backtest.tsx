import { History } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { useForm } from 'react-hook-form';
import { Link } from 'wouter';
import { sameJson } from '../../../../../src/model/json.ts';
import { send, type CallInput, type ResponseOf } from '../../../api/call.ts';
import { useRead } from '../../../api/hooks.ts';
import { subjectOf } from '../../../items/plain-text.tsx';
import { Button } from '../../../ui/button.tsx';
import { Badge, Empty, Loaded, Note } from '../../../ui/feedback.tsx';
import { Form, Input, Select } from '../../../ui/form.tsx';
import { counted, formatCount, formatMoment } from '../../../ui/format.tsx';
import { Card } from '../../../ui/page.tsx';
import { useDesigner } from '../context.ts';
import { sentence, tableIn } from '../draft/problems.ts';

const ROUTE = 'POST /folders/:name/backtest';
/** Only this many are listed, but the summary counts them all. */
const MAX_FINDINGS = 200;

type Line = ResponseOf<typeof ROUTE> | { type: 'problem'; detail: string };
type Finding = Extract<Line, { item: string }>;

interface Run {
  isRunning: boolean;
  progress?: Extract<Line, { type: 'progress' }>;
  findings: Finding[];
  summary?: Extract<Line, { type: 'summary' }>;
}

async function* linesOf(response: Response): AsyncGenerator<Line> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split('\n');
    rest = lines.pop()!;
    for (const line of lines) yield JSON.parse(line) as Line;
  }
}

function withLine(run: Run, line: Exclude<Line, { type: 'problem' }>): Run {
  if (line.type === 'progress') return { ...run, progress: line };
  if (line.type === 'summary') return { ...run, summary: line };
  return run.findings.length < MAX_FINDINGS ? { ...run, findings: [...run.findings, line] } : run;
}

/** Runs a backtest and follows its results as they stream in. Leaving the screen stops it. */
function useBacktest() {
  const [run, setRun] = useState<Run>();
  const control = useRef<AbortController>(null);
  const stop = () => control.current?.abort();
  useEffect(() => stop, []);

  async function start(input: CallInput<typeof ROUTE>): Promise<void> {
    const { signal } = (control.current = new AbortController());
    let current: Run = { isRunning: true, findings: [] };
    setRun(current);
    try {
      for await (const line of linesOf(await send(ROUTE, { ...input, signal }))) {
        if (line.type === 'problem') throw new Error(line.detail);
        setRun((current = withLine(current, line)));
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      setRun({ ...current, isRunning: false });
    }
  }

  return { run, start, stop };
}

type Difference = Extract<Finding, { misfits: unknown }>;
type Summary = NonNullable<NonNullable<ReturnType<typeof useBacktest>['run']>['summary']>;

function describeEnding(ending: Difference['was']): string {
  if (!ending) return 'not created';
  const { state, movedTo, deleted, outcome } = ending;
  return movedTo ? `moved to ${movedTo}` : deleted ? 'deleted' : `${state}${outcome ? ` (${outcome})` : ''}`;
}

function DifferenceLines({ difference: { type, was, would, parting, misfits, doubt } }: { difference: Difference }) {
  const names = was && would ? Object.keys({ ...was.fields, ...would.fields }) : [];
  const fields = names.filter((name) => !sameJson(was?.fields[name], would?.fields[name]));
  return (
    <>
      <p className="row">
        Was <Badge>{describeEnding(was)}</Badge> {type === 'same' ? 'and would still be' : 'and would be'}{' '}
        <Badge tone="info">{describeEnding(would)}</Badge>
      </p>
      {fields.map((name) => (
        <p key={name} className="small">
          {name}: {JSON.stringify(was?.fields[name]) ?? 'nothing'} → {JSON.stringify(would?.fields[name]) ?? 'nothing'}
        </p>
      ))}
      {parting && (
        <p className="muted small">
          They part on {formatMoment(parting.at)}, at {parting.event}
          {parting.actor && ` by ${parting.actor}`}. {sentence(parting.why)}
        </p>
      )}
      {misfits.map(({ from, choice, why }, number) => (
        <p key={number} className="muted small">
          The answer “{choice}” of {from} would not count: {why}
        </p>
      ))}
      {doubt && <p className="muted small">{sentence(doubt)}</p>}
    </>
  );
}

function SummaryNote({ summary: { items, same, different, failed, skipped, misfits } }: { summary: Summary }) {
  if (items === 0) return <Note tone="neutral">There are no items to replay, of those that you may read.</Note>;
  const parts = [
    `${formatCount(same)} would end the same`,
    `${formatCount(different)} differently`,
    failed + skipped > 0 && `${formatCount(failed + skipped)} could not be replayed`,
    misfits > 0 && `${counted(misfits, 'old answer')} would not count`,
  ];
  return (
    <Note tone={same === items && !misfits ? 'good' : 'warn'}>
      Of {counted(items, 'item')}, {parts.filter(Boolean).join(', ')}.
    </Note>
  );
}

function BacktestOf({ folders }: { folders: string[] }) {
  const { draft } = useDesigner();
  const form = useForm({ defaultValues: { name: folders[0] ?? '', since: '' } });
  const { run, start, stop } = useBacktest();
  const submit = ({ name, since }: { name: string; since: string }) =>
    start({ params: { name }, body: { table: tableIn(draft.readable), since: since || undefined } });
  return (
    <>
      <Card>
        <p className="muted">
          Replays what really happened to a folder’s items through your draft, and lists those that would end
          differently. Nothing is stored or sent.
        </p>
        <Form form={form} submit="Run the backtest" onSubmit={submit}>
          <div className="columns">
            <Select name="name" label="Folder">
              {folders.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
            <Input name="since" type="date" label="Only items created since" />
          </div>
        </Form>
      </Card>
      <div role="status">
        {run?.summary && <SummaryNote summary={run.summary} />}
        {run?.progress && !run.isRunning && !run.summary && (
          <Note tone="warn">It stopped before the end, so this is not all.</Note>
        )}
      </div>
      {run?.isRunning && (
        <div className="row">
          <progress className="grow" aria-label="Items replayed" value={run.progress?.done} max={run.progress?.of} />
          {run.progress && (
            <span className="muted number">
              {formatCount(run.progress.done)} of {formatCount(run.progress.of)}
            </span>
          )}
          <Button onClick={stop}>Stop</Button>
        </div>
      )}
      {run && run.findings.length > 0 && (
        <Card
          title={
            run.findings.length === MAX_FINDINGS ? `The first ${MAX_FINDINGS} items to look at` : 'Items to look at'
          }
        >
          <ul className="findings">
            {run.findings.map((finding) => (
              <li key={finding.item}>
                <Link href={`/items/${finding.item}`} target="_blank">
                  {subjectOf(finding)}
                </Link>
                {'misfits' in finding ? (
                  <DifferenceLines difference={finding} />
                ) : (
                  <p className="muted">It could not be replayed: {finding.why}</p>
                )}
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

export function Backtest() {
  const { folders: own } = useDesigner();
  return (
    <div className="release stack">
      <Loaded query={useRead('GET /folders')}>
        {({ folders }) => {
          const names = [...new Set([...own, ...folders.flatMap(({ name, workflow }) => (workflow && name) || [])])];
          if (names.length) return <BacktestOf folders={names} />;
          return (
            <Empty icon={History} title="There is no history to replay">
              A backtest needs a folder that has had items. Until then, use the simulator.
            </Empty>
          );
        }}
      </Loaded>
    </div>
  );
}
