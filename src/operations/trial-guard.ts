import { TRANSPORT } from '../mail/out/transports/configuration.ts';
import type { ConfigurationKind } from '../model/configuration.ts';
import { StartError } from '../model/problem.ts';
import { SOURCE } from '../model/source.ts';
import type { Registry } from '../sinks/registry.ts';

// A trial server believes every sender, so it must not handle real mail: anyone who was forwarded a request could
// approve it.

export const notForTrials = ({ noun }: ConfigurationKind, name: string): string =>
  `The ${noun} "${name}" carries real mail, but this server runs as a trial, which believes every sender. ` +
  'A real site has BUCKSLIP_SENDER_AUTH set to dmarc or relay.';

export function refuseRealMail(registry: Registry): void {
  for (const kind of [SOURCE, TRANSPORT] as ConfigurationKind[]) {
    for (const [name, doc] of registry.configured(kind)) {
      if (kind.carriesRealMail?.(doc)) throw new StartError(notForTrials(kind, name));
    }
  }
}
