import type { Finding } from '../../model/problem.ts';
import { mismatches } from './expectations.ts';
import { rowsFired } from './fired.ts';
import type { Step } from './format.ts';
import type { Prepared } from './prepare.ts';
import { failed, stepPath, type Played } from './report.ts';
import { Halt, outcomesOf, Stage, type Machinery } from './stage.ts';
import { playStep } from './steps.ts';
import { storyOf } from './story.ts';

/** `pace` is told which step is being played. */
export type Pacing = Omit<Machinery, 'pace'> & { pace(this: void, step: number): void };

/** Plays a step, and says why if it cannot be played to its end. */
export async function haltOf(stage: Stage, step: Step): Promise<string | undefined> {
  try {
    await playStep(stage, step);
    return undefined;
  } catch (error) {
    if (error instanceof Halt) return error.message;
    throw error;
  }
}

async function problemsOf(stage: Stage, step: Step): Promise<Finding[]> {
  const message = await haltOf(stage, step);
  return message === undefined ? mismatches(step.expect ?? {}, stage) : [{ path: '', message }];
}

/** Plays one scenario, up to the first step that goes wrong. */
export async function play(prepared: Prepared, number: number, { pace, ...machinery }: Pacing): Promise<Played> {
  const scenario = prepared.file.scenarios[number]!;
  const covered = new Set<number>();
  let current = 0;
  const stage = new Stage(prepared, scenario, { ...machinery, pace: () => pace(current) });
  for (const [index, step] of scenario.steps.entries()) {
    current = index;
    const problems = await problemsOf(stage, step);
    if (problems.length) {
      const placed = problems.map(({ path, message }) => ({ path: stepPath(number, index) + path, message }));
      return failed(placed, index + 1, storyOf(stage, step.wait !== undefined));
    }
    for (const { entry } of outcomesOf(stage.happened)) {
      for (const row of entry ? rowsFired(stage.table, entry) : []) covered.add(row.index);
    }
  }
  if (scenario.steps.every(({ expect = {} }) => Object.keys(expect).length === 0)) {
    const message = 'it expects nothing, so it proves nothing; give a step "expect"';
    return failed([{ path: `/tests/scenarios/${number}`, message }]);
  }
  return { passed: true, problems: [], story: [], covered: [...covered] };
}
