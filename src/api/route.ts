import type { IncomingHttpHeaders } from 'node:http';
import type { Static, TObject, TSchema } from 'typebox';
import type { Sealer } from '../audit/sealer.ts';
import type { MailParts } from '../mail/parts.ts';
import type { Actor } from '../model/user.ts';
import type { CommitParts } from '../sinks/commit-group.ts';

/** What the API works with. */
export interface ApiParts extends MailParts, CommitParts {
  sealer: Sealer;
  /** The public address, with no slash at the end. */
  url: string;
  admin: { email: string; token: string };
}

/** The names of a path's parameters: `id` in `/items/:id/audit`. */
type ParamsIn<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamsIn<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

export interface Call<Params extends string = never, Body = unknown, Query = unknown> {
  parts: ApiParts;
  actor: Actor;
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  params: Record<Params, string>;
  body: Body;
  query: Query;
}

export interface Reply {
  /** Default: the route's. */
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
  /** In place of a JSON body. */
  file?: { bytes: Buffer; filename: string; contentType?: string };
}

type Given<Schema> = Schema extends TSchema ? Static<Schema> : undefined;

/** One description gives a route its handler, its checks and its place in the OpenAPI document. */
export interface Route<Path extends string = string, Body = TSchema | undefined, Query = TObject | undefined> {
  method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  path: Path;
  summary: string;
  /** One of these is needed. Without it, any signed-in user may call, and the handler goes by their rights. */
  roles?: string[];
  query?: Query;
  body?: Body;
  /** `upload`: JSON or multipart. `message`: raw mail. `table`: JSON that the handler checks itself. Default: JSON. */
  takes?: 'upload' | 'message' | 'table';
  /** It honours Idempotency-Key and If-Match. */
  raisesEvents?: boolean;
  /** Default: 200. */
  status?: number;
  response?: TSchema | 'file';
  handle(call: Call<ParamsIn<Path>, Given<Body>, Given<Query>>): Promise<Reply>;
}

export const route = <
  Path extends string,
  Body extends TSchema | undefined = undefined,
  Query extends TObject | undefined = undefined,
>(
  description: Route<Path, Body, Query>,
): Route => description as Route;
