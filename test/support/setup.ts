import { enableCompileCache } from 'node:module';
import { clearTimeout, setTimeout } from 'node:timers';
import { addEventHandler } from 'jest-circus';
import './lazy-wasm.cjs';

// The processes that tests start then share what has been stripped of its types and compiled.
process.env.NODE_COMPILE_CACHE = enableCompileCache().directory;

const DEFAULT_TIMEOUT_MS = 120_000;

// The light runner has no time limits of its own, so a test that hangs would hang the whole run.
addEventHandler((event, { currentDescribeBlock: { children, hooks } }) => {
  if (event.name !== 'add_test' && event.name !== 'add_hook') return;
  const { fn, timeout = DEFAULT_TIMEOUT_MS } = event;
  (event.name === 'add_test' ? children : hooks).at(-1).fn = async () => {
    const { promise: late, reject } = Promise.withResolvers();
    const timer = setTimeout(() => reject(new Error(`It took more than ${timeout} ms.`)), timeout);
    try {
      await Promise.race([fn(), late]);
    } finally {
      clearTimeout(timer);
    }
  };
});
