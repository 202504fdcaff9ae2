import type { Route } from '../route.ts';
import { archiveRoutes } from './archive.ts';
import { attachmentRoutes } from './attachments.ts';
import { auditRoutes } from './audit.ts';
import { authoringRoutes } from './authoring.ts';
import { connectionRoutes } from './connections.ts';
import { credentialRoutes } from './credentials.ts';
import { documentRoutes } from './documents.ts';
import { historyRoutes } from './history.ts';
import { itemReadRoutes } from './item-reads.ts';
import { itemWriteRoutes } from './item-writes.ts';
import { listRoutes } from './lists.ts';
import { mailInRoutes } from './mail-in.ts';
import { messageRoutes } from './messages.ts';
import { operationRoutes } from './operations.ts';
import { outboxSteeringRoutes } from './outbox-steering.ts';
import { outboxRoutes } from './outbox.ts';
import { replyRoutes } from './replies.ts';
import { retentionRoutes } from './retention.ts';
import { signInRoutes } from './sign-in.ts';
import { transportRoutes } from './transports.ts';
import { trialRoutes } from './trial.ts';
import { userRoutes } from './users.ts';
import { webhookRoutes } from './webhooks.ts';
import { workflowRoutes } from './workflows.ts';

/** express tries the routes in turn, so the busiest come first. */
const FEATURES = [
  itemWriteRoutes,
  itemReadRoutes,
  messageRoutes,
  attachmentRoutes,
  auditRoutes,
  retentionRoutes,
  mailInRoutes,
  workflowRoutes,
  listRoutes,
  authoringRoutes,
  historyRoutes,
  userRoutes,
  credentialRoutes,
  signInRoutes,
  replyRoutes,
  archiveRoutes,
  transportRoutes,
  documentRoutes,
  webhookRoutes,
  connectionRoutes,
  outboxRoutes,
  outboxSteeringRoutes,
  operationRoutes,
  trialRoutes,
];

/** Each feature declares what its routes use. The compiler adds that up, and checks that the server provides it. */
type Needs = (typeof FEATURES)[number] extends (parts: infer All) => Route[] ? All : never;

export const createRoutes = (parts: Needs): Route[] => FEATURES.flatMap((routesOf) => routesOf(parts));

/** The paths and schemas of all routes, without a server. This works because only handlers use the parts. */
export const describeRoutes = (): Omit<Route, 'handle'>[] => createRoutes({} as Needs);
