import type { LucideIcon } from 'lucide-react';
import type { ComponentType, ReactNode } from 'react';
import type { Me } from '../api/session.ts';

export const SECTIONS = ['Work', 'Oversight', 'Design', 'Operations', 'Administration'] as const;

export interface Screen {
  /** A wouter pattern. */
  path: string;
  /** Loads the screen when it is first shown. The inbox, which most people see first, is in the main bundle. */
  load(this: void): Promise<{ default: ComponentType }>;
  /** Decides who sees the screen. The server checks every call regardless. */
  isFor?(this: void, me: Me): boolean;
  link?: {
    section: (typeof SECTIONS)[number];
    label: string;
    icon: LucideIcon;
    /** A count beside the label. */
    badge?: ComponentType;
    /** Wraps the link, and may hide it for a reason other than the user's roles. */
    Gate?: ComponentType<{ children: ReactNode }>;
  };
}

export const forRoles =
  (...roles: string[]) =>
  (me: Me): boolean =>
    roles.some((role) => me.roles.includes(role));

export const mayDesign = forRoles('admin', 'author');
