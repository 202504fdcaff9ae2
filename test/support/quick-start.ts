import { fileURLToPath } from 'node:url';

/** For the environment of a Node.js process that a test starts. It saves time, and changes no behaviour. */
export const QUICK_START = {
  NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL('lazy-wasm.cjs', import.meta.url)))}`,
  NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE,
};
