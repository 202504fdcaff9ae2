import type { IncomingHttpHeaders, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { Static, TObject, TSchema } from 'typebox';
import type { Actor } from '../model/user.ts';

/** The names of a path's parameters: `id` in `/items/:id/audit`. */
type ParamsIn<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamsIn<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

export interface PublicRouteCall<Params extends string = never, Body = unknown, Query = unknown> {
  /** The client's IP address. It is worked out only when asked for. */
  ip(this: void): string;
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  params: Record<Params, string>;
  body: Body;
  query: Query;
}

export interface RouteCall<Params extends string = never, Body = unknown, Query = unknown> extends PublicRouteCall<
  Params,
  Body,
  Query
> {
  actor: Actor;
}

export interface HttpReply {
  /** Overrides the route's status. */
  status?: number;
  headers?: OutgoingHttpHeaders;
  body?: unknown;
  /** A download, in place of a JSON body. */
  file?: { bytes: Buffer | AsyncIterable<Buffer>; filename: string; contentType?: string };
  /** Writes the whole answer, in place of a JSON body. */
  write?(response: ServerResponse): Promise<void>;
  /** A page, in place of a JSON body. `headers` must then hold a Content-Security-Policy. */
  html?: string;
  /** JSON Lines, in place of a JSON body. The generator is ended when the client goes away. */
  lines?: AsyncGenerator<object>;
}

type Given<Schema> = Schema extends TSchema ? Static<Schema> : undefined;

/** One description gives a route its handler, its checks and its place in the OpenAPI document. */
export interface Route<
  Path extends string = string,
  Body = TSchema | undefined,
  Query = TObject | undefined,
  Public = boolean,
> {
  method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  path: Path;
  summary: string;
  /** It needs no sign-in, and its handler gets no actor. */
  public?: Public;
  /**
   * The caller needs one of these roles. If there is no list, any signed-in user may call, and the handler checks their
   * rights.
   */
  roles?: string[];
  /** A node serves it even without the duty `api`. */
  everyNode?: boolean;
  query?: Query;
  body?: Body;
  /**
   * The kind of body, which is JSON by default. `upload` is JSON or a multipart form. `files` is JSON with room for a
   * message in base64. `message` is raw mail. `table` is larger JSON, which the handler checks itself. `sheet` is
   * JSON, or else a spreadsheet, whose bytes the handler gets.
   */
  takes?: 'upload' | 'files' | 'message' | 'table' | 'sheet';
  /** It takes XML too, which this turns into the shape of the JSON. */
  fromXml?(this: void, bytes: Buffer, charset?: string): Promise<unknown>;
  /** It honours Idempotency-Key and If-Match. */
  raisesEvents?: boolean;
  /** The status of a success, if that is not 200. */
  status?: number;
  response?: TSchema | 'file' | 'page';
  /** It answers in JSON Lines, or in server-sent `events`, and `response` describes one of them. */
  streams?: boolean | 'events';
  handle(
    call: Public extends true
      ? PublicRouteCall<ParamsIn<Path>, Given<Body>, Given<Query>>
      : RouteCall<ParamsIn<Path>, Given<Body>, Given<Query>>,
  ): Promise<HttpReply>;
}

export const route = <
  Path extends string,
  Body extends TSchema | undefined = undefined,
  Query extends TObject | undefined = undefined,
  Public extends boolean = false,
>(
  description: Route<Path, Body, Query, Public>,
): Route => description as Route;
