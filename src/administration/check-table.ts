import { joinScripts } from '../engine/table/rows.ts';
import type { Finding } from '../model/problem.ts';
import type { SharedScript, TableSource } from '../model/table.ts';
import type { CommitParts } from '../sinks/commit-group.ts';
import { latestScripts } from '../store/site.ts';

/** Checks a table on a server, off its main thread and with the stored scripts that it names. It stores nothing. */
export async function checkWithStoredScripts(
  { db, sandbox }: Pick<CommitParts, 'db' | 'sandbox'>,
  given: unknown,
): Promise<{ errors: Finding[]; warnings: Finding[]; uses: SharedScript[] }> {
  const alone = { ...(await sandbox.checkTable(given)), uses: [] };
  if (alone.errors.length) return alone;
  const { use = [], ...source } = given as TableSource;
  if (use.length === 0) return alone;

  const stored = await latestScripts(db, use);
  const uses = use.flatMap((name) => stored.find((script) => script.name === name) ?? []);
  const missing = use.flatMap((name, i) =>
    uses.some((script) => script.name === name)
      ? []
      : { path: `/use/${i}`, message: `no script "${name}"; store it first` },
  );
  if (missing.length) return { ...alone, errors: missing };

  const script = joinScripts(uses, source.script);
  const { errors, warnings } = await sandbox.checkTable({ ...source, script });
  const placed = (finding: Finding): Finding =>
    finding.path === '/script' ? { path: '/use', message: `joined to the common script, ${finding.message}` } : finding;
  return { errors: errors.map(placed), warnings: warnings.map(placed), uses };
}
