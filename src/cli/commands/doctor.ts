import type { Command } from 'commander';

export const doctorCommands = (): Command[] => [];
