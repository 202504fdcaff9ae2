import { withFollowers, type Outcome } from '../engine/job.ts';
import type { Event } from '../model/event.ts';
import type { Folder } from '../model/folder.ts';
import { FOLDER_KEYS } from '../model/keys.ts';
import { MAX_BATCH_BYTES, MAX_GROUP_BYTES } from '../model/limits.ts';
import { batchTooLarge, eventsOf, type SandboxJob, type JobResult } from '../sandbox/protocol.ts';
import type { SandboxTier } from '../sandbox/sandbox.ts';
import { Writes } from '../store/commit.ts';
import { loadItems, loadItemsWithin, type StoredItem } from '../store/items/items.ts';
import type { Db } from '../store/sql.ts';
import { GroupLookups } from './lookups.ts';
import type { CommitParts } from './parts.ts';
import type { QueuedJob } from './queue.ts';
import { Recorder } from './recorder.ts';
import type { Registry } from './registry.ts';

const itemIdsOf = (jobs: SandboxJob[]): string[] => [
  ...new Set(jobs.flatMap(eventsOf).flatMap((event) => (event.type === 'create' ? [] : event.itemId))),
];

/**
 * Loads the items of as many of the first jobs as fit in memory together, and of one at least. It takes a second
 * statement only where they do not all fit.
 */
async function loadGroup(db: Db, all: SandboxJob[]): Promise<{ jobs: SandboxJob[]; loaded: StoredItem[] }> {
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
  if (first.events.length > 1 && besidesLargest > MAX_BATCH_BYTES) throw batchTooLarge();
  return { jobs, loaded: await loadItems(db, itemIdsOf(jobs)) };
}

async function foldersFor(registry: Registry, events: Event[], loaded: StoredItem[]): Promise<Map<string, Folder>> {
  const names = new Set(loaded.map(({ item }) => item.folder));
  for (const event of events) if (event.type === 'create') names.add(event.folder);
  const folders = new Map<string, Folder>();
  for (const name of names) {
    const folder = await registry.folder(name);
    if (folder) folders.set(name, folder);
  }
  return folders;
}

function recordJob(recorder: Recorder, { submission, submitted }: QueuedJob, outcomes: Outcome[]): void {
  for (const decided of outcomes.flatMap(withFollowers)) {
    const { item, problem, seed } = decided;
    const own = submitted.get(seed);
    if (!own) {
      recorder.recordRouted(seed, decided);
      continue;
    }
    const { event, bodies, table } = own;
    recorder.record(event, seed, decided);
    if (!item || (problem && !submission.keepsBodies)) continue;
    if (bodies) recorder.hold(item.id, bodies);
    if (table) recorder.keepTable(table);
  }
}

/** Loads what the jobs need, and decides them. It stores nothing. Jobs that do not fit in memory get no result. */
export async function loadAndDecide(parts: CommitParts, tier: SandboxTier, all: SandboxJob[]) {
  const { db, clock, registry, sandbox, privilegedAuthors } = parts;
  for (const job of all) job.begunAt ??= Date.now();
  const { jobs, loaded } = await loadGroup(db, all);
  const events = jobs.flatMap(eventsOf);
  const folders = await foldersFor(registry, events, loaded);

  const now = clock();
  const items = loaded.map(({ item }) => item);
  const lookups = new GroupLookups(db, registry);
  const results: JobResult[] = events.length
    ? await sandbox.decide(tier, { jobs, items, folders: [...folders.values()], now, privilegedAuthors }, lookups)
    : jobs.map(() => []);
  return { loaded, now, results, turns: lookups.turns };
}

/** Loads, decides and commits a group, in two statements and one call to the sandbox, however many events it has. */
export async function commitGroup(
  parts: CommitParts,
  tier: SandboxTier,
  group: QueuedJob[],
): Promise<[JobResult[], Writes]> {
  const { db, domain, registry, sealer } = parts;
  const jobs = group.map(({ job }) => job);
  const { loaded, now, results, turns } = await loadAndDecide(parts, tier, jobs);

  const writes = new Writes();
  const senderOf = (name: string) => registry.knownFolder(name)?.from ?? `${name}@${domain}`;
  const recorder = new Recorder(writes, loaded, now, sealer, senderOf);
  for (const [index, queued] of group.entries()) {
    const result = results[index];
    if (!Array.isArray(result)) continue;
    recordJob(recorder, queued, result);
    queued.scripts?.removeMarks(writes);
    if (queued.submission.alongside) await queued.submission.alongside(writes, result);
  }
  recorder.finish();
  recorder.recordKeys(registry.configured(FOLDER_KEYS), turns);
  for (const { readings = {} } of jobs) {
    for (const { value, ...ref } of Object.values(readings)) {
      if (value !== undefined) writes.add('readings', { ...ref, value, isNew: writes.hasBody(ref.hash) });
    }
  }
  await writes.commit(db);
  return [results, writes];
}
