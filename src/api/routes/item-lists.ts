import { Type } from 'typebox';
import { Options } from '../../model/schema.ts';
import { listItems } from '../../store/items.ts';
import { PageOf, pageQuery, pagingById, period, periodQuery } from '../params.ts';
import { keysOfCaller } from '../reading.ts';
import { route } from '../route.ts';
import { itemView, ItemView } from '../views.ts';

const Text = Type.String();

export const itemListRoutes = [
  route({
    method: 'get',
    path: '/api/items',
    summary: 'List the items that you may read, newest first.',
    query: Options({ folder: Text, state: Text, open: Type.Enum(['true', 'false']), ...period, ...pagingById }),
    response: PageOf('items', ItemView),
    async handle(call) {
      const { parts, actor, query } = call;
      const open = query.open && query.open === 'true';
      const filter = { folder: query.folder, state: query.state, open, ...periodQuery(query), ...pageQuery(query) };
      const { rows, next } = await listItems(parts.db, keysOfCaller(call), filter);
      const items = [];
      for (const item of rows) items.push(await itemView(parts, actor, item));
      return { body: { items, next } };
    },
  }),
];
