import { useEffect, useRef, useState } from 'react';
import { send, type Answer, type Input } from '../../../api/call.ts';

const ROUTE = 'POST /folders/:name/backtest';
/** The summary counts them all. */
export const MAX_KEPT = 200;

type Line = Answer<typeof ROUTE> | { type: 'problem'; detail: string };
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

function after(run: Run, line: Exclude<Line, { type: 'problem' }>): Run {
  if (line.type === 'progress') return { ...run, progress: line };
  if (line.type === 'summary') return { ...run, summary: line };
  return run.findings.length < MAX_KEPT ? { ...run, findings: [...run.findings, line] } : run;
}

/** A backtest, as it streams in. Leaving the screen stops it. */
export function useBacktest() {
  const [run, setRun] = useState<Run>();
  const control = useRef<AbortController>(null);
  const stop = () => control.current?.abort();
  useEffect(() => stop, []);

  async function start(input: Input<typeof ROUTE>): Promise<void> {
    const { signal } = (control.current = new AbortController());
    let sofar: Run = { isRunning: true, findings: [] };
    setRun(sofar);
    try {
      for await (const line of linesOf(await send(ROUTE, { ...input, signal }))) {
        if (line.type === 'problem') throw new Error(line.detail);
        setRun((sofar = after(sofar, line)));
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      setRun({ ...sofar, isRunning: false });
    }
  }

  return { run, start, stop };
}
