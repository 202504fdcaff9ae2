import type { Details } from '../model/audit.ts';

const quoted = (lines: string[]) => lines.map((line) => JSON.stringify(line)).join(', ');

/** How a reply was read, in sentences for the simulator, the command line and the console. */
export function describeReading({ reading }: Pick<Details, 'reading'>): string[] {
  if (!reading) return [];
  const { choice, likely, confirms, learned } = reading;
  const { signature = [], conditions = [] } = learned ?? {};
  const made = confirms ? `It confirms the earlier reply as "${choice}".` : `It is read as "${choice}".`;
  const unmade = likely ? `It is read as "${likely}", which needs confirming.` : 'It is read as no choice.';
  return [
    choice === null ? unmade : made,
    ...(signature.length > 0 ? [`Remembered as their signature: ${quoted(signature)}`] : []),
    ...(conditions.length > 0 ? [`Never to be taken for their signature: ${quoted(conditions)}`] : []),
  ];
}
