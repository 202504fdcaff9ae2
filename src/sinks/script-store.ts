import { Type } from 'typebox';
import { listQueryOf } from '../engine/inputs.ts';
import { itemView, rowsView, userView } from '../engine/scope.ts';
import { isAddress, normalAddress } from '../model/address.ts';
import { storageFault } from '../model/json.ts';
import { checker, describeFindings, Id, Options, type Checked } from '../model/schema.ts';
import type { Actor } from '../model/user.ts';
import type { ScriptQuery } from '../sandbox/privileged/protocol.ts';
import { listItems, loadItem } from '../store/items/items.ts';
import type { CommitParts } from './parts.ts';
import { change, creation, deletion, transition } from './item-operations.ts';
import { ChangeBody, CreateBody, TransitionBody } from '../model/item-input.ts';
import type { Submitted } from './submission.ts';

const version = Type.Optional(Type.Integer());
const checkId = checker(Id);
const checkCreate = checker(CreateBody);
const checkChange = checker(Options({ ...ChangeBody.properties, version }));
const checkTransition = checker(Options({ ...TransitionBody.properties, version }));
const checkDelete = checker(Options({ version }));
const checkFilter = checker(
  Options({
    folder: Type.String(),
    state: Type.String(),
    open: Type.Boolean(),
    limit: Type.Integer({ minimum: 1, maximum: 1000 }),
    cursor: Id,
  }),
);

/** The script gets this as an exception, at the line that called. */
function valid<T>({ value, findings }: Checked<T>): T {
  if (findings) throw new Error(describeFindings(findings));
  return value;
}

const targetOf = (id: unknown, seen: number | undefined) => ({
  itemId: valid(checkId(id)).toLowerCase(),
  ifVersion: seen === undefined ? undefined : [seen],
});

/** Answers what a privileged script asks: `user()`, `lookup()` and `store`. It reads what has been committed. */
export async function answerScript(
  parts: CommitParts,
  actor: Actor,
  queue: (submitted: Submitted) => void,
  { name, args }: ScriptQuery,
): Promise<unknown> {
  const fault = storageFault(args, parts.limits.jsonDepth, -2);
  if (fault) throw new Error(`an argument ${fault}`);
  const [first, options = {}] = args;
  const caller = { parts, actor };
  switch (name) {
    case 'user':
      return typeof first === 'string' && isAddress(first)
        ? userView(await parts.registry.user(normalAddress(first)))
        : null;
    case 'rows': {
      const query = listQueryOf(...args);
      return rowsView((await parts.registry.list(query.list)).answer(query));
    }
    case 'find':
    case 'children':
    case 'reading':
      throw new Error(`${name}() is for restricted mode; use store.list()`);
    case 'get': {
      const item = await loadItem(parts.db, valid(checkId(first)));
      return item && !item.deleted ? { ...itemView(item), text: item.text } : null;
    }
    case 'list': {
      const { rows, next } = await listItems(parts.db, null, { limit: 100, ...valid(checkFilter(first ?? {})) });
      return { items: rows.map(itemView), next };
    }
    case 'create': {
      if (typeof first !== 'string') throw new Error('store.create() takes the name of a folder first');
      const submitted = await creation(caller, first, valid(checkCreate(options)));
      queue(submitted);
      return submitted.event.itemId;
    }
    case 'change': {
      const { version: seen, ...body } = valid(checkChange(options));
      return queue(change(caller, targetOf(first, seen), body));
    }
    case 'transition': {
      const { version: seen, ...body } = valid(checkTransition(options));
      return queue(transition(caller, targetOf(first, seen), body));
    }
    case 'delete':
      return queue(deletion(caller, targetOf(first, valid(checkDelete(options)).version)));
  }
}
