import type { Folder } from '../../model/folder.ts';
import type { Actor } from '../../model/user.ts';
import { countWithTimers } from '../../store/archive/imports.ts';
import { findWorkflow } from '../../store/site/workflows.ts';
import type { Batch, Entry, Result, Taken } from '../protocol.ts';
import { takeDocuments } from './documents.ts';
import { fieldsOf } from './fields.ts';
import type { ImportParts, Intake } from './intake.ts';
import { takeMail } from './mail.ts';

const TAKERS = { document: takeDocuments, message: takeMail };

/** The server's side of every import. It is safe to repeat, and resolves once every entry has been dealt with. */
export async function takeBatch(
  { parts, actor, signal }: { parts: ImportParts; actor: Actor; signal?: AbortSignal },
  { name: folder, workflow }: Folder,
  { entries, ...options }: Batch,
): Promise<Taken> {
  const { db, limits } = parts;
  const table = workflow && (await findWorkflow(db, workflow.name, workflow.version));
  const intake: Intake = {
    ...{ parts, actor, folder, signal },
    quiet: !options.sendMail,
    fieldsOf: ({ cells }) => cells && fieldsOf(cells, table?.source.fields ?? {}, options),
  };
  const resultOf = new Map<Entry, Result | undefined>();
  for (const [kind, take] of Object.entries(TAKERS)) {
    const ofKind = entries.filter((entry) => entry.kind === kind);
    const results = ofKind.length ? await take(intake, ofKind) : [];
    ofKind.forEach((entry, index) => resultOf.set(entry, results[index]));
  }
  const results = entries.flatMap((entry) => resultOf.get(entry) ?? []);
  const reached = results.flatMap(({ status, itemId }) => (status === 'imported' && itemId) || []);
  return { results, withTimers: table ? await countWithTimers(db, reached) : 0, mostBytes: limits.messageBytes };
}
