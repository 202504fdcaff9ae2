import type { Details } from './audit.ts';
import type { ListUse } from './list.ts';

const ROUTED = { move: 'It is moved to', copy: 'It is copied to', spawn: 'It gets a child in' };

/** What an event took from outside its item, and what it set going there, a sentence for each. */
export function describeExchanges(details: Details): string[] {
  const { relative, callResult, lists = [], found, routedTo = [], webhooks = [], calls = [] } = details;
  const rowsOf = ({ rows }: ListUse) =>
    rows.map(({ row, by, version }) => `row ${row}, set by ${by} in version ${version}`).join('; ');
  return [
    ...(relative
      ? [`Its relative in ${relative.folder} ${relative.state ? `reached ${relative.state}` : 'was removed'}.`]
      : []),
    ...(callResult
      ? [`The call to ${callResult.connection} ${callResult.ok ? 'succeeded.' : `failed: ${callResult.error}`}`]
      : []),
    ...lists.map((use) => `Version ${use.version} of the list ${use.list} gives ${rowsOf(use) || 'no row'}.`),
    ...(found ? [`find() gives ${found.map(({ id }) => id).join(', ') || 'no item'}.`] : []),
    ...routedTo.map(({ how, folder }) => `${ROUTED[how]} ${folder}.`),
    ...webhooks.map((name) => `The webhook ${name} is called.`),
    ...calls.map((call) => `It calls ${call.trim()}.`),
  ];
}
