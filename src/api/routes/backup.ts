import type { Route } from '../route.ts';

export const backupRoutes: Route[] = [];
