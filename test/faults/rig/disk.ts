import { spawnSync } from 'node:child_process';
import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type Disk = Awaited<ReturnType<typeof makeDisk>>;

/** A folder on a small file system of its own, where this user may mount one. Otherwise it cannot be filled. */
export async function makeDisk(megabytes: number) {
  const folder = await mkdtemp(join(tmpdir(), 'buckslip-disk-'));
  const canFill =
    spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${megabytes}m,mode=755`, 'tmpfs', folder]).status === 0;
  if (!canFill) console.warn('No tmpfs could be mounted, so a full disk is not tried.');
  const filler = join(folder, 'filler');
  return {
    folder,
    async fill(): Promise<void> {
      if (!canFill) return;
      const [file, block] = [await open(filler, 'w'), Buffer.alloc(2 ** 22)];
      try {
        for (let written = 0; written <= megabytes; written += 4) await file.write(block);
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      } finally {
        await file.close();
      }
    },
    free: () => rm(filler, { force: true }),
    async remove(): Promise<void> {
      if (canFill) spawnSync('umount', ['--lazy', folder]);
      await rm(folder, { recursive: true, force: true });
    },
  };
}
