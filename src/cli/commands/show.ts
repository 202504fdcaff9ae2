import type { ItemView } from '../../api/views/items.ts';
import { path } from '../client/api.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import { itemOutput } from '../client/item-lines.ts';

export const showCommand = () =>
  clientCommand('show')
    .description('show an item, with its request and answers')
    .argument('<item>', "the item's id")
    .action((id: string, options: ClientOptions) =>
      withApi(options, async (api) => itemOutput(await api.get<ItemView>(path`/items/${id}`))),
    );
