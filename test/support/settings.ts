import { SETTING_KEYS, variableOf } from '../../src/server/setting-list.ts';

/** Every variable that the server reads. */
export const SETTING_NAMES = SETTING_KEYS.map(variableOf);
