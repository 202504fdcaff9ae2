import { hostname } from 'node:os';
import { migrations } from '../../migrations/index.ts';
import { DUTIES, type DutyName } from '../model/node.ts';
import type { Clock } from '../runtime/clock.ts';
import { newId } from '../runtime/crypto.ts';
import type { Log } from '../runtime/log.ts';
import { VERSION } from '../runtime/package.ts';
import { forgetNodes, migrationsApplied, nodesSeenSince, saveNode, type NodeRow } from '../store/operations.ts';
import type { Db } from '../store/sql.ts';

export const HEARTBEAT_MS = 5000;
const GONE_AFTER_MS = 4 * HEARTBEAT_MS;

type Parts = { db: Db; clock: Clock; log: Log };

/** The nodes that are running, and the duties that none of them has. */
export async function liveNodes({ db, clock }: Pick<Parts, 'db' | 'clock'>) {
  const nodes = await nodesSeenSince(db, new Date(clock() - GONE_AFTER_MS));
  return { nodes, unattended: DUTIES.filter((duty) => !nodes.some(({ duties }) => duties.includes(duty))) };
}

/** Records this node's heartbeat, warns of duties that no node has, and notices an upgrade by another node. */
export class Presence {
  readonly #parts: Parts;
  readonly #node: Omit<NodeRow, 'seenAt'>;
  readonly #onOutdated: (error: Error) => void;
  #unattended = '';

  constructor(parts: Parts, duties: DutyName[], onOutdated: (error: Error) => void) {
    this.#parts = parts;
    this.#node = { id: newId(), name: hostname(), version: VERSION, duties, startedAt: new Date(parts.clock()) };
    this.#onOutdated = onOutdated;
  }

  async work(): Promise<boolean> {
    const { db, clock, log } = this.#parts;
    // A node must stop once a newer release has migrated the database, since it would misread what that one writes.
    const unknown = (await migrationsApplied(db)).find((name) => !(name in migrations));
    if (unknown)
      this.#onOutdated(new Error(`a newer release has migrated the database ("${unknown}"). Upgrade this node.`));

    await saveNode(db, { ...this.#node, seenAt: new Date(clock()) });
    const { unattended } = await liveNodes(this.#parts);
    if (unattended.length > 0 && unattended.join() !== this.#unattended) {
      log.warn({ unattended }, 'no running node has these duties, so their work waits');
    }
    this.#unattended = unattended.join();
    return false;
  }

  /** Removes this node's row. If the database cannot be reached, the row expires by itself. */
  async close(): Promise<void> {
    const { db, clock } = this.#parts;
    await forgetNodes(db, this.#node.id, new Date(clock() - GONE_AFTER_MS)).catch(() => {});
  }
}
