import { MAX_BATCH_BYTES, MAX_GROUP_BYTES } from '../model/limits.ts';
import { batchTooLarge, eventsOf, type SandboxJob } from '../sandbox/protocol.ts';
import { loadItems, loadItemsWithin, type StoredItem } from '../store/items/items.ts';
import type { Db } from '../store/sql.ts';

const itemIdsOf = (jobs: SandboxJob[]): string[] => [
  ...new Set(jobs.flatMap(eventsOf).flatMap((event) => (event.type === 'create' ? [] : event.itemId))),
];

/**
 * Loads the items of as many of the first jobs as fit in memory together, and of one at least. It takes a second
 * statement only where they do not all fit.
 */
export async function loadGroup(db: Db, all: SandboxJob[]): Promise<{ jobs: SandboxJob[]; loaded: StoredItem[] }> {
  const { loaded, sizes } = await loadItemsWithin(db, itemIdsOf(all), MAX_GROUP_BYTES);
  if (loaded) return { jobs: all, loaded };

  const sizesOf = (job: SandboxJob) => itemIdsOf([job]).map((id) => sizes.get(id) ?? 0);
  let total = 0;
  const jobs = all.filter((job, index) => {
    job.itemBytes = sizesOf(job).reduce((sum, size) => sum + size, 0);
    return (total += job.itemBytes) <= MAX_GROUP_BYTES || index === 0;
  });
  const [first] = jobs as [SandboxJob];
  const besidesLargest = (first.itemBytes ?? 0) - Math.max(0, ...sizesOf(first));
  if (first.tasks.length > 1 && besidesLargest > MAX_BATCH_BYTES) throw batchTooLarge();
  return { jobs, loaded: await loadItems(db, itemIdsOf(jobs)) };
}
