import * as initial from './001-initial.ts';
import * as people from './002-people.ts';
import * as evidence from './003-evidence.ts';

/** In order. A released migration is never edited or renamed. */
export const migrations = { '001-initial': initial, '002-people': people, '003-evidence': evidence };
