import { setTimeout as pause } from 'node:timers/promises';
import { Option } from 'commander';
import type { EntryView } from '../../api/views/audit.ts';
import type { Api } from '../client/api.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import { Failure } from '../client/failure.ts';
import { trailPages, type TrailFilter } from '../client/trail.ts';
import { checkpointCommand, keyCommand, verifyCommand } from './audit-evidence.ts';
import { FORMATS, printTrail, type Format } from './audit-export.ts';

const FOLLOW_MS = 500;

type AuditOptions = ClientOptions & TrailFilter & { format?: Format; follow?: boolean };

/** A seq is settled before the server shows it, so going on from the last one misses nothing. */
async function* followTrail(api: Api, item: string | undefined, filter: TrailFilter): AsyncGenerator<EntryView[]> {
  for (let after: number | undefined; ; await pause(FOLLOW_MS)) {
    for await (const page of trailPages(api, item, filter, after)) {
      after = page.at(-1)?.seq ?? after;
      yield page;
    }
  }
}

const audit = (item: string | undefined, { url, json, format, follow, ...filter }: AuditOptions) =>
  withApi({ url, json }, async (api) => {
    if (json && (format ?? follow)) throw new Failure('--json prints one document. Use --format jsonl in its place.');
    const pages = follow ? followTrail(api, item, filter) : trailPages(api, item, filter);
    if (!json) return { value: null, lines: await printTrail(pages, format ?? 'text', item === undefined) };
    const entries: EntryView[] = [];
    for await (const page of pages) entries.push(...page);
    return { value: { entries }, lines: [] };
  });

export const auditCommand = () =>
  clientCommand('audit')
    .description("read, export or verify the audit trail: an item's, or all of it, oldest first")
    .argument('[item]', "the item's id")
    .option('--folder <name>', 'only entries of this folder')
    .option('--actor <email>', 'only what this person did')
    .option('--result <result>', 'only applied, recorded, refused, failed or ignored')
    .option('--since <date>', 'only from this date or moment (ISO 8601)')
    .option('--until <date>', 'only up to this date or moment')
    .option('-f, --follow', 'go on, and print entries as they are written')
    .addOption(new Option('--format <format>', 'text unless given').choices(FORMATS))
    .action(audit)
    .addCommand(verifyCommand())
    .addCommand(checkpointCommand())
    .addCommand(keyCommand());
