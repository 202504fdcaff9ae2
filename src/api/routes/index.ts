import type { Route } from '../route.ts';
import { auditRoutes } from './audit.ts';
import { batchRoute } from './batch.ts';
import { credentialRoutes } from './credentials.ts';
import { evidenceRoutes } from './evidence.ts';
import { folderRoutes } from './folders.ts';
import { incidentRoutes } from './incidents.ts';
import { itemReadRoutes } from './item-reads.ts';
import { itemWriteRoutes } from './item-writes.ts';
import { mailRoutes } from './mail.ts';
import { signInRoutes } from './sign-in.ts';
import { userRoutes } from './users.ts';
import { workflowRoutes } from './workflows.ts';

/** express tries them in turn, so the busiest come first. */
export const ROUTES: Route[] = [
  ...itemWriteRoutes,
  batchRoute,
  ...itemReadRoutes,
  ...auditRoutes,
  ...evidenceRoutes,
  ...mailRoutes,
  ...workflowRoutes,
  ...folderRoutes,
  ...userRoutes,
  ...credentialRoutes,
  ...signInRoutes,
  ...incidentRoutes,
];
