import type { EffectCall } from '../../../engine/scripts.ts';
import type { Guards } from './guards.ts';
import type { Host } from './host.ts';
import type { Views } from './views.ts';

/** The names that scripts see, as properties of one object. */
export function createNames(
  host: Host,
  guards: Guards,
  views: Views,
  effectNames: readonly EffectCall['name'][],
  html: unknown,
) {
  const { stringify } = JSON;
  const toText = String;

  const effect = (name: EffectCall['name']) => {
    const attempt = `call ${name}()`;
    return (...args: unknown[]): void => {
      guards.requireAction(attempt);
      if (!host.effect(name, stringify(args))) throw new RangeError('too many effects');
    };
  };

  const user = (address: unknown) =>
    typeof address === 'string' ? (host.user(stringify(address)) as { roles: unknown[] } | null) : null;

  return {
    ...Object.fromEntries(effectNames.map((name) => [name, effect(name)])),
    item: views.item,
    event: views.event,
    get previous() {
      return views.value('previous');
    },
    get reply() {
      return views.value('reply');
    },
    get request() {
      return views.value('request');
    },
    user,
    hasRole: (address: unknown, role: unknown): boolean => user(address)?.roles.includes(role) ?? false,
    html,
    fail(message: unknown = 'A script refused this.'): never {
      const text = toText(message);
      host.fail(stringify(text));
      throw new Error(text);
    },
  };
}
