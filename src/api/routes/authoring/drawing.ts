import type { Route } from '../../route.ts';

export const drawingRoutes: Route[] = [];
