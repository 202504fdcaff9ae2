import { LRUCache } from 'lru-cache';
import { compilePublished, type Table } from '../engine/table/compile.ts';
import type { Endpoints } from '../engine/context.ts';
import { isAddress } from '../model/address.ts';
import type { Folder } from '../model/folder.ts';
import { workflowKey, type Published, type WorkflowRef } from '../model/table.ts';
import type { Directory, User } from '../model/user.ts';
import type { Lookup } from './protocol.ts';

/** The worker's cache of people, folders and tables. On a miss it asks the main thread, and blocks. */
export class SiteCache implements Directory, Endpoints {
  readonly #users = new LRUCache<string, { user: User | null }>({ max: 50_000 });
  readonly #roles = new LRUCache<string, string[]>({ max: 1000 });
  readonly #folders = new Map<string, Folder>();
  readonly #tables = new LRUCache<string, Table>({ max: 5000 });
  readonly #ask: (lookup: Lookup) => unknown;
  readonly #connections = new Map<string, string[]>();
  #endpoints: string[] = [];
  #version = -1;
  /** Called before each look-up of people or of data. It may throw, to limit them. */
  onLookUp = (): void => {};

  constructor(ask: (lookup: Lookup) => unknown) {
    this.#ask = ask;
  }

  /** Empties the cache if the site has changed. Tables stay, since a published version never changes. */
  advanceTo(version: number): void {
    if (version === this.#version) return;
    this.#version = version;
    this.#users.clear();
    this.#roles.clear();
    this.#folders.clear();
    this.#connections.clear();
    this.#endpoints = [];
  }

  user(address: string): User | null {
    const known = this.#users.get(address);
    if (known || !isAddress(address)) return known?.user ?? null;
    this.onLookUp();
    const user = this.#ask({ user: address }) as User | null;
    this.#users.set(address, { user });
    return user;
  }

  members(role: string): string[] {
    const known = this.#roles.get(role);
    if (known) return known;
    this.onLookUp();
    const users = this.#ask({ role }) as User[];
    for (const user of users) this.#users.set(user.email, { user });
    const members = users.map((user) => user.email);
    this.#roles.set(role, members);
    return members;
  }

  folder(name: string): Folder | undefined {
    const folder = this.#folders.get(name) ?? (this.#ask({ folder: name }) as Folder | null);
    if (folder) this.#folders.set(name, folder);
    return folder ?? undefined;
  }

  otherThan(endpoint: string): string[] | undefined {
    if (!this.#endpoints.includes(endpoint)) this.#endpoints = this.#ask({ endpoint }) as string[];
    return this.#endpoints.includes(endpoint) ? undefined : this.#endpoints;
  }

  connectionsOtherThan(connection: string, from: string): string[] | undefined {
    let allowed = this.#connections.get(from);
    if (!allowed?.includes(connection))
      this.#connections.set(from, (allowed = this.#ask({ connection, from }) as string[]));
    return allowed.includes(connection) ? undefined : allowed;
  }

  table(workflow: WorkflowRef): Table {
    const key = workflowKey(workflow);
    let table = this.#tables.get(key);
    if (!table) this.#tables.set(key, (table = compilePublished(this.#ask({ workflow }) as Published)));
    return table;
  }
}
