import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { Type } from 'typebox';
import { parseDuration, roughMs } from '../engine/duration.ts';
import { normalAddress } from '../model/address.ts';
import type { ConfigurationKind, Configured } from '../model/configuration.ts';
import { Refusal } from '../model/problem.ts';
import { Address, Name, Strict } from '../model/schema.ts';
import type { Registry } from '../sinks/registry.ts';
import type { Db } from '../store/sql.ts';
import { findUsers } from '../store/users.ts';
import { reasonOf } from './files.ts';
import { ImportOptions } from './protocol.ts';

const { Optional } = Type;
const Path = (description: string) => Type.String({ minLength: 1, maxLength: 1000, description });

const WatchSchema = Strict({
  folder: Name,
  path: Path('The directory to import, from BUCKSLIP_IMPORT_ROOT.'),
  every: Optional(Type.String({ description: 'How often it is looked at. Default: 1m.' })),
  stillFor: Optional(Type.String({ description: 'How long a file must stay the same first. Default: 10s.' })),
  as: Type.Unsafe<string>({ ...Address, description: 'The user in whose name documents are submitted.' }),
  fields: Optional(Path('A CSV file of fields, from BUCKSLIP_IMPORT_ROOT.')),
  moveTo: Optional(Path('Where files go once imported, from BUCKSLIP_IMPORT_ROOT. Default: they stay.')),
  ...ImportOptions.properties,
});

/** A directory on the server that is imported on a schedule. */
export const WATCH = { noun: 'watch', schema: WatchSchema } satisfies ConfigurationKind;
export type Watch = Configured<typeof WATCH>;

function msOf(name: string, text: string): number {
  const duration = parseDuration(text);
  if (duration && !duration.business && roughMs(duration) >= 1000) return roughMs(duration);
  throw new Refusal('bad_request', `${name} must be a second or more, such as "30s", "5m" or "1d", not "${text}".`);
}

export const intervalsOf = ({ every = '1m', stillFor = '10s' }: Watch) => ({
  everyMs: msOf('every', every),
  stillMs: msOf('stillFor', stillFor),
});

function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

async function resolveBelow(root: string, name: string, given: string, wantsDirectory: boolean): Promise<string> {
  const refuse = (reason: string) => new Refusal('bad_request', `${name} "${given}" cannot be used. ${reason}`);
  const outside = refuse('It leads out of BUCKSLIP_IMPORT_ROOT.');
  // This is checked before the disk is read, so that the error reveals nothing about what is outside the root.
  if (!isWithin(root, resolve(root, given))) throw outside;
  const path = await realpath(resolve(root, given)).catch((error: unknown) => Promise.reject(refuse(reasonOf(error))));
  if (!isWithin(root, path)) throw outside;
  if ((await stat(path)).isDirectory() !== wantsDirectory)
    throw refuse(`It is ${wantsDirectory ? 'no' : 'a'} directory.`);
  return path;
}

/** The real paths of a watch. They are checked at every run, since a link can be made at any time. */
export async function pathsOf(importRoot: string | undefined, watch: Watch) {
  if (!importRoot) {
    throw new Refusal('conflict', 'Watches are off. Set BUCKSLIP_IMPORT_ROOT to the directory that they may read.');
  }
  const root = await realpath(importRoot).catch((error: unknown) => {
    throw new Refusal('conflict', `BUCKSLIP_IMPORT_ROOT cannot be used. ${reasonOf(error)}`);
  });
  const directory = await resolveBelow(root, 'path', watch.path, true);
  const sheet = watch.fields && (await resolveBelow(root, 'fields', watch.fields, false));
  const moveTo = watch.moveTo && (await resolveBelow(root, 'moveTo', watch.moveTo, true));
  if (moveTo && (isWithin(directory, moveTo) || isWithin(moveTo, directory))) {
    throw new Refusal('bad_request', 'moveTo and path must not lie one within the other.');
  }
  return { directory, sheet, moveTo };
}

/** The folder that a watch imports to, and the user in whose name it does so. */
export async function targetOf(db: Db, registry: Registry, watch: Watch) {
  const folder = registry.folders().find(({ name }) => name === watch.folder);
  if (!folder) throw new Refusal('bad_request', `There is no folder "${watch.folder}".`);
  const [user] = (await findUsers(db, [normalAddress(watch.as)])).values();
  if (!user?.active) throw new Refusal('bad_request', `There is no active user ${watch.as}.`);
  return { folder, user };
}

/** Identifies the incident that a watch raises. */
export const causeFor = (name: string): string => `watch ${name}`;
