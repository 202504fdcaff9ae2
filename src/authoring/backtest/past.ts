import type { Folder } from '../../model/folder.ts';
import type { Directory, User } from '../../model/user.ts';

/** A point in the past. The audit trail's `seq` orders what happened in one millisecond. */
export interface Instant {
  at: number;
  seq: number;
}

export type Version<T> = Instant & { value: T };

export const ALWAYS: Instant = { at: -Infinity, seq: 0 };

const latestAt = <T>(versions: Version<T>[] | undefined, { at, seq }: Instant): T | undefined =>
  versions?.findLast((one) => one.at < at || (one.at === at && one.seq < seq))?.value;

function file<T>(index: Map<string, T[]>, key: string, value: T): void {
  const known = index.get(key);
  if (known) known.push(value);
  else index.set(key, [value]);
}

/** The people and a folder's settings, as they were at any instant. Versions are given oldest first. */
export class Past {
  readonly #users = new Map<string, Version<User>[]>();
  /** Who ever had each address, and each role. */
  readonly #owners = new Map<string, string[]>();
  readonly #holders = new Map<string, string[]>();
  readonly #folder: Folder;
  readonly #settings: Version<Folder>[];

  constructor(users: Version<User>[], folder: Folder, settings: Version<Folder>[]) {
    this.#folder = folder;
    this.#settings = settings;
    for (const version of users) file(this.#users, version.value.email, version);
    for (const email of [...this.#users.keys()].sort()) {
      const all = this.#users.get(email)?.map(({ value }) => value) ?? [];
      for (const address of new Set([email, ...all.flatMap((one) => one.aliases)])) file(this.#owners, address, email);
      for (const role of new Set(all.flatMap((one) => one.roles))) file(this.#holders, role, email);
    }
  }

  folder(instant: Instant): Folder {
    return latestAt(this.#settings, instant) ?? this.#folder;
  }

  people(instant: Instant): Directory {
    const then = (email: string) => latestAt(this.#users.get(email), instant);
    return {
      user: (address) => {
        for (const owner of this.#owners.get(address) ?? []) {
          const user = then(owner);
          if (user && (owner === address || user.aliases.includes(address))) return user;
        }
        return null;
      },
      members: (role) =>
        (this.#holders.get(role) ?? []).filter((email) => then(email)?.active && then(email)?.roles.includes(role)),
    };
  }
}
