import { FIRST_MOMENT, LAST_MOMENT, parseIsoTime } from '../../model/time.ts';

/** The milliseconds that the value of an `at` expression stands for, or undefined if it is no date. */
export function dueDateOf(value: unknown): number | undefined {
  const time = typeof value === 'string' ? parseIsoTime(value) : value;
  return typeof time === 'number' && time >= FIRST_MOMENT && time <= LAST_MOMENT ? Math.ceil(time) : undefined;
}
