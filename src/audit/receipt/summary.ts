import { own, sameJson } from '../../model/json.ts';
import { workflowKey } from '../../model/table.ts';
import { contentHash, type NamedContent } from '../content.ts';
import type { Receipt } from './format.ts';
import type { History } from './history.ts';

function differences(then: NamedContent, now: NamedContent): string[] {
  const fields = [...new Set([...Object.keys(then.fields), ...Object.keys(now.fields)])];
  return [
    ...(then.subject === now.subject ? [] : ['subject']),
    ...(then.textHash === now.textHash && then.htmlHash === now.htmlHash ? [] : ['text']),
    ...(sameJson(then.attachments, now.attachments) ? [] : ['attachments']),
    ...fields.filter((name) => !sameJson(own(then.fields, name), own(now.fields, name))).map((name) => `field ${name}`),
  ];
}

/** Who decided what, and when, from a receipt that has been checked. */
export function summarise({ itemId, issuedAt, entries, checkpoints, contents, withheld }: Receipt, history: History) {
  const sealedAt = new Map(checkpoints.map(({ number, at }) => [number, at]));
  const outcomes = new Map(history.decisions.map(({ details: { answer } }) => [answer?.request, answer?.outcome]));
  const decisions = history.decisions.map(({ link, details: { answer, mail, credential, comment }, content }) => {
    const { position, at, event, actor, row, from, to } = link;
    return {
      ...{ position, at, event, actor, row, from, to, answer, mail, credential, comment },
      /** Of the request that was answered. Null where that is still open, or was closed or made void first. */
      outcome: outcomes.get(answer?.request) ?? null,
      sealedAt: sealedAt.get(entries[position - 1]?.checkpoint ?? 0),
      contentHash: contentHash(content),
      changedSince: differences(content, history.current),
    };
  });
  return { itemId, issuedAt, tables: history.workflows.map(workflowKey), decisions, contents, withheld };
}

export type Summary = ReturnType<typeof summarise>;
export type DecisionSummary = Summary['decisions'][number];
