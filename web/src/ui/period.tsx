import { useSearchParams } from 'wouter';
import { FilterInput } from './filter-input.tsx';

/** In the person's own time zone, as times are shown. Undefined for what is no date. */
function startOf(day: string | null, daysLater = 0): string | undefined {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  // While a year is typed, it passes through 0002, 0020 and 0203.
  return /^[1-9]\d{3}-/.test(day ?? '') && !Number.isNaN(start.getTime()) ? start.toISOString() : undefined;
}

/** The days of `PeriodFilter`, both whole, as the API takes them. */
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
