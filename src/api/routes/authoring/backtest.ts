import type { Route } from '../../route.ts';

export const backtestRoutes: Route[] = [];
