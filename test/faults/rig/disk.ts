import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtemp, open, rm, statfs } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type Disk = Awaited<ReturnType<typeof makeDisk>>;

/** Of the machine's memory, and only as far as it is used. A long run must not fill the disk by itself. */
const ROOMY = '50%';
/** A tmpfs cannot shrink below what it holds, and others write to it meanwhile. */
const MARGIN_BYTES = 64 * 2 ** 20;

/** A folder on a file system of its own, where this user may mount one. Otherwise it cannot be filled. */
export async function makeDisk() {
  const folder = await mkdtemp(join(tmpdir(), 'buckslip-disk-'));
  const canFill = spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${ROOMY},mode=755`, 'tmpfs', folder]).status === 0;
  if (!canFill) console.warn('No tmpfs could be mounted, so a full disk is not tried.');
  const filler = join(folder, 'filler');
  const resize = (size: number | string) => execFileSync('mount', ['-o', `remount,size=${size}`, folder]);
  return {
    folder,
    async fill(): Promise<void> {
      if (!canFill) return;
      const { blocks, bfree, bsize } = await statfs(folder);
      resize((blocks - bfree) * bsize + MARGIN_BYTES);
      const [file, block] = [await open(filler, 'w'), Buffer.alloc(2 ** 22)];
      try {
        for (;;) await file.write(block);
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      } finally {
        await file.close();
      }
    },
    async free(): Promise<void> {
      if (!canFill) return;
      resize(ROOMY);
      await rm(filler);
    },
    async remove(): Promise<void> {
      if (canFill) spawnSync('umount', ['--lazy', folder]);
      await rm(folder, { recursive: true, force: true });
    },
  };
}
