import { call, type ResponseOf, type BodyOf } from '../../../api/call.ts';

const ROUTE = 'POST /workflows/:name/migrations';
const BATCH_SIZE = 500;

export type Plan = BodyOf<typeof ROUTE>;
export type MigrationResult = ResponseOf<typeof ROUTE>['items'][number];

/** Runs a plan or its dry run, and yields the results a page at a time. */
export async function* migrationPages(
  name: string,
  plan: Plan,
  signal?: AbortSignal,
): AsyncGenerator<MigrationResult[]> {
  let cursor: string | undefined;
  do {
    const { items, next } = await call(ROUTE, { params: { name }, body: { ...plan, cursor }, signal });
    yield items;
    cursor = next ?? undefined;
  } while (cursor);
}

/** Migrates only the items that the dry run showed, and none that have arrived since. */
export async function* applyMigration(
  name: string,
  plan: Plan,
  ids: string[],
  signal?: AbortSignal,
): AsyncGenerator<MigrationResult[]> {
  for (let first = 0; first < ids.length; first += BATCH_SIZE) {
    yield* migrationPages(name, { ...plan, items: ids.slice(first, first + BATCH_SIZE), apply: true }, signal);
  }
}

/** Groups items with the same result. Those that cannot be migrated come first. */
export function groupByResult(results: MigrationResult[]): MigrationResult[][] {
  const groups = new Map<string, MigrationResult[]>();
  for (const result of results) {
    const key = JSON.stringify([result.version, result.from, result.to, result.obstacle]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(result);
  }
  return [...groups.values()].sort(([a], [b]) => Number(b?.obstacle !== null) - Number(a?.obstacle !== null));
}
