import type { Route } from '../route.ts';

export const attachmentRoutes: Route[] = [];
