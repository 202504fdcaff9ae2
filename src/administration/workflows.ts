import { holdsPrivilege } from '../engine/rights.ts';
import { joinScripts } from '../engine/table/rows.ts';
import { normalAddress } from '../model/address.ts';
import { isObject } from '../model/json.ts';
import { Refusal, type Finding } from '../model/problem.ts';
import { describeFindings } from '../model/schema.ts';
import type { Published, SharedScript, TableSource, WorkflowRef } from '../model/table.ts';
import type { Actor } from '../model/user.ts';
import { sha256 } from '../runtime/crypto.ts';
import type { CommitParts } from '../sinks/parts.ts';
import { Writes } from '../store/commit.ts';
import { findWorkflow, latestScripts, saveScript } from '../store/site.ts';
import { administer } from './administer.ts';
import { indexKeys } from './keys.ts';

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

function refuseAny(problems: Finding[], what: string): void {
  if (problems.length) throw new Refusal('invalid_workflow', `${what}: ${describeFindings(problems)}`, { problems });
}

const isPrivileged = (source: unknown) => isObject(source) && source.mode === 'privileged';

async function requirePrivilege({ registry, privilegedAuthors }: CommitParts, author: string, what: string) {
  if (holdsPrivilege(await registry.user(normalAddress(author)), privilegedAuthors)) return;
  throw new Refusal('forbidden', `${what} needs an author in BUCKSLIP_PRIVILEGED_AUTHORS, and ${author} is none.`);
}

/** A privileged table runs with its publisher's privilege, so the same text from another publisher is a new version. */
const identityOf = ({ source, uses, publishedBy }: Omit<Published, keyof WorkflowRef>) =>
  sha256(JSON.stringify([source, uses, isPrivileged(source) && publishedBy]));

/**
 * Checks a table, and stores it as a new version unless the latest is the same. `over` lists the versions that it may
 * replace, where 0 means that there is none yet.
 */
export async function publish(parts: CommitParts, actor: Actor, name: string, given: unknown, over?: number[]) {
  if (isPrivileged(given)) await requirePrivilege(parts, actor.email, 'A privileged table');
  const { errors, warnings, uses } = await checkWithStoredScripts(parts, given);
  if (isObject(given) && typeof given.name === 'string' && given.name !== name) {
    errors.unshift({ path: '/name', message: `is "${given.name}", but it is published as "${name}"; remove it` });
  }
  refuseAny(errors, 'The table was not published');

  for (const script of isPrivileged(given) ? uses : []) {
    await requirePrivilege(parts, script.publishedBy, `In a privileged table, "${script.name}"`);
  }

  const source = given as TableSource;
  const table = { source, uses, publishedBy: actor.email };
  if (source.keys) await parts.registry.refresh();
  for (const folder of source.keys ? parts.registry.folders() : []) {
    if (folder.workflow?.name === name) await indexKeys(parts, actor, folder.name, source.keys);
  }
  const version = await administer(parts, actor, async ({ trx, now, audit }) => {
    const latest = await findWorkflow(trx, name);
    if (latest && identityOf(latest) === identityOf(table)) return latest.version;
    if (over && !over.includes(latest?.version ?? 0)) {
      const found = latest ? `${latest.publishedBy} has published version ${latest.version}` : 'it has no version yet';
      throw new Refusal('version_conflict', `The table was not published: ${found}.`);
    }
    const next = { ...table, name, version: (latest?.version ?? 0) + 1, at: now.toISOString() };
    const writes = new Writes();
    writes.add('workflows', next);
    await writes.commit(trx);
    const pinned = uses.map((script) => ({ ...script, source: undefined, hash: sha256(script.source) }));
    audit('workflow', name, { version: next.version, hash: sha256(JSON.stringify(source)), uses: pinned });
    return next.version;
  });
  return { name, version, warnings };
}

/** Stores a script for tables to `use`. Those already published keep the version that they were published with. */
export async function storeScript(
  parts: CommitParts,
  actor: Actor,
  name: string,
  source: string,
): Promise<SharedScript> {
  // It is checked as part of a privileged table, which allows `await`. Each table that uses it checks it again.
  const holder = { mode: 'privileged', script: source, rows: [{ event: 'onCreate', newState: 'Any' }] };
  const { errors } = await parts.sandbox.checkTable(holder);
  refuseAny(
    errors.map(({ message }) => ({ path: '/source', message })),
    'The script was not stored',
  );

  return administer(parts, actor, async ({ trx, now, audit }) => {
    const [latest] = await latestScripts(trx, [name]);
    if (latest?.source === source && latest.publishedBy === actor.email) return latest;
    const script = { name, version: (latest?.version ?? 0) + 1, source, publishedBy: actor.email };
    await saveScript(trx, script, now);
    audit('script', name, { version: script.version, hash: sha256(source) });
    return script;
  });
}
