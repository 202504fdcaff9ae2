import type { DecisionInput } from '../../engine/context.ts';
import { withFollowers, type Outcome } from '../../engine/job.ts';
import { RELATIVE_KEYS, VALUE_NAMES, type Scope, type ScriptRunner } from '../../engine/scripts.ts';
import { Refusal } from '../../model/problem.ts';
import type { Row, WorkflowRef } from '../../model/table.ts';
import { hasActed, type PlainScope, type ScriptCall, type ScriptWork, type Transcript } from './protocol.ts';

/** Stops the decision of a job until the main thread has done some work with its privileged scripts. */
export class ScriptWorkNeeded extends Error {
  readonly work: ScriptWork;

  constructor(work: ScriptWork) {
    super();
    this.work = work;
  }
}

function plain(scope: Scope): PlainScope {
  const { seed, now, item, event } = scope;
  const values = Object.fromEntries(VALUE_NAMES.map((name) => [name, scope[name]()]));
  const children = Object.fromEntries(RELATIVE_KEYS.map((key) => [key, scope.children(key)]));
  return { seed, now, item, event, text: scope.text(), values, children };
}

/** Answers the engine from a transcript, and asks for the first script that is not in it. */
export function replay(
  { event, item, seed }: Pick<DecisionInput, 'event' | 'item' | 'seed'>,
  workflow: WorkflowRef,
  transcript: Transcript | undefined,
): ScriptRunner {
  // A routed item is made from another, which may have changed since its scripts saw it.
  const version = (event.type === 'create' ? event.routed?.start?.version : item?.version) ?? 0;
  if (transcript && transcript.version !== version) throw new ScriptWorkNeeded({ diverged: seed });
  return {
    open(_program, scope) {
      for (const args of transcript?.lookUps ?? []) scope.rows(...args);
      const steps = (transcript?.steps ?? []).values();
      let state = item?.state ?? null;
      function answer(script: ScriptCall['script'], { index: row }: Row, to: string | null) {
        const step = steps.next().value;
        if (!step)
          throw new ScriptWorkNeeded({
            run: { script, row, to, state },
            scope: plain(scope),
            event,
            workflow,
            version,
          });
        if (step.script !== script || step.row !== row) throw new ScriptWorkNeeded({ diverged: seed });
        if (step.problem) throw new Refusal(step.problem.code, step.problem.detail);
        return step.value;
      }
      return {
        condition: (row, to) => answer('condition', row, to) === true,
        action: (row, to) => void answer('action', row, to),
        dueAt: (row, to) => answer('at', row, to) as number | null,
        enter: (entered) => void (state = entered),
        results: () => transcript?.results ?? { item: scope.item, effects: [] },
      };
    },
  };
}

/** A job may commit only if each action that ran belongs to an event that is applied, or has been compensated. */
export function checkSettled(transcripts: Record<string, Transcript>, outcomes: Outcome[]): void {
  const decided = outcomes.flatMap(withFollowers);
  const applied = new Set(decided.filter(({ entry }) => entry.result === 'applied').map(({ seed }) => seed));
  const undo: string[] = [];
  for (const [seed, transcript] of Object.entries(transcripts)) {
    if (transcript.undone && applied.has(seed)) throw new ScriptWorkNeeded({ diverged: seed });
    if (!transcript.undone && !applied.has(seed) && hasActed(transcript)) undo.push(seed);
  }
  if (undo.length) throw new ScriptWorkNeeded({ undo });
}
