import { Type } from 'typebox';
import { STATUS_OF } from '../model/problem.ts';
import { cookieName, CSRF_HEADER } from './authentication.ts';
import type { Route } from './route.ts';
import { DryRunView } from './submit.ts';

const Text = Type.String();

const ProblemView = Type.Object({
  status: Type.Integer(),
  title: Text,
  code: Type.Enum(Object.keys(STATUS_OF)),
  detail: Text,
  problems: Type.Optional(Type.Array(Type.Object({ path: Text, message: Text }))),
  tried: Type.Optional(Type.Array(Type.Object({ row: Text, reason: Text }))),
  operation: Type.Optional(Type.Integer({ description: 'In an atomic batch, the one that failed, from 0.' })),
});

const header = (name: string, description: string) => ({ name, in: 'header', description, schema: Text });

function parametersOf({ path, query, raisesEvents }: Route) {
  const inPath = Array.from(path.matchAll(/:(\w+)/g), ([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: Text,
  }));
  const inQuery = Object.entries(query?.properties ?? {}).map(([name, schema]) => {
    return { name, in: 'query', required: query?.required?.includes(name) ?? false, schema };
  });
  const inHeaders = [
    raisesEvents && header('Idempotency-Key', 'For a day, the same request with this key gets the first answer again.'),
    raisesEvents && path.startsWith('/api/items/:id') && header('If-Match', 'The ETag of the version that you saw.'),
  ];
  return [...inPath, ...inQuery, ...inHeaders.filter(Boolean)];
}

function requestBodyOf({ body: schema, takes, fromXml }: Route) {
  if (!schema) return undefined;
  if (takes === 'message') return { content: { 'message/rfc822': { schema } } };
  const description = 'The same keys as parts, with "fields" in JSON. Every file is an attachment.';
  const form = takes === 'upload' && { 'multipart/form-data': { schema: { type: 'object', description } } };
  return { content: { 'application/json': { schema }, ...form, ...(fromXml && { 'application/xml': { schema } }) } };
}

function contentOf({ response, streams }: Route) {
  if (response === 'file') return { '*/*': {} };
  if (response === 'page') return { 'text/html': {} };
  if (streams === 'events') return { 'text/event-stream': { schema: response } };
  return response && { [streams ? 'application/x-ndjson' : 'application/json']: { schema: response } };
}

/** A dry run answers 200, whatever the real write would. */
function successesOf(route: Route) {
  const { status = 200, query, response } = route;
  const done = { [status]: { description: 'Done.', content: contentOf(route) } };
  if (!query?.properties.dryRun) return done;
  const schema = status === 200 ? { anyOf: [response, DryRunView] } : DryRunView;
  return { ...done, 200: { description: 'Done, or a dry run.', content: { 'application/json': { schema } } } };
}

function operationOf(route: Route) {
  const { summary, roles } = route;
  return {
    summary,
    description: roles && `Needs the role ${roles.join(' or ')}.`,
    security: route.public ? [] : undefined,
    parameters: parametersOf(route),
    requestBody: requestBodyOf(route),
    responses: { ...successesOf(route), default: { $ref: '#/components/responses/Problem' } },
  };
}

/** The document is made from the same schemas that check the requests, so the two cannot disagree. */
export function openApiDocument(routes: Route[], url: string): object {
  const paths: Record<string, Record<string, unknown>> = {
    '/healthz': {
      get: { summary: 'Whether the server is ready.', security: [], responses: { 200: { description: 'It is.' } } },
    },
  };
  for (const route of routes) (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {})[route.method] = operationOf(route);
  return {
    openapi: '3.1.0',
    info: { title: 'Buckslip', version: '1' },
    servers: [{ url }],
    security: [{ token: [] }, { session: [] }],
    paths,
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer' },
        session: {
          type: 'apiKey',
          in: 'cookie',
          name: cookieName(url, 'session'),
          description: `All but a GET also need the header ${CSRF_HEADER}.`,
        },
      },
      responses: {
        Problem: {
          description: 'Refused or failed.',
          content: { 'application/problem+json': { schema: ProblemView } },
        },
      },
    },
  };
}
