import { Type } from 'typebox';
import { administer } from '../../administration/administer.ts';
import { putEndpoint, rotateSecret, wrongAt } from '../../connections/endpoints.ts';
import type { HttpClient } from '../../connections/http-client.ts';
import { goneCause, type Webhooks } from '../../connections/webhooks.ts';
import { withSecretsHidden } from '../../model/configuration.ts';
import { EVENT_PATTERNS, ObservedEvent, parsePosition, POSITION_PATTERN, WEBHOOK } from '../../model/observer.ts';
import { checker, Id, Name, Options, Strict, StringMatching } from '../../model/schema.ts';
import type { Observers } from '../../observers/observers.ts';
import type { Log } from '../../runtime/log.ts';
import { closeIncidents } from '../../store/incidents.ts';
import { unsubscribe } from '../../store/subscriptions.ts';
import { createIdentify, type AuthenticationParts } from '../authentication.ts';
import { configurationRoutes, type ConfigurationRouteParts } from '../configuration-routes.ts';
import { nameParam, notFound, requireValid } from '../params.ts';
import { route, type Route } from '../route.ts';
import { sendEvents } from '../streams.ts';

export interface WebhookRouteParts extends ConfigurationRouteParts, AuthenticationParts {
  log: Log;
  httpClient: HttpClient;
  webhooks: Webhooks;
  observers: Observers;
}

const HOUR_MS = 3600_000;
const OVERLAP_HOURS = 24;
const roles = ['admin'];
const Text = Type.String();
const Ignored = Type.Optional(Type.Unknown({ description: 'Ignored, so that what was read can be put back.' }));
const Secret = Type.String({ maxLength: 200, description: '"whsec_" and 24 to 64 bytes in base64.' });
const { properties } = WEBHOOK.schema;

const State = Type.Enum(['idle', 'observing', 'suspended', 'off'], {
  description: '"idle": only scripts call it. "suspended": its user is deactivated. "off": it is not enabled.',
});

async function stateOf({ registry }: WebhookRouteParts, name: string) {
  const { observes, enabled } = registry.configured(WEBHOOK).get(name) ?? {};
  if (enabled === false) return 'off';
  if (!observes) return 'idle';
  return (await registry.user(observes.as))?.active ? 'observing' : 'suspended';
}

const commonRoutes = (parts: WebhookRouteParts) =>
  configurationRoutes(parts, {
    kind: WEBHOOK,
    plural: 'webhooks',
    async release({ trx }, name) {
      await unsubscribe(trx, name);
      await closeIncidents(trx, [goneCause(name)], 'dismissed');
    },
    status: {
      schema: State,
      of: async (names) =>
        new Map(await Promise.all(names.map(async (name) => [name, await stateOf(parts, name)] as const))),
    },
  });

const EventId = StringMatching('the id of an event', POSITION_PATTERN);
const checkEventId = checker(EventId);
const checkLists = checker(Options({ events: Type.Array(Type.Enum(EVENT_PATTERNS)), folders: Type.Array(Name) }));

const List = (description: string) =>
  Type.String({ description: `${description}, with commas between. Default: all.` });
const split = (list: string | undefined) => list?.split(',').map((one) => one.trim());

export const webhookRoutes = (parts: WebhookRouteParts): Route[] => [
  // The usual PUT is replaced, because it can neither generate a secret nor show one.
  ...commonRoutes(parts).filter(({ method }) => method !== 'put'),
  route({
    method: 'put',
    path: '/api/webhooks/:name',
    summary: 'Add or replace a webhook. Without a secret it keeps its own, or gets one that is shown only now.',
    roles,
    body: Strict({ ...properties, secret: Type.Optional(Secret), name: Ignored, previous: Ignored, status: Ignored }),
    response: Strict({ name: Text, ...properties, status: State }),
    async handle({ actor, params, body }) {
      const name = nameParam(params.name);
      const fault = parts.httpClient.urlFault(body.url);
      if (fault) throw wrongAt('/url', fault);
      const secret = await administer(parts, actor, (work) => putEndpoint(work, parts.vault, name, body));
      const shown = withSecretsHidden(parts.registry.configured(WEBHOOK).get(name));
      return { body: { name, ...shown, ...(secret && { secret }), status: await stateOf(parts, name) } };
    },
  }),
  route({
    method: 'post',
    path: '/api/webhooks/:name/rotate',
    summary: 'Give a webhook a new secret, which is shown only now. For a while, calls are signed with both.',
    roles,
    body: Options({
      secret: Secret,
      overlapHours: Type.Integer({ minimum: 0, maximum: 30 * 24, default: OVERLAP_HOURS }),
    }),
    response: Type.Object({ secret: Text, previousUntil: Text }),
    async handle({ actor, params, body: { secret, overlapHours = OVERLAP_HOURS } }) {
      const overlapMs = overlapHours * HOUR_MS;
      return {
        body: await administer(parts, actor, (work) => rotateSecret(work, parts.vault, params.name, overlapMs, secret)),
      };
    },
  }),
  route({
    method: 'post',
    path: '/api/webhooks/:name/test',
    summary: 'Send a call of the type webhook.test now, once, and say how it went.',
    roles,
    response: Type.Object({
      status: Type.Enum(['sent', 'deferred', 'rejected']),
      reply: Text,
      body: Type.String({ description: "The start of the endpoint's answer." }),
    }),
    async handle({ params }) {
      await parts.registry.refresh();
      const endpoint = parts.registry.configured(WEBHOOK).get(params.name);
      if (!endpoint) throw notFound('webhook');
      return { body: await parts.webhooks.test(endpoint) };
    },
  }),
  route({
    method: 'get',
    path: '/api/events',
    summary:
      'Hear of the items and mail that you may see, as server-sent events. Last-Event-ID resumes, and skips none.',
    query: Options({
      events: List(`Any of ${EVENT_PATTERNS.join(', ')}`),
      folders: List('Names of folders'),
      item: Id,
      after: EventId,
    }),
    response: ObservedEvent,
    streams: 'events',
    async handle({ actor, headers, query }) {
      const lists = requireValid(
        checkLists({ events: split(query.events), folders: split(query.folders) }),
        'The query',
      );
      // A browser that reconnects repeats the URL, so the header is the newer of the two.
      const after = headers['last-event-id'] || query.after;
      const identify = createIdentify(parts);
      const stream = await parts.observers.open({
        actor,
        identify: () => identify(headers, false),
        filter: { ...lists, item: query.item?.toLowerCase() },
        after: after === undefined ? undefined : parsePosition(requireValid(checkEventId(after), 'Last-Event-ID')),
      });
      return { write: (response) => sendEvents(response, stream, parts.log) };
    },
  }),
];
