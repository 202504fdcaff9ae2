import { Type } from 'typebox';
import { EVENT_PATTERNS, ObservedEvent, parsePosition, POSITION_PATTERN } from '../../model/observer.ts';
import { checker, Formed, Id, Name, Options } from '../../model/schema.ts';
import { accepted } from '../params.ts';
import { createIdentify } from '../sign-in/caller.ts';
import { route } from '../route.ts';
import { sendEvents } from '../send-events.ts';
import { webhookRoutes } from './webhooks.ts';

const EventId = Formed('the id of an event', POSITION_PATTERN);
const checkEventId = checker(EventId);
const checkLists = checker(Options({ events: Type.Array(Type.Enum(EVENT_PATTERNS)), folders: Type.Array(Name) }));

const List = (description: string) =>
  Type.String({ description: `${description}, with commas between. Default: all.` });
const split = (list: string | undefined) => list?.split(',').map((one) => one.trim());

export const observerRoutes = [
  ...webhookRoutes,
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
    async handle({ parts, actor, headers, query }) {
      const lists = accepted(checkLists({ events: split(query.events), folders: split(query.folders) }), 'The query');
      // A browser that reconnects repeats the URL, so the header is the newer of the two.
      const after = headers['last-event-id'] || query.after;
      const identify = createIdentify(parts);
      const stream = await parts.observers.open({
        actor,
        identify: () => identify(headers, false),
        filter: { ...lists, item: query.item?.toLowerCase() },
        after: after === undefined ? undefined : parsePosition(accepted(checkEventId(after), 'Last-Event-ID')),
      });
      return { write: (response) => sendEvents(response, stream, parts.log) };
    },
  }),
];
