import { removeUnheld, type Bodies } from '../items/bodies.ts';
import { packBodies, STORE_BODIES } from './body-writes.ts';
import { isConflict } from '../database/errors.ts';
import { startOf } from '../outbox/lanes.ts';
import { query, type Db } from '../sql.ts';
import { KINDS, PARTS, type Kind, type WriteRows } from './write-kinds.ts';

/** These fail the commit unless each finds its row: work that someone else has taken over must not be done twice. */
const EXCLUSIVE: Kind[] = ['handled', 'deliveries'];

const ARRIVED = 'ARRAY(SELECT raw_hash::text FROM arrivals_written) AS arrived';

/** Another commit got there first, and deciding again would not help: its lease or its Idempotency-Key is taken. */
export class AlreadyDone extends Error {}

const inLane = (row: WriteRows['letters']) => (row.lane ? row : Object.assign(row, startOf(row.letter, row.dueAt)));

/** Everything that a group of events changes. It commits as one statement, and so in one round trip. */
export class Writes {
  readonly #rows: { [K in Kind]?: WriteRows[K][] } = {};
  readonly #bodies = new Map<string, Buffer>();

  add<K extends Kind>(kind: K, row: WriteRows[K]): void {
    const added = kind === 'letters' ? inLane(row as WriteRows['letters']) : row;
    ((this.#rows[kind] ??= []) as unknown[]).push(added);
  }

  addBodies(bodies: Bodies): void {
    for (const [hash, bytes] of bodies) this.#bodies.set(hash, bytes);
  }

  rows<K extends Kind>(kind: K): readonly WriteRows[K][] {
    return this.#rows[kind] ?? [];
  }

  async commit(db: Db): Promise<void> {
    // Steering locks rows in this order too.
    this.#rows.deliveries?.sort((a, b) => (a.id < b.id ? -1 : 1));
    const kinds = KINDS.filter((kind) => this.#rows[kind]);
    const exclusive = kinds.filter((kind) => EXCLUSIVE.includes(kind));
    const parts = kinds.map((kind) => PARTS[kind].sql);
    const bindings: unknown[] = kinds.map((kind) => PARTS[kind].parameterOf(this.rows(kind)));
    if (this.#bodies.size) {
      parts.push(STORE_BODIES);
      bindings.push(...(await packBodies(db, this.#bodies)));
    }
    if (parts.length === 0) return;

    const checks = exclusive.map((kind) => `require_claims((SELECT count(*) FROM ${kind}_written), ?)`);
    bindings.push(...exclusive.map((kind) => this.rows(kind).length));
    const shape = `${KINDS.map((kind) => Number(kinds.includes(kind))).join('')}${Math.sign(this.#bodies.size)}`;
    const results = this.#rows.arrivals ? [...checks, ARRIVED] : checks;
    const sql = `WITH ${parts.join(', ')} SELECT ${results.join(', ')}`;
    try {
      const [row] = await query<{ arrived?: string[] }>(db, sql, bindings, `commit-${shape}`);
      if (row?.arrived) await this.#removeRepeats(db, row.arrived);
    } catch (error) {
      const { code, table } = error as { code?: string; table?: string };
      if (isConflict(error) && (code === '40001' || table === 'idempotency' || table === 'imports'))
        throw new AlreadyDone();
      throw error;
    }
  }

  /** A repeat is dropped from the inbox. Its bytes would be out of reach of erasure, or bring erased mail back. */
  async #removeRepeats(db: Db, arrived: string[]): Promise<void> {
    const dropped = new Set(this.rows('arrivals').map(({ rawHash }) => rawHash)).difference(new Set(arrived));
    // The commit has succeeded, so it must not be reported as failed. The sweep removes what this leaves.
    if (dropped.size > 0) await removeUnheld(db, [...dropped]).catch(() => {});
  }
}
