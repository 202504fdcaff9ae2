import { Type, type Static } from 'typebox';

const MOST = 100;
const { Optional } = Type;

const AuditProblem = Type.Object({
  seq: Optional(Type.Integer()),
  chain: Optional(Type.String({ description: "An item's id, or all zeros for administration." })),
  position: Optional(Type.Integer()),
  checkpoint: Optional(Type.Integer()),
  message: Type.String(),
});
export type AuditProblem = Static<typeof AuditProblem>;

export const Verification = Type.Object({
  ok: Type.Boolean(),
  entries: Type.Integer(),
  checkpoints: Type.Integer(),
  sealedThrough: Type.Integer({ description: 'The last seq under a checkpoint.' }),
  problems: Type.Array(AuditProblem, { description: `The first ${MOST}, by seq.` }),
  warnings: Type.Array(AuditProblem, { description: 'What may have an innocent cause.' }),
});
export type Verification = Static<typeof Verification>;

const placeOf = ({ seq }: AuditProblem) => seq ?? Number.MAX_SAFE_INTEGER;

/** Keeps the earliest problems, in whatever order and number they are found. */
export class Findings {
  #kept: AuditProblem[] = [];

  add(problem: AuditProblem): void {
    if (this.#kept.push(problem) > 2 * MOST) this.#kept = this.earliest();
  }

  earliest(): AuditProblem[] {
    return this.#kept.toSorted((a, b) => placeOf(a) - placeOf(b)).slice(0, MOST);
  }
}
