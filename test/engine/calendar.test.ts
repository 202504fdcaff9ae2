import * as fc from 'fast-check';
import { Calendar, readCalendar } from '../../src/engine/calendar.ts';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

describe('spellings', () => {
  const { week } = readCalendar({ days: [1, 7], hours: '08:30-12:00' });

  test.each([
    { days: ['MONDAY', 'sun'], hours: ['08:30', '12:00'] },
    { days: ['Su', '1', 'Mon'], hours: ['8:30 – 12:00'] },
    { days: [7, 1], hours: { from: '08:30', to: '12:00' } },
    { days: [7, 1], hours: [{ start: '08:30', end: '12:00' }] },
  ])('%j', (source) => {
    expect(readCalendar(source)).toEqual({ timeZone: 'UTC', week, findings: [] });
  });

  test.each([
    [{ timeZone: 'Europe/Berln' }, '/timeZone', 'did you mean "Europe/Berlin"?'],
    [{ days: [] }, '/days', 'no working day'],
    [{ days: ['mon', 'Wendesday'] }, '/days/1', 'did you mean "Wednesday"?'],
    [{ days: [0] }, '/days/0', '7 for Sunday'],
    [{ hours: [] }, '/hours', 'no working hours'],
    [{ hours: '9-5' }, '/hours', '"09:00-17:00"'],
    [{ hours: { from: '09:00' } }, '/hours', '"09:00-17:00"'],
    [{ hours: ['22:00', '06:00'] }, '/hours', 'does not end after it starts'],
    [{ hours: ['11:00-17:00', '09:00-12:00'] }, '/hours/0', 'overlaps'],
    [{ holidays: ['2027-02-30'] }, '/holidays/0', 'no date'],
  ])('refuses %j', (source, path, message) => {
    expect(readCalendar(source).findings).toEqual([
      { path: `/calendar${path}`, message: expect.stringContaining(message) },
    ]);
    expect(() => new Calendar(source)).toThrow(message);
  });
});

// Each date is a few days before that zone's clocks change: by an hour, by half an hour, at midnight, by a whole day.
const PLACES = [
  ['UTC', '1969-12-27'],
  ['Asia/Kathmandu', '2027-06-01'],
  ['Europe/Berlin', '2024-03-28'],
  ['Europe/Berlin', '2024-10-24'],
  ['America/New_York', '2024-10-31'],
  ['Australia/Lord_Howe', '2024-04-04'],
  ['America/Santiago', '2024-04-04'],
  ['America/Santiago', '2024-09-05'],
  ['Pacific/Apia', '2011-12-27'],
];

const clock = (halfHours) => `${Math.floor(halfHours / 2)}:${halfHours % 2 ? '30' : '00'}`;

const cases = fc
  .record({
    place: fc.constantFrom(...PLACES),
    days: fc.subarray([1, 2, 3, 4, 5, 6, 7], { minLength: 3 }),
    spans: fc.constantFrom(
      [[18, 34]],
      [[0, 48]],
      [[5, 20]],
      [
        [0, 5],
        [44, 48],
      ],
      [
        [3, 4],
        [4, 9],
        [26, 47],
      ],
    ),
    holidays: fc.array(fc.integer({ min: 0, max: 14 }), { maxLength: 6 }),
    startMinute: fc.integer({ min: 0, max: 4 * 1440 }),
  })
  .map(({ place: [timeZone, date], days, spans, holidays, startMinute }) => {
    const dates = holidays.map((day) => new Date(Date.parse(date) + day * DAY).toISOString().slice(0, 10));
    const hours = spans.map((span) => span.map(clock).join('-'));
    return { source: { timeZone, days, hours, holidays: dates }, spans, from: Date.parse(date) + startMinute * MINUTE };
  });

const CLOCK_FACE = { dateStyle: 'short', timeStyle: 'short' } as const;
const [quarters, formats] = [new Map(), new Map()];

/** What Intl says that the clocks show. Offsets change on the quarter hour, so it is asked once for each. */
function localAt(instant, zone) {
  const minutes = (((instant / MINUTE) % 15) + 15) % 15;
  const key = `${zone} ${instant - minutes * MINUTE}`;
  if (!quarters.has(key)) {
    if (!formats.has(zone)) formats.set(zone, new Intl.DateTimeFormat('sv', { ...CLOCK_FACE, timeZone: zone }));
    const [date, hour, minute] = formats
      .get(zone)
      .format(instant - minutes * MINUTE)
      .split(/[ :]/);
    quarters.set(key, { date, weekday: new Date(date).getUTCDay() || 7, minute: hour * 60 + Number(minute) });
  }
  const quarter = quarters.get(key);
  return { ...quarter, minute: quarter.minute + minutes };
}

function* workingMinutes({ source, spans, from }) {
  for (let instant = from; ; instant += MINUTE) {
    const { date, weekday, minute } = localAt(instant, source.timeZone);
    const isOpen = spans.some(([opens, closes]) => minute >= opens * 30 && minute < closes * 30);
    if (isOpen && source.days.includes(weekday) && !source.holidays.includes(date)) yield { instant, date, minute };
  }
}

describe('against a walk through the minutes', () => {
  test('working time', async () => {
    const property = fc.property(cases, fc.integer({ min: 1, max: 3000 }), (one, minutes) => {
      const calendar = new Calendar(one.source);
      const walk = workingMinutes(one);
      const instants = Array.from({ length: minutes }, () => walk.next().value.instant);
      expect(calendar.nextOpening(one.from)).toBe(instants[0]);
      expect(calendar.addWorkingTime(one.from, minutes * MINUTE)).toBe(instants.at(-1) + MINUTE);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test('working days', async () => {
    const property = fc.property(cases, fc.integer({ min: 1, max: 5 }), (one, days) => {
      fc.pre(one.source.timeZone !== 'Pacific/Apia');
      const walk = workingMinutes(one);
      const start = walk.next().value;
      const dates = new Set([start.date]);
      let end = start;
      while (dates.size <= days || (dates.size === days + 1 && end.minute < start.minute)) {
        end = walk.next().value;
        dates.add(end.date);
      }
      // The time of day may be one that the clocks skip.
      fc.pre(end.minute === start.minute);
      expect(new Calendar(one.source).addWorkingDays(one.from, days)).toBe(end.instant);
    });
    await fc.assert(property, { seed: 2, numRuns: 200 });
  });
});
