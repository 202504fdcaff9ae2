// openDatabase imports these at once, and jest cannot link two dynamic imports that share a module it has yet to load.
import '../../migrations/index.ts';
import '../../src/store/database/connect.ts';
import '../../src/store/database/migrate.ts';

// oxlint-disable-next-line no-restricted-imports
export { openDatabase } from '../../src/store/database/open.ts';
