// The commands that read, export and verify the audit trail, and those for receipts.
import { writeFile } from 'node:fs/promises';
import { setTimeout as pause } from 'node:timers/promises';
import { Command, Option } from 'commander';
import type { EntryView, ExportLayout } from '../../api/views/audit.ts';
import type { Receipt } from '../../audit/receipt.ts';
import type { AuditProblem, Verification } from '../../audit/verify.ts';
import { ADMINISTRATION_CHAIN, type Checkpoint } from '../../model/audit.ts';
import { messageOf } from '../../model/problem.ts';
import { path, type Api } from '../api.ts';
import { clientCommand, inheriting, show, withApi, type ClientOptions } from '../command.ts';
import { readText } from '../files.ts';
import { Failure, print, warn } from '../terminal.ts';
import { entryLines, trailPages, type TrailFilter } from '../trail.ts';

const FORMATS = ['text', 'jsonl', 'csv'] as const;
type Format = (typeof FORMATS)[number];

const layoutOf = async (format: Format, namesItem: boolean): Promise<ExportLayout> =>
  format === 'text'
    ? { head: [], linesOf: (entry) => entryLines(entry, { namesItem }) }
    : (await import('../../api/views/audit.ts')).exportLayout(format);

/** Waits until the output so far has been written, and returns whether anyone is still reading it. */
const hasReader = () => new Promise<boolean>((resolve) => process.stdout.write('', (error) => resolve(!error)));

/** Prints no faster than the reader reads, and stops if the reader goes away. Returns any closing lines. */
async function printTrail(pages: AsyncIterable<EntryView[]>, format: Format, namesItem: boolean): Promise<string[]> {
  const layout = await layoutOf(format, namesItem);
  let [isFirst, isEmpty, isClosed] = [true, true, false];
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    isClosed = true;
    if (error.code === 'EPIPE') return;
    warn([`Not all could be written: ${error.message}`]);
    process.exitCode = 1;
  });
  for await (const page of pages) {
    print([...(isFirst ? layout.head : []), ...page.flatMap((entry) => layout.linesOf(entry))]);
    [isFirst, isEmpty] = [false, isEmpty && page.length === 0];
    if (!(await hasReader()) || isClosed) break;
  }
  return isEmpty && format === 'text' ? ['There are no such entries.'] : [];
}

const subcommand = (name: string) => new Command(name).configureHelp(inheriting('--url', '--json'));
const clientOptions = (command: Command) => command.optsWithGlobals<ClientOptions>();

function problemLine({ seq, chain, position, checkpoint, message }: AuditProblem): string {
  const owner = chain === ADMINISTRATION_CHAIN ? 'administration' : chain && `item ${chain}`;
  const place = [
    seq !== undefined && `seq ${seq}`,
    owner,
    position && `entry ${position}`,
    checkpoint && `checkpoint ${checkpoint}`,
  ];
  return `  ${place.filter(Boolean).join(', ') || 'store'}: ${message}`;
}

function verdictLines({ ok, entries, checkpoints, sealedThrough, problems, warnings }: Verification): string[] {
  const extent = `${entries} entries, and ${checkpoints} checkpoints through seq ${sealedThrough}`;
  return [
    ok ? `The audit trail is intact: ${extent}.` : `The audit trail is NOT intact (${extent}). Earliest first:`,
    ...problems.map(problemLine),
    ...(warnings.length ? ['Warnings:', ...warnings.map(problemLine)] : []),
  ];
}

const verifyCommand = () =>
  subcommand('verify')
    .description('check the whole trail, and name the first entry that was changed, removed or reordered')
    .option('--checkpoint <file>', 'one exported earlier: it shows a trail that was cut off, or sealed again')
    .action(({ checkpoint: file }: { checkpoint?: string }, command: Command) =>
      withApi(clientOptions(command), async (api) => {
        const checkpoint = file === undefined ? undefined : await readText(file);
        const verification = await api.get<Verification>('/audit/verify', { checkpoint });
        if (!verification.ok) process.exitCode = 1;
        return { value: verification, lines: verdictLines(verification) };
      }),
    );

const checkpointCommand = () =>
  subcommand('checkpoint')
    .description('print a signed checkpoint over all entries so far, to keep somewhere else')
    .action((_options, command: Command) =>
      withApi(clientOptions(command), async (api) => {
        const checkpoint = await api.get<Checkpoint>('/audit/checkpoint');
        return { value: checkpoint, lines: [JSON.stringify(checkpoint)] };
      }),
    );

const keyCommand = () =>
  subcommand('key')
    .description('print the public key that checks checkpoints and receipts')
    .action((_options, command: Command) =>
      withApi(clientOptions(command), async (api) => {
        const key = await api.get<{ publicKey: string }>('/audit/key');
        return { value: key, lines: key.publicKey.trim().split('\n') };
      }),
    );

const receipt = (item: string, { output, ...options }: ClientOptions & { output?: string }) =>
  withApi(options, async (api) => {
    const signed = await api.get<{ receipt: Receipt }>(path`/items/${item}/receipt`);
    const { itemId, withheld } = signed.receipt;
    const file = output ?? `${itemId}.receipt.json`;
    // The server signed the output of JSON.stringify, so calling it again gives the signed bytes.
    await writeFile(file, `${JSON.stringify(signed)}\n`, { flag: 'wx', mode: 0o600 }).catch(
      (error: NodeJS.ErrnoException) => {
        throw new Failure(`Cannot write ${file}: ${error.code === 'EEXIST' ? 'it exists already' : messageOf(error)}.`);
      },
    );
    const gaps = Object.entries(withheld).map(([hash, reason]) => `Left out: ${hash}. ${reason}`);
    return { value: { file, withheld }, lines: [`Wrote ${file}.`, ...gaps] };
  });

const verifyReceiptCommand = () =>
  new Command('verify')
    .description('check a receipt with no server, and print who decided what')
    .argument('<file>', 'the receipt')
    .requiredOption('--key <file>', 'the public key from "buckslip audit key", got by a way that you trust')
    .option('--extract <folder>', 'write its texts, attachments and mail into this new folder')
    .showHelpAfterError(
      'For example: buckslip audit key > buckslip.pem; buckslip receipt verify FILE --key buckslip.pem',
    )
    .configureHelp(inheriting('--json'))
    .action(async (file: string, options: { key: string; extract?: string }, command: Command) => {
      const { verifyReceiptFile } = await import('./receipt-verify.ts');
      show(command.optsWithGlobals<ClientOptions>(), await verifyReceiptFile(file, options));
    });

export const receiptCommand = () =>
  clientCommand('receipt')
    .description('write a signed record of what was decided about an item, or verify one')
    .argument('<item>', "the item's id")
    .option('-o, --output <file>', 'where to write it (default: ITEM.receipt.json)')
    .action(receipt)
    .addCommand(verifyReceiptCommand());

const FOLLOW_MS = 500;

type AuditOptions = ClientOptions & TrailFilter & { format?: Format; follow?: boolean };

/** The server shows an entry only once all earlier ones have committed, so continuing from the last misses nothing. */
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
    return { value: { entries: (await Array.fromAsync(pages)).flat() }, lines: [] };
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
