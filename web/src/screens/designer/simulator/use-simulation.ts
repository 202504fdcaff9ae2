import { keepPreviousData, queryOptions, useQuery } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import { call, type Answer } from '../../../api/call.ts';
import { queryClient } from '../../../api/hooks.ts';
import { useMe } from '../../../api/session.ts';
import { readJson } from '../draft/json-text.ts';
import { outlineOf } from '../draft/outline.ts';
import { sentence } from '../draft/problems.ts';
import { settingFor, type Setting, type Step } from './cast.ts';

export type Told = Answer<'POST /authoring/simulate'>;
export type Simulation = ReturnType<typeof useSimulation>;

interface Script {
  /** Until the author changes it, it follows the table. */
  setting?: Setting;
  steps: Step[];
}

const NOT_BEGUN: Told = { errors: [], steps: [], item: null };

export const scenarioFile = (setting: Setting, steps: Step[], name = 'Played in the simulator') => ({
  ...setting,
  scenarios: [{ name, steps }],
});

const playing = (name: string, text: string, setting: Setting, steps: Step[]) =>
  queryOptions({
    queryKey: ['designer', 'simulate', name, text, setting, steps],
    queryFn: async ({ signal }) => {
      const body = { table: { name, ...readJson(text).value }, tests: scenarioFile(setting, steps) };
      return { ...(steps.length ? await call('POST /authoring/simulate', { body, signal }) : NOT_BEGUN), asked: steps };
    },
    staleTime: 60_000,
  });

export const whyNotPlayed = ({ errors: [error], halted }: Told): string | undefined => {
  if (error?.path.startsWith('/table') && !error.message.includes('standIns'))
    return 'The table has errors. Mend them, and the simulation goes on.';
  const why = error?.message ?? halted;
  return why && `${sentence(why)}.`;
};

/** The server keeps nothing: at each step, and at each change of the table, all the steps are played again. */
export function useSimulation({ name }: { name: string }, text: string, isShown: boolean) {
  const key = `buckslip.simulation.${useMe().email}/${name}`;
  const [script, setScript] = useState(() => JSON.parse(sessionStorage.getItem(key) ?? '{ "steps": [] }') as Script);
  const { steps } = script;
  const setting = useMemo(
    () => script.setting ?? settingFor(outlineOf(readJson(text).value ?? {})),
    [script.setting, text],
  );
  const query = useQuery({
    ...playing(name, text, setting, steps),
    enabled: isShown,
    placeholderData: keepPreviousData,
  });

  function change(next: Partial<Script>): void {
    setScript({ ...script, ...next });
    sessionStorage.setItem(key, JSON.stringify({ ...script, ...next }));
  }

  const { item, steps: told = [] } = query.data ?? {};
  const rows = (told.at(-1)?.events ?? [])
    .flatMap((event) => event.rows)
    .filter(({ verdict }) => verdict === 'fired' || verdict === 'ran');
  return {
    query,
    setting,
    steps,
    change,
    played: { state: item?.state ?? null, rows: rows.map(({ number }) => number - 1) },
    /** A step that cannot be played is not kept. One that the table refuses is. */
    async play(this: void, step: Step): Promise<void> {
      const more = [...steps.slice(0, query.data?.halted ? told.length : undefined), step];
      const why = whyNotPlayed(await queryClient.fetchQuery(playing(name, text, setting, more)));
      if (why) throw new Error(why);
      change({ steps: more });
    },
  };
}
