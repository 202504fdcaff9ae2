import type { Trouble } from '../../model/incident.ts';
import { LEFTOVER_REASONS, type LeftoverReason } from '../../model/source.ts';
import { closeIncidents } from '../../store/operations/incidents.ts';
import type { Db } from '../../store/sql.ts';

/** A source has at most one open incident for each of these, however many messages it is about. */
export type Fault = LeftoverReason | 'down';

export const FAULTS: readonly Fault[] = [...LEFTOVER_REASONS, 'down'];

const causeOf = (name: string, fault: Fault) => `source ${name} ${fault}`;

export const troubleOf = (name: string, folder: string | null, fault: Fault, what: string): Trouble => ({
  kind: 'source',
  cause: causeOf(name, fault),
  itemId: null,
  folder,
  detail: `The source "${name}" ${what}.`,
  remedy: { source: name },
});

export const closeTroubles = (db: Db, name: string, faults: readonly Fault[], status: 'retried' | 'dismissed') =>
  closeIncidents(
    db,
    faults.map((fault) => causeOf(name, fault)),
    status,
  );
