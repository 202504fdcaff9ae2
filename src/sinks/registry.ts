import { LRUCache } from 'lru-cache';
import { ListIndex, noSuchList } from '../engine/list-index.ts';
import { compilePublished, type Table } from '../engine/table/compile.ts';
import type { ConfigurationKind, Configured } from '../model/configuration.ts';
import { CONNECTION } from '../model/connection.ts';
import type { Folder } from '../model/folder.ts';
import { storableText } from '../model/json.ts';
import { WEBHOOK } from '../model/observer.ts';
import { workflowKey, type Published, type WorkflowRef } from '../model/table.ts';
import type { User } from '../model/user.ts';
import type { Lookup } from '../sandbox/protocol.ts';
import { findToken, type StoredToken } from '../store/credentials.ts';
import { latestLists, latestListVersion, loadList, versionsOfList, type ListVersion } from '../store/lists.ts';
import { findWorkflow, loadConfigurations, loadFolders, siteVersion, type StoredConfiguration } from '../store/site.ts';
import type { Db } from '../store/sql.ts';
import { findUsers, membersOf } from '../store/users.ts';

/**
 * The cache for one version of the site. A load that finishes after a change fills the old snapshot, and does no harm.
 */
class Snapshot {
  readonly users = new LRUCache<string, { user: User | null }>({ max: 20_000 });
  readonly tokens = new LRUCache<string, StoredToken>({ max: 20_000 });
  readonly version: number;
  readonly folders: Map<string, Folder>;
  readonly foldersByAlias: Map<string, Folder>;
  readonly configured = new Map<string, Map<string, unknown>>();

  constructor(version: number, folders: Folder[], configurations: StoredConfiguration[]) {
    for (const { kind, name, doc } of configurations) {
      this.configured.getOrInsert(kind, new Map()).set(name, doc);
    }
    this.version = version;
    this.folders = new Map(folders.map((folder) => [folder.name, folder]));
    this.foldersByAlias = new Map(folders.flatMap((folder) => folder.aliases.map((alias) => [alias, folder])));
  }
}

const MAX_CACHED_CELLS = 5_000_000;

/** Caches users, tokens, folders, tables and configurations, until the site's version changes. */
export class Registry {
  readonly #db: Db;
  readonly #tables = new LRUCache<string, { published: Published; table?: Table }>({ max: 5000 });
  readonly #lists = new LRUCache<string, Promise<ListIndex>>({ maxSize: MAX_CACHED_CELLS });
  #known = new Snapshot(-1, [], []);

  constructor(db: Db) {
    this.#db = db;
  }

  get version(): number {
    return this.#known.version;
  }

  /** Learns of changes, by this node or another. */
  async refresh(): Promise<void> {
    const version = await siteVersion(this.#db);
    if (version === this.#known.version) return;
    const folders = await loadFolders(this.#db);
    const configurations = await loadConfigurations(this.#db);
    if (version > this.#known.version) this.#known = new Snapshot(version, folders, configurations);
  }

  /** The configurations of one kind by name, with their secrets still enciphered. */
  configured<Kind extends ConfigurationKind>({ noun }: Kind): ReadonlyMap<string, Configured<Kind>> {
    return (this.#known.configured.get(noun) ?? new Map()) as Map<string, Configured<Kind>>;
  }

  folders(): Folder[] {
    return [...this.#known.folders.values()];
  }

  /** Reads only the cache, for a folder that has been found before. */
  knownFolder(name: string): Folder | undefined {
    return this.#known.folders.get(name);
  }

  folder(name: string): Promise<Folder | undefined> {
    return this.findFolder((known) => known.folders.get(name));
  }

  /** Before saying that there is none, it looks whether another node has just made one. */
  async findFolder(pick: (known: Pick<Snapshot, 'folders' | 'foldersByAlias'>) => Folder | undefined) {
    if (!pick(this.#known)) await this.refresh();
    return pick(this.#known);
  }

  /** Finds a user by main address or alias, given in normal form. */
  async user(address: string): Promise<User | null> {
    const { users } = this.#known;
    const known = users.get(address) ?? { user: (await findUsers(this.#db, [address])).get(address) ?? null };
    users.set(address, known);
    return known.user;
  }

  members(role: string): Promise<User[]> {
    return membersOf(this.#db, role);
  }

  async token(hash: string): Promise<StoredToken | undefined> {
    const { tokens } = this.#known;
    const known = tokens.get(hash);
    if (known) return known;
    const token = await findToken(this.#db, hash);
    if (!token) return undefined;
    // Its user may be newer than what is known here.
    await this.refresh();
    tokens.set(hash, token);
    return token;
  }

  /** Compiles a table for reading its rows. Its fields schema is left out, since that may run only in the sandbox. */
  async table(ref: WorkflowRef): Promise<Table> {
    const known = await this.#version(ref);
    const { published } = known;
    return (known.table ??= compilePublished({ ...published, source: { ...published.source, fields: undefined } }));
  }

  async published(ref: WorkflowRef): Promise<Published> {
    return (await this.#version(ref)).published;
  }

  /** Caches a table, which an ad-hoc item needs before the table has been committed. */
  remember(published: Published): { published: Published; table?: Table } {
    const known = { published };
    this.#tables.set(workflowKey(published), known);
    return known;
  }

  /** The latest version of a list, or the one that is named. It never relies on the cache to know which is the latest. */
  async list(name: string, named?: ListVersion): Promise<ListIndex> {
    const found = named ?? (await latestListVersion(this.#db, storableText(name)));
    if (!found || found.isRemoved)
      throw noSuchList(
        name,
        (await latestLists(this.#db)).map((one) => one.name),
      );
    const key = `${name} ${found.version}`;
    let index = this.#lists.get(key);
    if (!index) {
      const load = async () =>
        new ListIndex((await loadList(this.#db, name, found.version))!, await versionsOfList(this.#db, name));
      this.#lists.delete(`${name} ${found.version - 1}`);
      this.#lists.set(key, (index = load()), {
        size: Math.min(1000 + found.size * found.columns.length, MAX_CACHED_CELLS / 2),
      });
      index.catch(() => this.#lists.delete(key));
    }
    return index;
  }

  async lookUp(lookup: Lookup): Promise<unknown> {
    if ('user' in lookup) return this.user(lookup.user);
    if ('folder' in lookup) return (await this.folder(lookup.folder)) ?? null;
    if ('endpoint' in lookup) {
      if (!this.configured(WEBHOOK).has(lookup.endpoint)) await this.refresh();
      return [...this.configured(WEBHOOK).keys()];
    }
    if ('connection' in lookup) {
      await this.refresh();
      return [...this.configured(CONNECTION)].flatMap(([name, { folders }]) =>
        folders.includes(lookup.from) ? name : [],
      );
    }
    return 'role' in lookup ? this.members(lookup.role) : this.published(lookup.workflow);
  }

  async #version(ref: WorkflowRef) {
    const known = this.#tables.get(workflowKey(ref));
    if (known) return known;
    const workflow = await findWorkflow(this.#db, ref.name, ref.version);
    if (!workflow) throw new Error(`the table ${workflowKey(ref)} is missing`);
    return this.remember(workflow);
  }
}
