import { LRUCache } from 'lru-cache';
import { compilePublished, type Table } from '../engine/table/compile.ts';
import { isAddress } from '../model/address.ts';
import { workflowKey, type WorkflowRef } from '../model/table.ts';
import type { Directory, User } from '../model/user.ts';
import type { Facts, Wants } from './protocol.ts';

const MOST_PEOPLE = 100_000;
const MOST_TABLES = 5000;

/**
 * What the worker knows of people and tables. Asked for something else, it answers "nothing" and notes the want:
 * the decision is then thrown away, and made again once the answer is at hand.
 */
export class AtHand implements Directory {
  readonly #users = new Map<string, User | null>();
  readonly #roles = new Map<string, string[]>();
  readonly #tables = new LRUCache<string, Table>({ max: MOST_TABLES });
  #version = -1;
  wants: Wants = { users: [], roles: [], tables: [] };

  get wantCount(): number {
    return this.wants.users.length + this.wants.roles.length + this.wants.tables.length;
  }

  begin(version: number, facts: Facts | undefined): void {
    if (version !== this.#version || (!facts && this.#users.size + this.#roles.size > MOST_PEOPLE)) {
      this.#users.clear();
      this.#roles.clear();
    }
    this.#version = version;
    this.wants = { users: [], roles: [], tables: [] };
    for (const [address, user] of facts?.users ?? []) this.#users.set(address, user);
    for (const [role, members] of facts?.roles ?? []) this.#roles.set(role, members);
    for (const published of facts?.tables ?? []) {
      if (!this.#tables.has(workflowKey(published)))
        this.#tables.set(workflowKey(published), compilePublished(published));
    }
  }

  user(address: string): User | null {
    const user = this.#users.get(address);
    if (user === undefined && isAddress(address)) this.wants.users.push(address);
    return user ?? null;
  }

  members(role: string): string[] {
    const members = this.#roles.get(role);
    if (!members) this.wants.roles.push(role);
    return members ?? [];
  }

  table(ref: WorkflowRef): Table | undefined {
    const table = this.#tables.get(workflowKey(ref));
    if (!table) this.wants.tables.push(ref);
    return table;
  }
}
