import type { Route } from '../route.ts';

export const pdfRoutes: Route[] = [];
