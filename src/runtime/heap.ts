import { setFlagsFromString } from 'node:v8';

/**
 * For a process that is ours alone. By default, V8 lets garbage grow to three times what is in use.
 * It reads this flag at each collection, so it can be set late.
 */
export const limitHeapGrowth = (): void => setFlagsFromString('--heap-growing-percent=140');
