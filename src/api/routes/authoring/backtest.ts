import { Type } from 'typebox';
import { BacktestLine } from '../../../authoring/backtest/report.ts';
import { Refusal } from '../../../model/problem.ts';
import { checker, Strict } from '../../../model/schema.ts';
import { TableSchema } from '../../../model/table.ts';
import { accepted, notFound, period, periodQuery } from '../../params.ts';
import { route, type ApiParts, type Route } from '../../route.ts';
import { TABLE_AUTHORS } from '../scripts.ts';

const MAX_AT_ONCE = 2;

const created = { since: Type.Optional(period.since), until: Type.Optional(period.until) };
/** The table is checked in the worker. */
const checkBody = checker(Strict({ table: Type.Unknown(), ...created }));

/** How many each server is running. */
const running = new WeakMap<ApiParts, number>();

async function* inTurn(parts: ApiParts, lines: AsyncIterable<BacktestLine>): AsyncGenerator<BacktestLine> {
  const others = running.get(parts) ?? 0;
  if (others >= MAX_AT_ONCE) throw new Refusal('overloaded', `${others} backtests are running. Try again later.`);
  running.set(parts, others + 1);
  try {
    yield* lines;
  } finally {
    running.set(parts, (running.get(parts) ?? 1) - 1);
  }
}

export const backtestRoutes: Route[] = [
  route({
    method: 'post',
    path: '/api/folders/:name/backtest',
    summary: 'Replay the items that you may read through a draft table, and list those that would end differently.',
    roles: TABLE_AUTHORS,
    takes: 'table',
    body: Strict({ table: TableSchema, ...created }),
    response: BacktestLine,
    streams: true,
    async handle({ parts, actor, params, body }) {
      const { table, ...dates } = accepted(checkBody(body), 'The body');
      const folder = await parts.registry.folder(params.name);
      if (!folder) throw notFound('folder');
      const { backtestFolder } = await import('../../../authoring/backtest/folder.ts');
      const backtest = { folder, draft: table, reader: actor, ...periodQuery(dates) };
      return { lines: inTurn(parts, backtestFolder(parts, backtest)) };
    },
  }),
];
