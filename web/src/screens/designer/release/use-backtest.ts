import { useEffect, useRef, useState } from 'react';
import { send, type ResponseOf, type Input } from '../../../api/call.ts';

const ROUTE = 'POST /folders/:name/backtest';
/** Only this many are listed, but the summary counts them all. */
export const MAX_FINDINGS = 200;

type Line = ResponseOf<typeof ROUTE> | { type: 'problem'; detail: string };
export type Finding = Extract<Line, { item: string }>;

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
export function useBacktest() {
  const [run, setRun] = useState<Run>();
  const control = useRef<AbortController>(null);
  const stop = () => control.current?.abort();
  useEffect(() => stop, []);

  async function start(input: Input<typeof ROUTE>): Promise<void> {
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
