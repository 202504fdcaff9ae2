import { rm } from 'node:fs/promises';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import type { Log } from '../runtime/log.ts';
import { administer, type AdminParts } from '../administration/administer.ts';
import { copyCluster } from '../store/backup/cluster-copy.ts';
import { clusterIn, scratchIn } from '../store/database/data-folder.ts';
import { withDatabase, type Place } from './place.ts';
import { writeBackup, type Receiver } from './write.ts';

/** Backups of a running site. The dump never uses the site's own connections, so it may be as slow as its reader. */
export class Backups {
  readonly #parts: AdminParts & { log: Log };
  readonly #place: Place;
  readonly #closing = new AbortController();
  #running: Promise<void> | undefined;

  constructor(parts: AdminParts & { log: Log }, place: Place) {
    this.#parts = parts;
    this.#place = place;
  }

  async make(actor: Actor, receive: Receiver<void>): Promise<void> {
    if (this.#running) throw new Refusal('conflict', 'Another backup is being made. Wait until it is done.');
    this.#running = this.#make(actor, receive).finally(() => (this.#running = undefined));
    await this.#running;
  }

  async close(): Promise<void> {
    this.#closing.abort(new Refusal('unavailable', 'The server is stopping.'));
    await this.#running?.catch(() => {});
  }

  async #make(actor: Actor, receive: Receiver<void>): Promise<void> {
    const { db, clock, log } = this.#parts;
    const dump = (place: Place) => withDatabase(place, log, (own) => writeBackup(own, clock, receive));
    await administer(this.#parts, actor, async ({ audit }) => audit('backup', 'server'));
    if (this.#place.url) return dump(this.#place);

    // The embedded database has one connection, so a second instance dumps a copy of it.
    const scratch = scratchIn(this.#place.dataDir);
    try {
      await copyCluster(db, clusterIn(this.#place.dataDir), clusterIn(scratch), this.#closing.signal);
      await dump({ dataDir: scratch });
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }
}
