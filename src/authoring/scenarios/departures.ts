import type { Decision } from '../../engine/turn.ts';
import { isObject, own, sameJson, type Json } from '../../model/json.ts';
import type { Finding } from '../../model/problem.ts';
import { listOf } from '../../model/schema.ts';
import type { Expectation } from './format.ts';
import { sameSet } from './letters.ts';
import { miss, shown } from './report.ts';

export function* routes({ movedTo, copiedTo }: Expectation, decisions: Decision[]): Generator<Finding> {
  const all = decisions.flatMap(({ departures }) => departures);
  const moved = all.find(({ how }) => how === 'move')?.folder ?? null;
  if (movedTo !== undefined && movedTo !== moved) {
    yield miss(
      'movedTo',
      movedTo ? `a move to ${movedTo}` : 'no move',
      moved ? `it moved to ${moved}` : 'there was none',
    );
  }
  const copied = all.filter(({ how }) => how === 'copy').map(({ folder }) => folder);
  if (copiedTo === undefined || sameSet(listOf(copiedTo), copied)) return;
  const [wanted, actual] = [listOf(copiedTo), copied].map((folders) => folders.join(', ') || 'no folder');
  yield miss('copiedTo', `copies in ${wanted}`, `it was copied to ${actual}`);
}

const fits = (wanted: unknown, data: Json): boolean =>
  isObject(wanted) && isObject(data)
    ? Object.entries(wanted).every(([key, value]) => sameJson(value, own(data, key) ?? null))
    : sameJson(wanted, data);

export function* calls({ webhooks: expected }: Expectation, decisions: Decision[]): Generator<Finding> {
  if (!expected) return;
  const made = decisions.flatMap(({ webhooks }) => webhooks);
  const [wanted, actual] = [expected.map(({ name }) => name), made.map(({ to }) => to[0])];
  if (!sameJson(wanted, actual)) {
    return yield miss('webhooks', `calls to ${shown(wanted)}`, `they went to ${shown(actual)}`);
  }
  for (const [index, { data }] of expected.entries()) {
    const sent = made[index]?.data ?? null;
    if (data === undefined || fits(data, sent)) continue;
    yield miss(`webhooks/${index}/data`, `data like ${shown(data)}`, `it is ${shown(sent)}`);
  }
}
