import { Calendar } from '../../src/engine/calendar.ts';
import { addDuration, isAlwaysShorter, nextOccurrence, parseDuration } from '../../src/engine/duration.ts';

const HOUR = 3_600_000;
const utc = new Calendar();
const berlin = new Calendar({ timeZone: 'Europe/Berlin' });

describe('parseDuration', () => {
  test.each([
    ['90s', { ms: 90_000 }],
    ['250ms', { ms: 250 }],
    ['0s', {}],
    ['1h30m', { ms: 1.5 * HOUR }],
    [' 1 Hour 30 mins ', { ms: 1.5 * HOUR }],
    ['1.5h', { ms: 1.5 * HOUR }],
    ['2 days', { days: 2 }],
    ['1w2d', { days: 9 }],
    ['1.5d', { ms: 36 * HOUR }],
    ['1.5y', { months: 18 }],
    ['3mo', { months: 3 }],
    ['P1Y2M3DT4H', { months: 14, days: 3, ms: 4 * HOUR }],
    ['P2W', { days: 14 }],
    ['PT1M', { ms: 60_000 }],
    ['PT0,5S', { ms: 500 }],
    ['8bh', { business: true, ms: 8 * HOUR }],
    ['1bd4bh', { business: true, days: 1, ms: 4 * HOUR }],
    ['2 business days', { business: true, days: 2 }],
  ])('reads %j', (text, parts) => {
    expect(parseDuration(text)).toEqual({ business: false, months: 0, days: 0, ms: 0, ...parts });
  });

  test.each([
    '',
    ' ',
    'soon',
    '5',
    '1h30',
    '-1h',
    '1e3s',
    '1,5h',
    '1h!',
    'P',
    'PT',
    'P1DT',
    'P1H',
    'P-1D',
    '1M',
    '30m1h',
    '1h1h',
    '0.5mo',
    'P0.5M',
    '0.5bd',
    '1d4bh',
    '1bw',
    '101y',
    '4000bd',
    `${'9'.repeat(400)}s`,
  ])('refuses %j', (text) => {
    expect(parseDuration(text)).toBeNull();
  });
});

describe('addDuration', () => {
  test.each([
    ['2027-03-27T12:00+01:00', '1d', '2027-03-28T12:00+02:00'],
    ['2027-03-27T12:00+01:00', '24h', '2027-03-28T13:00+02:00'],
    ['2027-10-28T12:00+02:00', '1w', '2027-11-04T12:00+01:00'],
    ['2027-03-27T02:30+01:00', '1d', '2027-03-28T03:30+02:00'],
    ['2027-10-30T02:30+02:00', '1d', '2027-10-31T02:30+02:00'],
    ['2027-10-31T02:30+01:00', '1m', '2027-10-31T02:31+01:00'],
    ['2028-01-31T08:00+01:00', 'P1M', '2028-02-29T08:00+01:00'],
    ['2027-01-08T16:00+01:00', '2bh', '2027-01-11T10:00+01:00'],
    ['2027-01-11T09:00+01:00', '8bh', '2027-01-11T17:00+01:00'],
    ['2027-01-07T11:15+01:00', '2bd', '2027-01-11T11:15+01:00'],
    ['2027-01-09T11:15+01:00', '2bd', '2027-01-13T09:00+01:00'],
    ['2027-01-11T17:00+01:00', '1bd', '2027-01-13T09:00+01:00'],
    ['2027-01-09T11:15+01:00', '0bh', '2027-01-11T09:00+01:00'],
    ['2027-03-26T10:00+01:00', '1bd', '2027-03-29T10:00+02:00'],
    ['2027-01-04T10:00+01:00', '2600bd', '2036-12-22T10:00+01:00'],
  ])('%s + %s in Berlin', (from, text, expected) => {
    expect(new Date(addDuration(Date.parse(from), parseDuration(text), berlin))).toEqual(new Date(expected));
  });
});

describe('nextTurn', () => {
  const occurrenceAfter = (due, now, every, calendar) =>
    nextOccurrence({ since: due, after: parseDuration('0s'), every }, now, calendar);

  test.each([
    ['2027-01-31T09:00Z', undefined, '1mo', utc, ['02-28T09:00', '03-31T09:00', '04-30T09:00', '05-31T09:00']],
    ['2027-01-31T09:00Z', '1mo', '2mo', utc, ['02-28T09:00', '04-30T09:00', '06-30T09:00', '08-31T09:00']],
    ['2027-01-29T09:00Z', '2d', '1mo', utc, ['01-31T09:00', '02-28T09:00', '03-31T09:00']],
    ['2027-03-27T02:30+01:00', undefined, '1d', berlin, ['03-28T01:30', '03-29T00:30', '03-30T00:30']],
    ['2027-03-21T02:30+01:00', '1w', '1d', berlin, ['03-28T01:30', '03-29T00:30', '03-30T00:30']],
    ['2027-01-08T15:00Z', '4bh', '1bd', utc, ['01-11T11:00', '01-12T11:00', '01-13T11:00']],
  ])('since %s, after %s, every %s does not drift', (since, after, every, calendar, expected) => {
    const schedule = { since: Date.parse(since), after: after && parseDuration(after), every: parseDuration(every) };
    let now = schedule.since;
    const occurrences = expected.map(() =>
      new Date((now = nextOccurrence(schedule, now, calendar))).toISOString().slice(5, 16),
    );
    expect(occurrences).toEqual(expected);
  });

  test.each([
    ['2027-01-04T10:00:00.250Z', '2028-01-04T10:00:00.900Z', '1s', utc, '2028-01-04T10:00:01.250Z'],
    ['2027-01-04T10:00Z', '2027-01-04T10:00Z', '1h', utc, '2027-01-04T11:00Z'],
    ['2027-01-04T10:00Z', '2027-01-01T00:00Z', '1h', utc, '2027-01-04T10:00Z'],
    ['2027-01-04T10:00+01:00', '2027-07-01T10:00+02:00', '1d', berlin, '2027-07-02T10:00+02:00'],
    ['2027-03-27T02:30+01:00', '2027-03-28T12:00+02:00', '1d', berlin, '2027-03-29T02:30+02:00'],
    ['2027-01-31T10:00Z', '2027-03-01T00:00Z', 'P1M', utc, '2027-03-31T10:00Z'],
    ['2027-01-04T10:00+01:00', '2028-01-08T12:00+01:00', '1bm', berlin, '2028-01-10T09:01+01:00'],
    ['2027-01-04T10:00Z', '2027-01-09T00:00Z', '2bd', utc, '2027-01-12T10:00Z'],
  ])('due %s, now %s, every %s', (due, now, every, calendar, expected) => {
    const occurrence = occurrenceAfter(Date.parse(due), Date.parse(now), parseDuration(every), calendar);
    expect(new Date(occurrence)).toEqual(new Date(expected));
  });

  test.each(['7h', '3d', '5bh', '2bd'])('missing occurrences of %s keeps the schedule', (text) => {
    const [due, every] = [Date.parse('2027-03-01T10:20Z'), parseDuration(text)];
    let occurrence = due;
    for (let i = 0; i < 100; i++) {
      const next = occurrenceAfter(occurrence, occurrence, every, berlin);
      expect([occurrenceAfter(due, occurrence, every, berlin), occurrenceAfter(due, next - 1, every, berlin)]).toEqual([
        next,
        next,
      ]);
      occurrence = next;
    }
  });

  test('refuses an interval of zero', () => {
    expect(() => occurrenceAfter(0, 1, parseDuration('0bh'), utc)).toThrow('above zero');
  });
});

test.each([
  ['1h', '2h', true],
  ['2h', '2h', false],
  ['27d', 'P1M', true],
  ['30d', 'P1M', false],
  ['P1M', '32d', true],
  ['1bd', '2bd', true],
  ['9bh', '2bd', false],
  ['1h', '2bh', true],
  ['1bh', '1w', false],
])('%s is always shorter than %s: %s', (a, b, expected) => {
  expect(isAlwaysShorter(parseDuration(a), parseDuration(b))).toBe(expected);
});
