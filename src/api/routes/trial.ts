import type { Route } from '../route.ts';

export const trialRoutes: Route[] = [];
