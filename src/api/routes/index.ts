import type { Route } from '../route.ts';
import { archiveRoutes } from './archive.ts';
import { attachmentRoutes } from './attachments.ts';
import { auditRoutes } from './audit.ts';
import { backupRoutes } from './backup.ts';
import { batchRoute } from './batch.ts';
import { credentialRoutes } from './credentials.ts';
import { doctorRoutes } from './doctor.ts';
import { displayRoutes } from './display.ts';
import { evidenceRoutes } from './evidence.ts';
import { folderRoutes } from './folders.ts';
import { formRoutes } from './forms.ts';
import { incidentRoutes } from './incidents.ts';
import { itemListRoutes } from './item-lists.ts';
import { itemReadRoutes } from './item-reads.ts';
import { itemWriteRoutes } from './item-writes.ts';
import { mailRoutes } from './mail.ts';
import { observerRoutes } from './observers.ts';
import { operationRoutes } from './operations.ts';
import { outboxRoutes } from './outbox.ts';
import { pdfRoutes } from './pdf.ts';
import { replyRoutes } from './replies.ts';
import { routingRoutes } from './routing.ts';
import { signInRoutes } from './sign-in.ts';
import { sourceRoutes } from './sources.ts';
import { transportRoutes } from './transports.ts';
import { trialRoutes } from './trial.ts';
import { userRoutes } from './users.ts';
import { workflowRoutes } from './workflows.ts';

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
