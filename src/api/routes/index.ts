import type { Route } from '../route.ts';
import { archiveRoutes } from './archive.ts';
import { attachmentRoutes } from './attachments.ts';
import { auditRoutes } from './audit.ts';
import { checkRoutes, drawingRoutes, scenariosRoutes } from './authoring.ts';
import { observerRoutes } from './connections.ts';
import { credentialRoutes } from './credentials.ts';
import { displayRoutes, pdfRoutes } from './documents.ts';
import { historyRoutes } from './history.ts';
import { formRoutes, itemListRoutes, itemReadRoutes } from './item-reads.ts';
import { batchRoute, itemWriteRoutes } from './item-writes.ts';
import { mailRoutes, routingRoutes, sourceRoutes } from './mail-in.ts';
import { backupRoutes, doctorRoutes, incidentRoutes, operationRoutes } from './operations.ts';
import { outboxRoutes } from './outbox.ts';
import { replyRoutes } from './replies.ts';
import { evidenceRoutes } from './retention.ts';
import { signInRoutes } from './sign-in.ts';
import { transportRoutes } from './transports.ts';
import { trialRoutes } from './trial.ts';
import { userRoutes } from './users.ts';
import { folderRoutes, workflowRoutes } from './workflows.ts';

/** express tries them in turn, so the busiest come first. */
export const ROUTES: Route[] = [
  ...itemWriteRoutes,
  batchRoute,
  ...itemListRoutes,
  ...itemReadRoutes,
  ...auditRoutes,
  ...evidenceRoutes,
  ...mailRoutes,
  ...workflowRoutes,
  ...checkRoutes,
  ...drawingRoutes,
  ...historyRoutes,
  ...scenariosRoutes,
  ...folderRoutes,
  ...userRoutes,
  ...credentialRoutes,
  ...signInRoutes,
  ...incidentRoutes,
  ...attachmentRoutes,
  ...sourceRoutes,
  ...routingRoutes,
  ...replyRoutes,
  ...archiveRoutes,
  ...transportRoutes,
  ...pdfRoutes,
  ...displayRoutes,
  ...formRoutes,
  ...observerRoutes,
  ...outboxRoutes,
  ...operationRoutes,
  ...backupRoutes,
  ...doctorRoutes,
  ...trialRoutes,
];
