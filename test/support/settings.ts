import { readSettings } from '../../src/server/settings.ts';

const read = new Set<string>();
readSettings(new Proxy({}, { get: (_, name) => void read.add(String(name)) }));

/** Every variable that the server reads. */
export const SETTING_NAMES = [...read];
