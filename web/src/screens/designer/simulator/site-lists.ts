import { call } from '../../../api/call.ts';
import { queryClient } from '../../../api/hooks.ts';
import { versionQuery } from '../../../lists/readable.ts';
import type { ScenarioSetting } from './defaults.ts';

/** The lists are sent with every step, so a longer one is left out, and the author gives a few of its rows instead. */
const MAX_ROWS = 2000;

/** Adds the site's lists whose names the table has in quotes. A list that the setting has itself is kept. */
export async function withSiteLists(setting: ScenarioSetting, table: string): Promise<ScenarioSetting> {
  if (!/lookup|choicesFrom/.test(table)) return setting;
  const quoted = new Set(table.match(/(?<=['"`])[\w-]+(?=\\?['"`])/g));
  const named = (await call('GET /lists')).lists.filter(({ name, size }) => size <= MAX_ROWS && quoted.has(name));
  const lists = await Promise.all(
    named.map(
      async ({ name, version }) => [name, (await queryClient.fetchQuery(versionQuery(name, version))).rows] as const,
    ),
  );
  return { ...setting, lists: { ...Object.fromEntries(lists), ...setting.lists } };
}
