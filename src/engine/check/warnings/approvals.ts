import type { Finding } from '../../../model/problem.ts';
import { sameChoice } from '../../../model/request.ts';
import type { Row } from '../../../model/table.ts';
import { ANY_STATE, changesState, type RowsFor } from '../../table/rows.ts';
import { atRow } from '../draft.ts';
import type { Move, StateGraph } from '../graph.ts';

const reads = (row: Row, name: RegExp) => name.test(row.condition ?? '');

/** Warns of rows that let someone move an item who probably should not be able to. */
export function* unguardedMoves(rows: readonly Row[]): Generator<Finding> {
  for (const row of rows.filter(changesState)) {
    const move = `move it to "${row.newState}"`;
    if (row.event === 'onChange' && !row.by) {
      const fix = 'add "by" to say who may, with "creator" if that is meant';
      yield atRow(row, `an item's own creator can ${move}; ${fix}`);
    }
    if (row.event !== 'onReceive' || row.outcome !== undefined || reads(row, /\breply\??\.outcome\b/)) continue;
    if (reads(row, /\breply\??\.choice\b/)) {
      const message = `one person's answer can ${move} before the request is decided; use "outcome" in its place`;
      yield atRow(row, message, 'condition');
    } else if (!row.by) {
      yield atRow(row, `any mail in an item's thread, its creator's too, can ${move}; add "outcome" or "by"`);
    }
  }
}

/** The choices that need agreement: the default, and the first of each list that a script spells out. */
function agreeingChoices(scripts: string): string[] {
  const firsts = [...scripts.matchAll(/\bchoices["']?\s*:\s*\[\s*["'`]([^"'`]{1,200})/g)].map(([, first]) => first!);
  return [...new Set(['approve', ...firsts])];
}

/** `edits` binds only those who may not change the item anyway, so it does not hold back a creator. */
export const isForOthers = ({ by }: Row): boolean =>
  by !== undefined && !by.includes('creator') && !by.includes('anyone');

/** A row that is for others than the creator, or looks at what changed, is taken to be deliberate. */
const isFreeEdit = (row: Row): boolean =>
  !row.manual &&
  !isForOthers(row) &&
  row.newState === undefined &&
  !reads(row, /\b(?:changed|previous)\b/) &&
  !/\bfail\(/.test(row.action ?? '');

const takesFiles = (row: Row): boolean =>
  !isForOthers(row) &&
  row.newState === undefined &&
  /\bitem\.attachments\s*(?:=[^=]|\.(?:push|unshift|splice)\b)/.test(row.action ?? '');

/** The states in which an approval stands: not those after a rejection, nor those from which it is sought again. */
function statesAfter(approval: Move, graph: StateGraph, isRejection: (move: Move) => boolean): Set<string> {
  const { states, newState } = approval;
  const before = states.includes(ANY_STATE) ? new Set() : graph.leadingTo(states, (move) => move.newState !== newState);
  before.delete(newState);
  return graph.reachableFrom([newState], (move) => !isRejection(move) && !before.has(move.newState));
}

/** Tells the moves that follow an approval from those that follow a rejection. Other moves are neither. */
export function classifyMoves(graph: StateGraph, scripts: string) {
  const agreeing = agreeingChoices(scripts);
  const rejections = new Set(
    graph.moves.filter(({ outcome }) => outcome !== undefined && !agreeing.some((one) => sameChoice(one, outcome))),
  );
  const isRejection = (move: Move) => rejections.has(move);
  const isApproval = (move: Move) =>
    move.outcome === undefined
      ? move.event === 'onChange' && (/^approve\b/i.test(move.label) || /^approved$/i.test(move.newState))
      : !isRejection(move);
  return { isApproval, isRejection };
}

export function editsAfterApproval(graph: StateGraph, rowsFor: RowsFor, scripts: string): Finding[] {
  const { isApproval, isRejection } = classifyMoves(graph, scripts);
  const approvedBy = new Map<string, Move>();
  for (const approval of graph.moves.filter((move) => changesState(move) && isApproval(move))) {
    if (approvedBy.has(approval.newState)) continue;
    for (const state of statesAfter(approval, graph, isRejection)) {
      if (!approvedBy.has(state)) approvedBy.set(state, approval);
    }
  }

  const warnings = new Map<Row, Finding>();
  for (const [state, { label }] of approvedBy) {
    for (const row of rowsFor('onChange', state).filter((one) => !warnings.has(one) && isFreeEdit(one))) {
      const fix = 'leave that state out, add "by" without "creator", or test event.changed in a condition';
      const message = `an item can be edited in "${state}", after it was approved (${label}); ${fix}`;
      warnings.set(row, atRow(row, message));
    }
    for (const row of rowsFor('onReceive', state).filter((one) => !warnings.has(one) && takesFiles(one))) {
      const message = `mail can change the attachments in "${state}", after they were approved (${label}); leave that state out`;
      warnings.set(row, atRow(row, message));
    }
  }
  return [...warnings.values()];
}
