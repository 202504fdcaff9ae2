import * as initial from './001-initial.ts';

/** In order. A released migration is never edited or renamed. */
export const migrations = { '001-initial': initial };
