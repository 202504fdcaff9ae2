import * as initial from './001-initial.ts';
import * as people from './002-people.ts';
import * as evidence from './003-evidence.ts';
import * as configurations from './004-configurations.ts';
import * as bodies from './005-bodies.ts';
import * as sources from './006-sources.ts';
import * as search from './007-search.ts';
import * as imports from './008-imports.ts';
import * as outbox from './009-outbox.ts';
import * as observers from './010-observers.ts';
import * as nodes from './011-nodes.ts';
import * as lifetimes from './012-lifetimes.ts';
import * as addresses from './013-addresses.ts';
import * as siteMode from './014-site-mode.ts';
import * as signatures from './015-signatures.ts';
import * as reindex from './016-reindex.ts';
import * as processes from './017-processes.ts';

/** In order. A released migration is never edited or renamed. */
export const migrations = {
  '001-initial': initial,
  '002-people': people,
  '003-evidence': evidence,
  '004-configurations': configurations,
  '005-bodies': bodies,
  '006-sources': sources,
  '007-search': search,
  '008-imports': imports,
  '009-outbox': outbox,
  '010-observers': observers,
  '011-nodes': nodes,
  '012-lifetimes': lifetimes,
  '013-addresses': addresses,
  '014-site-mode': siteMode,
  '015-signatures': signatures,
  '016-reindex': reindex,
  '017-processes': processes,
};
