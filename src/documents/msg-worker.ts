import { messageOf } from '../model/problem.ts';
import { asBuffer } from '../runtime/bytes.ts';
import { serveCalls } from '../runtime/killable-worker.ts';
import { msgToEml } from './msg.ts';

export type Converted = { eml: Uint8Array } | { fault: string };

const BASE_MS = 10_000;
const MS_PER_MB = 1000;

await serveCalls<undefined, Uint8Array, Converted>(async (_settings, watch) => (bytes) => {
  watch(0, BASE_MS + (bytes.length / 2 ** 20) * MS_PER_MB);
  return msgToEml(asBuffer(bytes)).then(
    (eml) => ({ eml }),
    (error: unknown) => ({ fault: messageOf(error) }),
  );
});
