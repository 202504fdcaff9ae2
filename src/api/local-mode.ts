import { BUILT_IN } from '../mail/out/transports/configuration.ts';
import type { Transports } from '../mail/out/transports/transports.ts';

export interface LocalMode {
  /** Where mail is kept in place of being sent. */
  maildir: string;
  /** Where this server listens for replies, if it does. */
  smtp: { host: string; port: number } | undefined;
}

export interface LocalModeParts {
  /** Undefined where a relay is set. */
  trial: LocalMode | undefined;
  transports: Transports;
}

/** Undefined unless all mail goes to the trial mailbox. A named transport can take a site out of local mode. */
export function localModeOf({ trial, transports }: LocalModeParts): LocalMode | undefined {
  return trial && [...transports.channelsOf().keys()].every((name) => name === BUILT_IN) ? trial : undefined;
}
