export interface Diagnosis {
  subject: string;
  level: 'ok' | 'warning' | 'fault';
  /** What was found and, unless all is well, what to do. */
  detail: string;
}

export const ok = (subject: string, detail: string): Diagnosis => ({ subject, level: 'ok', detail });
export const warning = (subject: string, detail: string): Diagnosis => ({ subject, level: 'warning', detail });
export const fault = (subject: string, detail: string): Diagnosis => ({ subject, level: 'fault', detail });
