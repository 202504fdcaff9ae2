import fs from 'node:fs';
import { PGlite, type postgresMod } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { messageOf } from '../../model/problem.ts';
import { CAN_SYNC_FOLDERS } from './data-folder.ts';

interface Postgres {
  /** Answers a run of whole wire-protocol messages. */
  exchange(request: Uint8Array): Promise<Uint8Array[]>;
  query<Row>(sql: string): Promise<Row[]>;
  isInTransaction(): boolean;
  /** A count of all the bytes written to disk since the start. */
  bytesWritten(): number;
  close(): Promise<void>;
}

type Die = (reason: string) => never;

const SETTINGS = {
  fsync: 'on',
  // Emscripten's fdatasync does nothing, and only its fsync can be supplied.
  wal_sync_method: 'fsync',
  // The session's errors go to the client. The log is kept only to explain a crash.
  log_min_messages: 'fatal',
  log_min_error_statement: 'panic',
  // This is small, because all of it is touched at the start and the operating system caches the files anyway.
  shared_buffers: '32MB',
  // ANALYZE blocks the only session, so its sample is kept small.
  default_statistics_target: '10',
  // The default of 4 is meant for spinning disks.
  random_page_cost: '1.1',
};

/** PGlite's exit status for an SQL error, which it goes on to report in the ordinary way. */
const SQL_ERROR = 100;

interface OpenFile {
  nfd: number;
  path: string;
  node: { mode: number };
}

interface FileOperations {
  fsync(file: OpenFile): number;
  write(this: void, ...args: unknown[]): number;
}

/** PGlite's own file system reports every fsync as a success without making it. */
class DurableFS extends NodeFS {
  bytesWritten = 0;
  readonly #die: Die;

  constructor(folder: string, die: Die) {
    super(folder);
    this.#die = die;
  }

  override async init(...args: Parameters<NodeFS['init']>) {
    const result = await super.init(...args);
    result.emscriptenOpts.preRun?.push((module) => this.#install(module));
    return result;
  }

  #install(module: postgresMod.PostgresMod): void {
    const operations = (module as unknown as { NODEFS: { stream_ops: FileOperations } }).NODEFS.stream_ops;
    const { write } = operations;
    operations.write = (...args) => {
      const size = write(...args);
      this.bytesWritten += size;
      return size;
    };
    operations.fsync = (file) => {
      this.#sync(file);
      return 0;
    };
  }

  #sync({ nfd, path, node }: OpenFile): void {
    const isFolder = (node.mode & fs.constants.S_IFMT) === fs.constants.S_IFDIR;
    try {
      // The log is overwritten in place, so its times need not reach the disk: PostgreSQL's own default on Linux.
      if (!isFolder && path.includes('/pg_wal/')) fs.fdatasyncSync(nfd);
      else if (!isFolder || CAN_SYNC_FOLDERS) fs.fsyncSync(nfd);
    } catch (error) {
      // The kernel may have dropped the pages, so a second try could succeed with the data lost.
      this.#die(`a write did not reach the disk (${messageOf(error)})`);
    }
  }
}

/** Starts PGlite so that a commit is on disk before it is acknowledged, and any fault of the host ends in `die`. */
export async function startPostgres(folder: string, die: Die): Promise<Postgres> {
  let fatalMessage: string | undefined;
  const crash = (error: unknown) => die(fatalMessage ?? (error as Partial<Error>).message ?? messageOf(error));
  const files = new DurableFS(folder, die);
  const pglite = await PGlite.create({
    fs: files,
    startParams: [
      ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
      ...Object.entries(SETTINGS).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
    ],
    onStderr(line) {
      fatalMessage ??= /(?:FATAL|PANIC): +(.*)/.exec(line)?.[1];
      return false;
    },
  }).catch(crash);

  // PGlite swallows whatever this throws, and would carry on with a PostgreSQL that has aborted.
  const step = pglite.Module._PostgresMainLoopOnce;
  pglite.Module._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if ((error as { status?: number }).status === SQL_ERROR) throw error;
      crash(error);
    }
  };

  return {
    async exchange(request) {
      const chunks: Uint8Array[] = [];
      await pglite.execProtocolRawStream(request, { syncToFs: false, onRawData: (view) => chunks.push(view.slice()) });
      return chunks;
    },
    query: async <Row>(sql: string) => (await pglite.exec(sql)).flatMap(({ rows }) => rows as Row[]),
    isInTransaction: () => pglite.isInTransaction(),
    bytesWritten: () => files.bytesWritten,
    close: () => pglite.close(),
  };
}

const MIB = 2 ** 20;
const CHECK_EVERY_BYTES = 4 * MIB;

/** This limits how much of the log a restart after a crash has to replay. */
const CHECKPOINT_AFTER_BYTES = 24 * MIB;

/** While the session has this set to "on" there is no checkpoint, so no part of the log is given up. */
export const KEEP_LOG = 'buckslip.keep_log';

const LOG_SINCE_CHECKPOINT = `
  select (pg_current_wal_insert_lsn() - redo_lsn)::float8 as bytes from pg_control_checkpoint()
  where current_setting('${KEEP_LOG}', true) is distinct from 'on'`;

/** Autovacuum's rules: a table is due when a fifth of it has changed, or its transaction IDs grow old. */
const TABLE_MOST_DUE = `
  select oid::regclass::text as name
  from pg_class, lateral (
    select greatest(pg_stat_get_dead_tuples(oid), pg_stat_get_ins_since_vacuum(oid)) / (1000 + 0.2 * reltuples)
      + (age(relfrozenxid) > 200000000)::int as urgency
  ) as need
  where relkind in ('r', 't') and urgency >= 1
  order by urgency desc
  limit 1`;

/**
 * PGlite has no checkpointer and no autovacuum. The function returned does their work in proportion to what has been
 * written. Call it between statements; it takes one table at a time, because the only session waits meanwhile.
 */
export function createMaintenance(postgres: Postgres, warn: (message: string) => void): () => Promise<void> {
  let nextCheck = postgres.bytesWritten() + CHECK_EVERY_BYTES;
  return async () => {
    if (postgres.bytesWritten() < nextCheck || postgres.isInTransaction()) return;
    try {
      await postgres.query('select pg_stat_force_next_flush()');
      const [table] = await postgres.query<{ name: string }>(TABLE_MOST_DUE);
      if (table) await postgres.query(`vacuum (analyze) ${table.name}`);
      const [log] = await postgres.query<{ bytes: number }>(LOG_SINCE_CHECKPOINT);
      if (log && log.bytes >= CHECKPOINT_AFTER_BYTES) await postgres.query('checkpoint');
    } catch (error) {
      warn(`Maintenance of the embedded database failed: ${messageOf(error)}`);
    }
    nextCheck = postgres.bytesWritten() + CHECK_EVERY_BYTES;
  };
}
