import { isObject, type JsonObject } from '../../../../src/model/json.ts';
import { MAX_SUBJECT } from '../../../../src/model/limits.ts';
import type { ResponseOf } from '../../api/call.ts';
import { jsonIn } from '../../items/form/draft.ts';
import { ExactInput, Rows, Section } from '../../settings/fields.tsx';
import { Input, TextArea } from '../../ui/form.tsx';
import { Suggestions } from '../../ui/list-input.tsx';

type Schedule = NonNullable<ResponseOf<'GET /folders/:name'>['schedules']>[number];

export interface ScheduleValues {
  cron: string;
  timeZone: string;
  item: Record<'subject' | 'text' | 'fields', string>;
}

export const scheduleValuesOf = ({ cron, timeZone = '', item }: Schedule): ScheduleValues => ({
  cron,
  timeZone,
  item: { subject: item.subject ?? '', text: item.text ?? '', fields: item.fields ? JSON.stringify(item.fields) : '' },
});

export const scheduleOf = ({ cron, timeZone, item: { subject, text, fields } }: ScheduleValues): Schedule => ({
  cron,
  timeZone: timeZone || undefined,
  item: { subject: subject || undefined, text: text || undefined, fields: jsonIn(fields) as JsonObject | undefined },
});

const validate = (text: string) =>
  !text.trim() || isObject(jsonIn(text)) || 'Write a JSON object, such as { "amount": 100 }.';

export function Schedules() {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return (
    <Section title="Schedules" about="Each submits an item at set times, in the name of whoever last changed it.">
      <Suggestions id="time-zones" of={Intl.supportedValuesOf('timeZone')} />
      <Rows name="schedules" noun="schedule" blank={scheduleValuesOf({ cron: '', timeZone, item: {} })}>
        {(at) => (
          <div className="stack tight">
            <div className="columns">
              <ExactInput
                name={`${at}.cron`}
                label="When (cron)"
                required
                hint="Minute, hour, day, month, weekday. “0 8 1 * *” is 08:00 on the first of each month."
              />
              <ExactInput name={`${at}.timeZone`} label="Time zone" placeholder="UTC" list="time-zones" />
            </div>
            <Input name={`${at}.item.subject`} label="Subject" maxLength={MAX_SUBJECT} />
            <div className="columns">
              <TextArea name={`${at}.item.text`} label="Text" rows={2} />
              <TextArea
                name={`${at}.item.fields`}
                label="Fields, as JSON"
                rows={2}
                spellCheck={false}
                rules={{ validate }}
              />
            </div>
          </div>
        )}
      </Rows>
    </Section>
  );
}
