// Where Buckslip's own files are. It runs from its source in a clone, and from dist/ in a package.
import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, extname, join } from 'node:path';

const require = createRequire(import.meta.url);
const MANIFEST = 'buckslip/package.json';

export const { version: VERSION } = require(MANIFEST) as { version: string };

/** A file or folder of the package, by its path from the folder that holds package.json. */
export const packagePath = (path: string): string => join(dirname(require.resolve(MANIFEST)), path);

/** The module that a worker or a child process runs, given its path from the calling module, without the extension. */
export const modulePath = (caller: ImportMeta, path: string): string =>
  join(caller.dirname, path + extname(caller.filename));

/**
 * All that Node reads to load our modules and their libraries, wherever a package manager has put those. It is not the
 * whole package, since a clone has its data folder and its .env beside the source.
 */
export function codePaths(): string[] {
  const source = dirname(import.meta.dirname);
  const paths = [source, packagePath('package.json')];
  for (let folder = source; folder !== dirname(folder);) paths.push(join((folder = dirname(folder)), 'node_modules'));
  return [...new Set(paths.filter(existsSync).flatMap((path) => [path, realpathSync(path)]))];
}
