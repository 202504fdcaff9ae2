import { call, type Answer, type Body } from '../../../api/call.ts';

const ROUTE = 'POST /workflows/:name/migrations';
const ITEMS_AT_ONCE = 500;

export type Plan = Body<typeof ROUTE>;
export type Fate = Answer<typeof ROUTE>['items'][number];

/** Every page of a plan, or of a dry run. */
export async function* fatesOf(name: string, plan: Plan, signal?: AbortSignal): AsyncGenerator<Fate[]> {
  let cursor: string | undefined;
  do {
    const { items, next } = await call(ROUTE, { params: { name }, body: { ...plan, cursor }, signal });
    yield items;
    cursor = next ?? undefined;
  } while (cursor);
}

/** Migrates the items that a dry run showed, and none that has come since. */
export async function* applied(name: string, plan: Plan, ids: string[], signal?: AbortSignal): AsyncGenerator<Fate[]> {
  for (let first = 0; first < ids.length; first += ITEMS_AT_ONCE) {
    yield* fatesOf(name, { ...plan, items: ids.slice(first, first + ITEMS_AT_ONCE), apply: true }, signal);
  }
}

/** Items that fare alike, those that cannot go first. */
export function alike(fates: Fate[]): Fate[][] {
  const groups = new Map<string, Fate[]>();
  for (const fate of fates) {
    const key = JSON.stringify([fate.version, fate.from, fate.to, fate.obstacle]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(fate);
  }
  return [...groups.values()].sort(([a], [b]) => Number(b?.obstacle !== null) - Number(a?.obstacle !== null));
}
