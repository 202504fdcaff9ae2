// Has files read for a job whose scripts asked for `file.text` or `file.invoice`.
import { readingKey, type ReadingRef } from '../model/attachment.ts';
import { sizeOf } from '../model/json.ts';
import { MAX_BATCH_BYTES } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';
import type { SandboxJob } from '../sandbox/protocol.ts';
import { readBody } from '../store/bodies.ts';
import type { CommitParts } from './parts.ts';
import type { Submitted } from './submission.ts';

/** Adds the readings to the job. A file that came with one of its events is not in the database yet. */
export async function readFor({ db, reader }: CommitParts, job: SandboxJob, events: Submitted[], refs: ReadingRef[]) {
  const bytesOf = async (hash: string) =>
    events.find(({ bodies }) => bodies?.has(hash))?.bodies?.get(hash) ?? readBody(db, hash);
  const readings = (job.readings ??= {});
  for (const ref of refs) {
    readings[readingKey(ref)] = { ...ref, value: await reader.read(ref, bytesOf) };
    if (sizeOf(readings, MAX_BATCH_BYTES) > MAX_BATCH_BYTES) {
      throw new Refusal('too_large', `The text of these files is larger than ${MAX_BATCH_BYTES / 2 ** 20} MB in all.`);
    }
  }
}
