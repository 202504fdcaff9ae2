import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Me } from '../api/session.ts';

export const SECTIONS = ['Work', 'Oversight', 'Design', 'Operations', 'Administration'] as const;

export interface Screen {
  /** A wouter pattern. */
  path: string;
  /** Its code is fetched when it is first shown, unless most people see it first. */
  load(this: void): Promise<{ default: ComponentType }>;
  /** Who is shown it. The server checks every call whatever this says. */
  isFor?(this: void, me: Me): boolean;
  link?: {
    section: (typeof SECTIONS)[number];
    label: string;
    icon: LucideIcon;
    /** A count beside the label. */
    badge?: ComponentType;
  };
}

export const forRoles =
  (...roles: string[]) =>
  (me: Me): boolean =>
    roles.some((role) => me.roles.includes(role));
