import { isObject } from '../../model/json.ts';
import { Refusal, type Finding } from '../../model/problem.ts';
import { describeFindings } from '../../model/schema.ts';
import type { TableSource, WorkflowRef } from '../../model/table.ts';
import type { Actor } from '../../model/user.ts';
import { sha256 } from '../../runtime/hash.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { findWorkflow, saveWorkflow } from '../../store/workflows.ts';
import { administer, type AdminParts } from './administer.ts';

/** Checks a table whole, and stores it as a new version unless the latest has the same text. */
export async function publish(
  parts: AdminParts & { sandbox: Sandbox },
  actor: Actor,
  name: string,
  source: unknown,
): Promise<WorkflowRef & { warnings: Finding[] }> {
  const { errors: problems, warnings } = await parts.sandbox.checkTable(source);
  if (isObject(source) && typeof source.name === 'string' && source.name !== name) {
    problems.unshift({ path: '/name', message: `is "${source.name}", but it is published as "${name}"; remove it` });
  }
  if (problems.length) {
    throw new Refusal('invalid_workflow', `The table was not published: ${describeFindings(problems)}`, { problems });
  }

  const text = JSON.stringify(source);
  const version = await administer(parts, actor, async ({ trx, now, audit }) => {
    const latest = await findWorkflow(trx, name);
    if (latest && JSON.stringify(latest.source) === text) return latest.version;
    const next = { name, version: (latest?.version ?? 0) + 1 };
    await saveWorkflow(trx, { ...next, source: source as TableSource, publishedBy: actor.email, publishedAt: now });
    audit('workflow', name, { version: next.version, hash: sha256(text) });
    return next.version;
  });
  return { name, version, warnings };
}
