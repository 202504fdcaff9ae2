import { Type } from 'typebox';
import { DUTIES } from '../../model/node.ts';
import { liveNodes } from '../../operations/presence.ts';
import { backlogs } from '../../store/operations.ts';
import { route } from '../route.ts';

const Text = Type.String();
const Duties = (description: string) => Type.Array(Type.Enum(DUTIES), { description });
const roles = ['admin', 'monitor'];

export const operationRoutes = [
  route({
    method: 'get',
    path: '/api/nodes',
    summary: 'The nodes that are running, and the work that waits for them.',
    roles,
    response: Type.Object({
      nodes: Type.Array(
        Type.Object({
          id: Text,
          name: Text,
          version: Text,
          duties: Duties('Its work.'),
          startedAt: Text,
          seenAt: Text,
        }),
      ),
      unattended: Duties('Duties that no running node has.'),
      backlogs: Type.Array(
        Type.Object({
          queue: Text,
          due: Type.Integer({ description: 'How many rows are due, counted up to 100,000.' }),
          seconds: Type.Number({ description: 'How long the first has been due.' }),
        }),
      ),
    }),
    async handle({ parts }) {
      return { body: { ...(await liveNodes(parts)), backlogs: await backlogs(parts.db, new Date(parts.clock())) } };
    },
  }),
  route({
    method: 'get',
    path: '/api/metrics',
    summary: "This node's metrics, in the text format of Prometheus.",
    roles,
    everyNode: true,
    response: 'file',
    async handle({ parts }) {
      const text = await parts.metrics.text();
      const headers = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8', 'cache-control': 'no-store' };
      return { write: async (response) => void response.writeHead(200, headers).end(text) };
    },
  }),
];
