import type { Details } from '../../model/audit.ts';
import type { Folder } from '../../model/folder.ts';
import type { Directory, User } from '../../model/user.ts';

/** A point in the past. The audit trail's `seq` orders events that happened in the same millisecond. */
export interface TrailPosition {
  at: number;
  seq: number;
}

/** When an event happened, with its seed and what its audit entry says that its scripts were given. */
export type RecordedMoment = TrailPosition & Pick<Details, 'lists' | 'found'> & { seed: string };

export type Dated<T> = TrailPosition & { value: T };

export const BEGINNING: TrailPosition = { at: -Infinity, seq: 0 };

const latestAt = <T>(versions: Dated<T>[] | undefined, { at, seq }: TrailPosition): T | undefined =>
  versions?.findLast((one) => one.at < at || (one.at === at && one.seq < seq))?.value;

/** Looks up users and a folder's settings as they were at any point in the past. Versions come oldest first. */
export class SiteHistory {
  readonly #users = new Map<string, Dated<User>[]>();
  /** Everyone who has ever had each address, and each role. */
  readonly #owners = new Map<string, string[]>();
  readonly #holders = new Map<string, string[]>();
  readonly #folder: Folder;
  readonly #settings: Dated<Folder>[];

  constructor(users: Dated<User>[], folder: Folder, settings: Dated<Folder>[]) {
    this.#folder = folder;
    this.#settings = settings;
    for (const version of users) this.#users.getOrInsert(version.value.email, []).push(version);
    for (const email of [...this.#users.keys()].sort()) {
      const all = this.#users.get(email)?.map(({ value }) => value) ?? [];
      const addresses = new Set([email, ...all.flatMap((one) => one.aliases)]);
      for (const address of addresses) this.#owners.getOrInsert(address, []).push(email);
      for (const role of new Set(all.flatMap((one) => one.roles))) this.#holders.getOrInsert(role, []).push(email);
    }
  }

  folder(position: TrailPosition): Folder {
    return latestAt(this.#settings, position) ?? this.#folder;
  }

  people(position: TrailPosition): Directory {
    const then = (email: string) => latestAt(this.#users.get(email), position);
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
