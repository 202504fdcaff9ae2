import { Type } from 'typebox';
import { Nullable } from '../../model/schema.ts';
import { findHold } from '../../store/retention.ts';
import { readableRecord } from '../reading.ts';
import { route } from '../route.ts';

const Text = Type.String();

export const itemHoldRoute = route({
  method: 'get',
  path: '/api/items/:id/hold',
  summary: "Read an item's legal hold, if it has one.",
  roles: ['admin', 'auditor'],
  response: Type.Object({
    hold: Nullable(Type.Object({ itemId: Text, reason: Text, placedBy: Text, placedAt: Text })),
  }),
  async handle(call) {
    const { id } = await readableRecord(call);
    return { body: { hold: (await findHold(call.parts.db, id)) ?? null } };
  },
});
