import { useSearchParams } from 'wouter';
import { FilterInput } from './filter-input.tsx';

/** The start of a day in the user's own time zone, or undefined if it is not a date. */
function startOf(day: string | null, daysLater = 0): string | undefined {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  // While a year is typed, it passes through 0002, 0020 and 0203.
  return /^[1-9]\d{3}-/.test(day ?? '') && !Number.isNaN(start.getTime()) ? start.toISOString() : undefined;
}

/** The range of `PeriodFilter`, including both days in full, in the form that the API takes. */
export function usePeriod() {
  const [search] = useSearchParams();
  return { since: startOf(search.get('since')), until: startOf(search.get('until'), 1) };
}

export function PeriodFilter() {
  return (
    <>
      <FilterInput name="since" label="First day" type="date" max="9998-12-31" />
      <FilterInput name="until" label="Last day" type="date" max="9998-12-31" />
    </>
  );
}
