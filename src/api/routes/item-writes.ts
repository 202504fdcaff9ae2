import { Type } from 'typebox';
import { Address, Strict } from '../../model/schema.ts';
import { change, creation, deletion, transition } from '../../sinks/item-operations.ts';
import { ChangeBody, Comment, CreateBody, TransitionBody } from '../../model/item-input.ts';
import { callerOf, DryRunQuery } from '../dry-run.ts';
import { route } from '../route.ts';
import { submitOne, targetOf } from '../submit.ts';
import { ItemView } from '../views.ts';

const writesItem = { raisesEvents: true, query: DryRunQuery, response: ItemView };

export const itemWriteRoutes = [
  route({
    method: 'post',
    path: '/api/folders/:name/items',
    summary: 'Submit an item. It raises onCreate.',
    ...writesItem,
    takes: 'upload',
    body: CreateBody,
    status: 201,
    handle: async (call) => submitOne(call, await creation(callerOf(call), call.params.name, call.body)),
  }),
  route({
    method: 'patch',
    path: '/api/items/:id',
    summary: 'Edit an item, by a merge patch. It raises onChange.',
    ...writesItem,
    takes: 'upload',
    body: ChangeBody,
    handle: (call) => submitOne(call, change(call, targetOf(call), call.body)),
  }),
  route({
    method: 'post',
    path: '/api/items/:id/transitions',
    summary: 'Ask for a row by its name or its new state. It raises onChange on those rows only.',
    ...writesItem,
    takes: 'upload',
    body: TransitionBody,
    handle: (call) => submitOne(call, transition(call, targetOf(call), call.body)),
  }),
  route({
    method: 'post',
    path: '/api/items/:id/answers',
    summary: "Answer the item's request. It raises onReceive, as a reply by mail does.",
    ...writesItem,
    body: Strict({
      choice: Type.String({ maxLength: 100 }),
      comment: Type.Optional(Comment),
      request: Type.Optional(
        Type.String({
          maxLength: 100,
          description: 'The id of the request that was seen. Needed if an earlier one was about other content.',
        }),
      ),
    }),
    handle(call) {
      const { choice, comment = '', request } = call.body;
      return submitOne(call, {
        event: { type: 'answer', ...targetOf(call), actor: call.actor, choice, comment, request },
      });
    },
  }),
  route({
    method: 'post',
    path: '/api/items/:id/reassign',
    summary: "Give a seat of the open request to someone else. For the folder's managers.",
    ...writesItem,
    body: Strict({
      from: Address,
      to: Address,
      external: Type.Optional(Type.Boolean({ description: 'Lets `to` be an address that has no account.' })),
    }),
    handle: (call) =>
      submitOne(call, { event: { type: 'reassign', ...targetOf(call), actor: call.actor, ...call.body } }),
  }),
  route({
    method: 'delete',
    path: '/api/items/:id',
    summary: 'Delete an item. It raises onDelete, and the audit trail stays.',
    raisesEvents: true,
    query: DryRunQuery,
    status: 204,
    handle: (call) => submitOne(call, deletion(call, targetOf(call))),
  }),
];
