import { sameJson } from '../../model/json.ts';
import type { Replay } from './replay.ts';
import type { Difference, Ending } from './report.ts';
import { endingOf, partingOf, type Timeline } from './timeline.ts';

export const endsAs = (replay: Replay, ending: Ending | null): boolean => sameJson(endingOf(replay.item), ending);

/** The line for an item, unless it ends the same and all its answers fit. */
export function compare(
  named: Pick<Difference, 'item' | 'subject'>,
  before: { ending: Ending | null; timeline: Timeline },
  drafted: Replay,
): Difference | undefined {
  const { misfits, timeline } = drafted;
  const isSame = endsAs(drafted, before.ending);
  if (isSame && misfits.length === 0) return undefined;
  const endings = { was: before.ending, would: endingOf(drafted.item) };
  const parting = partingOf(before.timeline, timeline);
  return { type: isSame ? 'same' : 'different', ...named, ...endings, parting, misfits };
}
