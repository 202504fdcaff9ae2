import type { Route } from '../route.ts';

export const archiveRoutes: Route[] = [];
