import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import { Failure } from '../client/failure.ts';
import { entryLines, readTrail, type TrailFilter } from '../client/trail.ts';

const audit = (item: string | undefined, { url, json, ...filter }: ClientOptions & TrailFilter) =>
  withApi({ url, json }, async (api) => {
    const [narrowing] = Object.keys(filter);
    if (item !== undefined && narrowing) throw new Failure(`--${narrowing} is for the whole log. Leave out the item.`);
    const entries = await readTrail(api, item, filter);
    const lines = entries.flatMap((entry) => entryLines(entry, { namesItem: item === undefined }));
    return { value: { entries }, lines: entries.length ? lines : ['There are no such entries.'] };
  });

export const auditCommand = () =>
  clientCommand('audit')
    .description("read an item's audit trail, or the whole log, oldest first")
    .argument('[item]', "the item's id")
    .option('--folder <name>', 'only entries of this folder')
    .option('--actor <email>', 'only what this person did')
    .option('--result <result>', 'only applied, recorded, refused, failed or ignored')
    .option('--since <date>', 'only from this date or moment (ISO 8601)')
    .option('--until <date>', 'only up to this date or moment')
    .action(audit);
