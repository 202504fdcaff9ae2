import { lstat, mkdir, realpath, rename } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { stampOf, type Found } from '../read/walk.ts';

const exists = (path: string) => lstat(path).then(Boolean, () => false);

/** A level at a time, so that nothing is made on the far side of a link. */
async function madeBelow(top: string, steps: string[]): Promise<string> {
  let folder = top;
  for (const step of steps) {
    folder = join(folder, step);
    if (!(await exists(folder))) await mkdir(folder);
    if ((await realpath(folder)) !== folder) throw new Error(`${step} is a link there.`);
  }
  return folder;
}

/** Moves a file to the same place below `aside`, over nothing. One that has changed since it was read stays. */
export async function moveAside(file: Found, aside: string): Promise<void> {
  const folder = await madeBelow(aside, file.name.split('/').slice(0, -1));
  const { base, name, ext } = parse(file.name);
  let target = join(folder, base);
  for (let copy = 2; await exists(target); copy++) target = join(folder, `${name} (${copy})${ext}`);
  if (stampOf(await lstat(file.path)) === file.stamp) await rename(file.path, target);
}
