import type { Row } from '../../model/table.ts';
import { ANY_STATE } from '../table/rows.ts';

/** A row that puts an item in a state. */
export type Move = Row & { newState: string };

const isMove = (row: Row): row is Move => row.newState !== undefined;

function group(moves: readonly Move[], keysOf: (move: Move) => string[]): Map<string, Move[]> {
  const groups = new Map<string, Move[]>();
  for (const move of moves) for (const key of keysOf(move)) groups.getOrInsert(key, []).push(move);
  return groups;
}

/** The states of a table and the rows between them. Every condition is taken to be one that can hold. */
export class StateGraph {
  readonly moves: readonly Move[];
  /** The states that a row leads to. */
  readonly states: readonly string[];
  /** The states that an item can be created in. */
  readonly initial: readonly string[];
  readonly #from: Map<string, Move[]>;
  readonly #into: Map<string, Move[]>;

  constructor(rows: readonly Row[]) {
    this.moves = rows.filter(isMove);
    this.#from = group(this.moves, (move) => move.states);
    this.#into = group(this.moves, (move) => [move.newState]);
    this.states = [...this.#into.keys()];
    this.initial = this.moves.filter((move) => move.event === 'onCreate').map((move) => move.newState);
  }

  /** The states in which a row applies, with "*" spelt out. */
  statesOf({ states }: Row): readonly string[] {
    return states.includes(ANY_STATE) ? this.states : states;
  }

  /** The given states, and all that they lead to by the moves that `follows` allows. */
  reachableFrom(starts: readonly string[], follows: (move: Move) => boolean = () => true): Set<string> {
    const reached = new Set(starts.length ? [ANY_STATE, ...starts] : []);
    for (const state of reached) {
      for (const move of this.#from.get(state) ?? []) if (follows(move)) reached.add(move.newState);
    }
    reached.delete(ANY_STATE);
    return reached;
  }

  /** The given states, and all that lead to one of them by the moves that `follows` allows. */
  leadingTo(ends: readonly string[], follows: (move: Move) => boolean = () => true): Set<string> {
    const leading = new Set(ends);
    for (const state of leading) {
      if (state === ANY_STATE) return new Set([...ends, ...this.states].filter((one) => one !== ANY_STATE));
      for (const move of this.#into.get(state) ?? []) {
        if (follows(move)) for (const source of move.states) leading.add(source);
      }
    }
    return leading;
  }
}
