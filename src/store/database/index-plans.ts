// Runs a statement under planner settings that make PostgreSQL reach every table through an index. The settings are
// local to the statement's transaction, so they leave nothing in the session and can pass through a connection pooler.
import pg from 'pg';

/** It returns no row. JIT is off because the penalty on a scan that cannot be avoided would set it off. */
const SET_PLANNER = {
  name: 'prefer-indexes',
  text: `SELECT WHERE concat(set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),
    set_config('enable_mergejoin', 'off', true), set_config('random_page_cost', '1.1', true),
    set_config('jit', 'off', true)) IS NULL`,
};

type Callback = (error: Error | undefined, result: unknown) => void;
type Config = pg.QueryConfig & { preferIndexes?: boolean };

/** The methods through which pg drives a query, which its type declarations leave out. */
interface DrivenQuery extends pg.Query {
  prepare(connection: pg.Connection): void;
  handleCommandComplete(message: unknown, connection: pg.Connection): void;
}

const Query = pg.Query as unknown as new (
  config: Config & { queryMode: 'extended' },
  callback: Callback,
) => DrivenQuery;

/**
 * All messages up to a Sync share one transaction and one round trip (PostgreSQL manual, "Pipelining"), so the settings
 * are sent just ahead of the statement's own messages. They also reach the triggers and foreign keys that it sets off.
 */
class IndexedQuery extends Query {
  #arePlannerSettingsApplied = false;

  override prepare(connection: pg.Connection): void {
    connection.bind({ statement: SET_PLANNER.name }, true);
    connection.execute({}, true);
    super.prepare(connection);
  }

  override handleCommandComplete(message: unknown, connection: pg.Connection): void {
    if (this.#arePlannerSettingsApplied) super.handleCommandComplete(message, connection);
    this.#arePlannerSettingsApplied = true;
  }
}

/** Teaches a new connection the query option `preferIndexes`, which knex passes on from `.options()`. */
export async function supportIndexPlans(client: pg.Client): Promise<void> {
  await client.query(SET_PLANNER);
  const send = client.query.bind(client);
  const query = (config: Config, callback: Callback) =>
    config.preferIndexes
      ? send(new IndexedQuery({ ...config, queryMode: 'extended' }, callback))
      : send(config, callback);
  Object.assign(client, { query });
}
