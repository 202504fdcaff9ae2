import { sameChoice } from '../../../model/request.ts';
import { listOf } from '../../../model/schema.ts';
import type { Milestone, TableSource } from '../../../model/table.ts';
import { nameRowWithin } from '../../table/rows.ts';
import { ANYTHING } from '../scripts/item-access.ts';
import type { Claim, ProofStep } from './search.ts';

/** Says how a step may change what a rule covers, if it may, and how to stop that. */
export type EditIn = (step: ProofStep) => { note: string; fix: string } | undefined;

const OR_COVER_LESS = `or list in the rule's "covers" only the fields that matter`;

export function editsTo(covers: readonly string[] | undefined, protect: TableSource['protect'] = {}): EditIn {
  const open = covers?.filter((name) => !(Object.hasOwn(protect, name) && protect[name]?.length === 0));

  // Neither `manual` nor `edits` helps: a transition carries fields, and `edits` does not bind an administrator.
  function byActor({ row, facts: { unchanged } }: ProofStep): ReturnType<EditIn> {
    if (row.event !== 'onChange' || unchanged === 'all') return undefined;
    const name = open ? open.find((one) => !unchanged.includes(one)) : 'the item';
    if (name === undefined) return undefined;
    const fix = `add "event.changed.length === 0" to the condition of ${nameRowWithin(row)}, ${OR_COVER_LESS}`;
    return { note: `whoever fires it can edit ${name}`, fix };
  }

  function byScript({ row, behaviours }: ProofStep): ReturnType<EditIn> {
    for (const { writes } of behaviours) {
      const target = writes.find((one) => one === ANYTHING || !covers || covers.includes(one));
      if (target === undefined) continue;
      const fix = `take that change out of the scripts that run with ${nameRowWithin(row)}, ${OR_COVER_LESS}`;
      return { note: `its scripts may change ${target === ANYTHING ? 'any field' : target}`, fix };
    }
    return undefined;
  }

  return (step) => byActor(step) ?? byScript(step);
}

const enters = ({ row: { newState } }: ProofStep, states: readonly string[]) =>
  newState !== undefined && states.includes(newState);

/** A row without `outcome` may fire on any mail, whatever its condition says, so it never counts as taking one. */
function passes({ row, from }: ProofStep, milestone: Milestone): boolean {
  if (milestone.state !== undefined) return row.newState === milestone.state;
  if (milestone.outcome === undefined) return row.label === milestone.row;
  const isThere = from !== null && listOf(milestone.in).includes(from);
  return isThere && row.outcome !== undefined && sameChoice(row.outcome, milestone.outcome);
}

export const onlyThrough =
  (states: readonly string[], milestones: readonly Milestone[]): Claim =>
  (_, step) =>
    milestones.some((one) => passes(step, one)) ? undefined : { memory: '', broken: enters(step, states) };

const DECIDED_AGAIN = { note: 'it is decided again' };

/** A milestone lapses with an edit, and an outcome also when it is sought again. */
export function onlyAfter(states: readonly string[], milestones: readonly Milestone[], editIn: EditIn): Claim {
  const deciding = milestones.flatMap((one) => listOf(one.in));
  return (memory, step) => {
    const passed = milestones.filter((one) => passes(step, one));
    if (memory === '' && passed.length === 0) return { memory, broken: enters(step, states) };
    // Scripts run after the answer that they follow, but are part of the row or the entry that runs them.
    const isFresh = passed.some(({ outcome }) => outcome === undefined);
    const lapse = isFresh ? undefined : (editIn(step) ?? (enters(step, deciding) ? DECIDED_AGAIN : undefined));
    return lapse ? { memory: '', broken: enters(step, states), ...lapse } : { memory: 'passed', broken: false };
  };
}

export const frozen =
  (states: readonly string[], editIn: EditIn): Claim =>
  (memory, step) => {
    const edit = memory === 'reached' ? editIn(step) : undefined;
    return { memory: enters(step, states) ? 'reached' : memory, broken: edit !== undefined, ...edit };
  };

const isVerified = ({ row, facts }: ProofStep) => row.event === 'onChange' || row.by !== undefined || facts.verified;

/** Why a creator can cause this step, if they can. They may hold any role, and be at any address in `by`. */
function creatorsWay(step: ProofStep, isNamed: boolean, mayAnswer: boolean): string | undefined {
  const { row, facts } = step;
  if (row.event === 'onCreate') return '';
  if (row.event === 'onTimer') return 'it needs only time';
  if (row.outcome !== undefined && !mayAnswer) return undefined;
  if (facts.notByCreator) {
    if (!isVerified(step)) return 'unverified mail has no actor, and so passes its condition';
    return isNamed ? undefined : 'item.createdBy may not be who submitted it';
  }
  if (row.outcome !== undefined) return 'an ask has "self", or options that are not spelt out';
  if (row.by) return row.by.includes('creator') ? 'it is for the creator' : `the creator may be ${row.by[0]}`;
  return row.event === 'onChange' ? 'it has no "by"' : 'mail in the thread fires it';
}

/** `scriptsAct`: the table's scripts raise events in another name, so a test of the actor keeps nobody out. */
export const notByCreatorAlone =
  (states: readonly string[], scriptsAct: boolean): Claim =>
  (memory, step) => {
    // Unverified mail has no creator, and an agent names another, so `item.createdBy` is not always the submitter.
    const isNamed = step.from === null ? isVerified(step) && step.facts.byCreator : memory.includes('named');
    const isOpen = memory.includes('self');
    const facts = scriptsAct && step.row.event === 'onChange' ? { ...step.facts, notByCreator: false } : step.facts;
    const note = creatorsWay({ ...step, facts }, isNamed, isOpen);
    if (note === undefined) return undefined;
    // Leaving a state closes its request.
    const mayAnswer =
      (isOpen && step.row.newState === undefined) || step.behaviours.some(({ asks }) => asks.some(({ self }) => self));
    return { memory: `${isNamed ? 'named' : ''} ${mayAnswer ? 'self' : ''}`, broken: enters(step, states), note };
  };
