import type { Route } from '../route.ts';

export const doctorRoutes: Route[] = [];
