// `call()`, by which a script calls an outside service. `events/result.ts` deals with the answer.
import type { CallOptions } from '../model/effect.ts';
import type { Json } from '../model/json.ts';
import { headerText } from '../model/letter.ts';
import { scriptError } from '../model/problem.ts';
import { didYouMean } from '../model/schema.ts';
import type { EventContext } from './context.ts';
import { refuseAdhoc } from './inputs.ts';

/** Servers decode a path, some of them twice, and some take "\" for "/" or cut a step short at ";". */
export function leavesUrl(path: string): boolean {
  let [steps = ''] = path.split('?');
  for (let before; before !== steps;) {
    before = steps;
    steps = steps.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  }
  return /\p{Cc}/u.test(path) || /^(?:[a-z][\w+.-]*:)?[/\\]{2}|(?:^|[/\\])\.\.?[\s\0]*(?:[/\\;]|$)/i.test(steps);
}

/** Carries out `call()`. */
export function queueCall(ctx: EventContext, name: Json | undefined, options: CallOptions): void {
  const { item, input, entry } = ctx;
  const { body: data = null, path = '', method = data === null ? 'GET' : 'POST' } = options;
  refuseAdhoc(ctx, 'call connections');
  if (typeof name !== 'string' || !name) throw scriptError('it takes the name of a connection first');
  const known = input.endpoints?.connectionsOtherThan(name, item.folder);
  if (known) {
    const fix = didYouMean(name, known) ?? 'have an administrator add it, or name this folder in its "folders"';
    throw scriptError(`the folder ${item.folder} has no connection "${name.slice(0, 100)}"; ${fix}`);
  }
  if (leavesUrl(path) || path.includes('#')) {
    const fix = 'give a path below it, with values passed through encodeURIComponent()';
    throw scriptError(`the path ${JSON.stringify(path.slice(0, 100))} would leave the connection's URL; ${fix}`);
  }
  if (method === 'GET' && data !== null) throw scriptError('a GET has no body');
  const subject = headerText(`${method} ${path}`);
  ctx.calls.push({ kind: 'call', to: [name], subject, method, path, data, enteredAt: item.enteredAt });
  // The query may hold what the item's readers should not see.
  (entry.details.calls ??= []).push(`${name} ${subject.split('?')[0]}`);
}
