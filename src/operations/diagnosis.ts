export interface Finding {
  subject: string;
  level: 'ok' | 'warning' | 'fault';
  /** What was found and, unless all is well, what to do. */
  detail: string;
}

export const ok = (subject: string, detail: string): Finding => ({ subject, level: 'ok', detail });
export const warning = (subject: string, detail: string): Finding => ({ subject, level: 'warning', detail });
export const fault = (subject: string, detail: string): Finding => ({ subject, level: 'fault', detail });
