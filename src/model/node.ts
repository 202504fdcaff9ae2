/** The work that a node may be given. */
export const DUTIES = ['api', 'mail-in', 'timers', 'mail-out'] as const;
export type DutyName = (typeof DUTIES)[number];
