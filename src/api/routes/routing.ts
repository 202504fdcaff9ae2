import type { Route } from '../route.ts';

export const routingRoutes: Route[] = [];
