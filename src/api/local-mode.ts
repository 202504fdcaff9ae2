import { BUILT_IN } from '../mail/out/transports/configuration.ts';
import type { ApiParts } from './route.ts';

/** Undefined unless all mail goes to the trial mailbox. A named transport can take a site out of local mode. */
export function trialOf({ trial, transports }: ApiParts): ApiParts['trial'] {
  return trial && [...transports.channelsOf().keys()].every((name) => name === BUILT_IN) ? trial : undefined;
}
