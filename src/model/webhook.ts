import { Type } from 'typebox';
import type { ConfigurationKind, Configured } from './configuration.ts';
import { Strict } from './schema.ts';

const Endpoint = Strict({ url: Type.String({ maxLength: 2000 }) });

/** Where webhook calls go. Tables and letters know an endpoint only by its name. */
export const WEBHOOK = { noun: 'webhook', schema: Endpoint } satisfies ConfigurationKind;
export type Endpoint = Configured<typeof WEBHOOK>;
