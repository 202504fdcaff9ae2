import { Type, type TProperties } from 'typebox';
import { finalItemOf } from '../../engine/job.ts';
import { ChangeBody, Comment, CreateBody, TransitionBody } from '../../model/item-input.ts';
import { sizeOf } from '../../model/json.ts';
import { Refusal, type Problem } from '../../model/problem.ts';
import { Address, AnyObject, checker, Strict } from '../../model/schema.ts';
import type { CommitParts } from '../../sinks/parts.ts';
import { change, creation, deletion, transition, type Caller } from '../../sinks/item-operations.ts';
import type { Outcome, Submitted } from '../../sinks/submission.ts';
import { problemBody, problemReply } from '../errors.ts';
import { idParam, requireValid } from '../params.ts';
import { route, type Route, type RouteCall } from '../route.ts';
import {
  abridgedItem,
  abridgedProblem,
  callerOf,
  DryRunQuery,
  dryRunResults,
  isDryRun,
  submit,
  submitOne,
  targetOf,
  writesItem,
  type SubmitParts,
} from '../submit.ts';
import { ItemView, itemViewAfterWrite, successStatusOf } from '../views/items.ts';

export type ItemWriteRouteParts = SubmitParts & CommitParts;

const MAX_OPERATIONS = 1000;
/** Once the answer is this large, further results are abridged, so that a committed batch can always be answered. */
const MAX_ANSWER_BYTES = 64 * 2 ** 20;

const target = { id: Type.String(), version: Type.Optional(Type.Integer({ description: 'As If-Match.' })) };
const Operation = <Op extends string, P extends TProperties>(op: Op, properties: P) =>
  Strict({ op: Type.Literal(op), ...properties });

const OPERATIONS = {
  create: Operation('create', { folder: Type.String(), ...CreateBody.properties }),
  change: Operation('change', { ...target, ...ChangeBody.properties }),
  transition: Operation('transition', { ...target, ...TransitionBody.properties }),
  delete: Operation('delete', target),
};
const checkCreate = checker(OPERATIONS.create);
const checkChange = checker(OPERATIONS.change);
const checkTransition = checker(OPERATIONS.transition);
const checkDelete = checker(OPERATIONS.delete);

const operationTarget = ({ id, version }: { id: string; version?: number }) => ({
  itemId: idParam(id, 'item'),
  ifVersion: version === undefined ? undefined : [version],
});

/** A malformed operation fails alone, as does one that the table refuses. */
async function prepare(caller: Caller, given: { op: keyof typeof OPERATIONS }): Promise<Submitted | Problem> {
  const what = 'The operation';
  try {
    switch (given.op) {
      case 'create': {
        const operation = requireValid(checkCreate(given), what);
        return await creation(caller, operation.folder, operation);
      }
      case 'change': {
        const operation = requireValid(checkChange(given), what);
        return change(caller, operationTarget(operation), operation);
      }
      case 'transition': {
        const operation = requireValid(checkTransition(given), what);
        return transition(caller, operationTarget(operation), operation);
      }
      case 'delete':
        return deletion(caller, operationTarget(requireValid(checkDelete(given), what)));
    }
  } catch (error) {
    if (error instanceof Refusal) return error.problem;
    throw error;
  }
}

const failureOf = (problem: Problem, isAbridged: boolean) => (isAbridged ? abridgedProblem(problem) : problem);

async function resultOf(
  parts: ItemWriteRouteParts,
  { actor }: RouteCall,
  submitted: Submitted,
  outcome: Outcome,
  isAbridged: boolean,
) {
  if (outcome.problem) return problemBody(failureOf(outcome.problem, isAbridged));
  const item = finalItemOf(outcome);
  const status = successStatusOf(submitted);
  if (status === 204 || !item) return { status };
  const shown = isAbridged ? abridgedItem(item) : await itemViewAfterWrite(parts, actor, { ...item, text: undefined });
  return { status, item: shown };
}

/** As in a real batch, the failure of an atomic batch is the whole answer. */
async function dryRunBatch(
  parts: ItemWriteRouteParts,
  call: RouteCall,
  prepared: (Submitted | Problem)[],
  atomic = false,
) {
  const tried = await dryRunResults(parts, call, { events: prepared.filter((one) => 'event' in one), atomic });
  if (atomic && tried[0]?.problem) return { body: { dryRun: true, ...tried[0] } };
  let next = 0;
  const results = prepared.map((one) =>
    'code' in one ? { status: problemBody(one).status, problem: one } : tried[next++],
  );
  for (const result of results) if (result && 'item' in result) delete result.item?.text;
  return { body: { dryRun: true, status: 200, results } };
}

export const itemWriteRoutes = (parts: ItemWriteRouteParts): Route[] => [
  route({
    method: 'post',
    path: '/api/folders/:name/items',
    summary: 'Submit an item. It raises onCreate.',
    ...writesItem,
    takes: 'upload',
    body: CreateBody,
    status: 201,
    handle: async (call) => submitOne(parts, call, await creation(callerOf(parts, call), call.params.name, call.body)),
  }),
  route({
    method: 'patch',
    path: '/api/items/:id',
    summary: 'Edit an item, by a merge patch. It raises onChange.',
    ...writesItem,
    takes: 'upload',
    body: ChangeBody,
    handle: (call) => submitOne(parts, call, change(callerOf(parts, call), targetOf(call), call.body)),
  }),
  route({
    method: 'post',
    path: '/api/items/:id/transitions',
    summary: 'Ask for a row by its name or its new state. It raises onChange on those rows only.',
    ...writesItem,
    takes: 'upload',
    body: TransitionBody,
    handle: (call) => submitOne(parts, call, transition(callerOf(parts, call), targetOf(call), call.body)),
  }),
  route({
    method: 'post',
    path: '/api/items/:id/answers',
    summary: "Answer the item's request. It raises onReceive, as a reply by mail does.",
    ...writesItem,
    body: Strict({
      choice: Type.String({ maxLength: 100 }),
      comment: Type.Optional(Comment),
      fields: Type.Optional({
        ...AnyObject,
        description: 'For a task: the fields that it names. The first choice needs them all.',
      }),
      request: Type.Optional(
        Type.String({
          maxLength: 100,
          description: 'The id of the request that was seen. Needed if an earlier one was about other content.',
        }),
      ),
    }),
    handle(call) {
      const { choice, comment = '', request, fields } = call.body;
      return submitOne(parts, call, {
        event: { type: 'answer', ...targetOf(call), actor: call.actor, choice, comment, request, fields },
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
      submitOne(parts, call, { event: { type: 'reassign', ...targetOf(call), actor: call.actor, ...call.body } }),
  }),
  route({
    method: 'delete',
    path: '/api/items/:id',
    summary: 'Delete an item. It raises onDelete, and the audit trail stays.',
    raisesEvents: true,
    query: DryRunQuery,
    status: 204,
    handle: (call) => submitOne(parts, call, deletion(callerOf(parts, call), targetOf(call))),
  }),
  route({
    method: 'post',
    path: '/api/batch',
    summary: `Make up to ${MAX_OPERATIONS} changes in one commit, in order.`,
    raisesEvents: true,
    query: DryRunQuery,
    body: Strict({
      atomic: Type.Optional(Type.Boolean({ description: 'One failure undoes all, and is the answer.' })),
      operations: Type.Array(
        // Each operation is checked later, by its own schema. `x-anyOf` only documents them.
        Type.Object(
          { op: Type.Enum(['create', 'change', 'transition', 'delete']) },
          { 'x-anyOf': Object.values(OPERATIONS) },
        ),
        { maxItems: MAX_OPERATIONS },
      ),
    }),
    response: Type.Object({
      results: Type.Array(
        Type.Object({ status: Type.Integer(), item: Type.Optional(ItemView), code: Type.Optional(Type.String()) }),
        {
          description:
            'Where the answer has no room for it, an item has only id, folder, state, open, version and abridged.',
        },
      ),
    }),
    async handle(call) {
      const { atomic, operations } = call.body;
      const prepared: (Submitted | Problem)[] = [];
      for (const given of operations) prepared.push(await prepare(callerOf(parts, call), given));
      const operation = prepared.findIndex((one) => 'code' in one);
      if (atomic && operation >= 0) return problemReply({ ...(prepared[operation] as Problem), operation });
      if (isDryRun(call)) return dryRunBatch(parts, call, prepared, atomic);

      const events = prepared.filter((one) => 'event' in one);
      return submit(parts, call, { events, atomic }, async (outcomes, abridgesAll = false) => {
        if (atomic && outcomes[0]?.problem) return problemReply(failureOf(outcomes[0].problem, abridgesAll));
        const results = [];
        let [next, bytes] = [0, 0];
        for (const one of prepared) {
          const isAbridged = abridgesAll || bytes > MAX_ANSWER_BYTES;
          const result =
            'code' in one
              ? problemBody(failureOf(one, isAbridged))
              : await resultOf(parts, call, one, outcomes[next++] as Outcome, isAbridged);
          results.push(result);
          bytes += sizeOf(result);
        }
        return { status: 200, body: { results } };
      });
    },
  }),
];
