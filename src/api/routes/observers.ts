import type { Route } from '../route.ts';

export const observerRoutes: Route[] = [];
