/** Suites that take long, by the start of their path. The slowest is first. */
const LONG = [
  'faults/',
  'backup/moving',
  'api/contract',
  'api/rights/routes',
  'store/database/crash',
  'web/',
  'limits/',
  'docs/tutorial',
  'mail/sources/',
  'authoring/backtest/',
  'cli/commands',
  'library/examples',
  'store/database/embedded',
  'sinks/',
  'search/search',
  'libreoffice/',
  'observers/',
  'postfix/',
  'api/',
  'cli/',
];

function rankOf({ path }) {
  const rank = LONG.findIndex((start) => path.includes(`/test/${start}`));
  return rank < 0 ? LONG.length : rank;
}

/** The long suites start first, so that no core is idle at the end. jest's own order needs an earlier run's times. */
export default class {
  sort = (tests) => tests.toSorted((a, b) => rankOf(a) - rankOf(b) || a.path.localeCompare(b.path));
  cacheResults() {}
}
