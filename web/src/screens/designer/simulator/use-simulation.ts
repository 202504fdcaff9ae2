import { keepPreviousData, queryOptions, useQuery } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import { call, type ResponseOf } from '../../../api/call.ts';
import { queryClient } from '../../../api/hooks.ts';
import { useMe } from '../../../api/session.ts';
import { readJson } from '../draft/json-text.ts';
import { outlineOf } from '../draft/outline.ts';
import { sentence } from '../draft/problems.ts';
import { defaultSetting, type ScenarioSetting, type Step } from './defaults.ts';
import { withSiteLists } from './site-lists.ts';

export type SimulationResult = ResponseOf<'POST /authoring/simulate'>;
export type Simulation = ReturnType<typeof useSimulation>;

interface Session {
  /** Derived from the table until the author edits it. */
  setting?: ScenarioSetting;
  steps: Step[];
}

const NOT_STARTED: SimulationResult = { errors: [], steps: [], item: null };

export const scenarioFile = (setting: ScenarioSetting, steps: Step[], name = 'Played in the simulator') => ({
  ...setting,
  scenarios: [{ name, steps }],
});

const simulationQuery = (name: string, text: string, setting: ScenarioSetting, steps: Step[]) =>
  queryOptions({
    queryKey: ['designer', 'simulate', name, text, setting, steps],
    queryFn: async ({ signal }) => {
      const whole = steps.length ? await withSiteLists(setting, text) : setting;
      const body = { table: { name, ...readJson(text).value }, tests: scenarioFile(whole, steps) };
      return {
        ...(steps.length ? await call('POST /authoring/simulate', { body, signal }) : NOT_STARTED),
        asked: steps,
        setting: whole,
      };
    },
    staleTime: 60_000,
  });

export const whyNotPlayed = ({ errors: [error], halted }: SimulationResult): string | undefined => {
  if (error?.path.startsWith('/table') && !error.message.includes('standIns'))
    return 'The table has errors. Mend them, and the simulation goes on.';
  const why = error?.message ?? halted;
  return why && `${sentence(why)}.`;
};

/** The server keeps no state, so all steps are replayed after each new step and each change to the table. */
export function useSimulation({ name }: { name: string }, text: string, isShown: boolean) {
  const key = `buckslip.simulation.${useMe().email}/${name}`;
  const [session, setSession] = useState(() => JSON.parse(sessionStorage.getItem(key) ?? '{ "steps": [] }') as Session);
  const { steps } = session;
  const setting = useMemo(
    () => session.setting ?? defaultSetting(outlineOf(readJson(text).value ?? {})),
    [session.setting, text],
  );
  const query = useQuery({
    ...simulationQuery(name, text, setting, steps),
    enabled: isShown,
    placeholderData: keepPreviousData,
  });

  function change(next: Partial<Session>): void {
    setSession({ ...session, ...next });
    sessionStorage.setItem(key, JSON.stringify({ ...session, ...next }));
  }

  const { item, steps: result = [] } = query.data ?? {};
  const rows = (result.at(-1)?.events ?? [])
    .flatMap((event) => event.rows)
    .filter(({ verdict }) => verdict === 'fired' || verdict === 'ran');
  return {
    query,
    setting,
    steps,
    change,
    played: { state: item?.state ?? null, rows: rows.map(({ number }) => number - 1) },
    /** Adds a step. One that the table refuses is kept, but one that cannot be played at all is not. */
    async play(this: void, step: Step): Promise<void> {
      const more = [...steps.slice(0, query.data?.halted ? result.length : undefined), step];
      const why = whyNotPlayed(await queryClient.fetchQuery(simulationQuery(name, text, setting, more)));
      if (why) throw new Error(why);
      change({ steps: more });
    },
  };
}
