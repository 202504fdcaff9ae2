import type { Route } from '../../route.ts';

export const scenariosRoutes: Route[] = [];
