/** A module as Node.js itself loads it, once for all the test files of a worker. See environment.js. */
export const native = <Module = any>(specifier: string): Promise<Module> =>
  (globalThis as any).importNatively(specifier);

/** One of ours, from dist/, by its path below src/. */
export const built = <Module = any>(path: string) =>
  native<Module>(new URL(`../../src/${path}.ts`, import.meta.url).href);
