import type { Route } from '../route.ts';

export const transportRoutes: Route[] = [];
