import type { ItemView } from '../../api/views/items.ts';
import { ApiFailure, isRefusal, path } from '../client/api.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import { itemLines, itemOutput } from '../client/item-lines.ts';
import { dryRun, dryRunOption, type DryRunOptions } from './authoring/dry-run.ts';

interface Options extends ClientOptions, DryRunOptions {
  comment?: string;
  request?: string;
}

/** The request's id is never filled in here: it is the person's word that they have seen what they answer. */
const answer = (id: string, choice: string, { comment, request, ...options }: Options) =>
  withApi(options, async (api) => {
    const [route, body] = [path`/items/${id}/answers`, { choice, comment, request }];
    if (options.dryRun) return dryRun(api, route, body);
    try {
      return itemOutput(await api.post<ItemView>(route, body));
    } catch (error) {
      if (!isRefusal(error, 'version_conflict')) throw error;
      const item = await api.get<ItemView>(path`/items/${id}`);
      const advice = item.request?.status === 'open' ? ['', `To answer this, add --request ${item.request.id}`] : [];
      const heading = 'Your answer was not counted. This is the item now:';
      throw new ApiFailure(error.problem, [heading, '', ...itemLines(item), ...advice]);
    }
  });

export const answerCommand = () =>
  clientCommand('answer')
    .description("answer an item's request")
    .argument('<item>', "the item's id")
    .argument('<choice>', 'one of the choices, such as approve')
    .option('--comment <text>', 'a comment to go with it')
    .option('--request <id>', 'the request that you saw; needed if an earlier one was about other content')
    .addOption(dryRunOption())
    .action(answer);
