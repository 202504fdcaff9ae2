import { migratePage, MigrationPage, MigrationPlan } from '../../../authoring/migrate.ts';
import { nameParam } from '../../params.ts';
import { route, type Route } from '../../route.ts';
import { backtestRoutes } from './backtest.ts';
import { explainRoute } from './explain.ts';

const migrateRoute = route({
  method: 'post',
  path: '/api/workflows/:name/migrations',
  summary: 'Put a page of items on another version of their table. It is a dry run unless it says "apply".',
  roles: ['admin'],
  body: MigrationPlan,
  response: MigrationPage,
  handle: async ({ parts, actor, params, body }) => ({
    body: await migratePage(parts, actor, nameParam(params.name), body),
  }),
});

export const historyRoutes: Route[] = [explainRoute, migrateRoute, ...backtestRoutes];
