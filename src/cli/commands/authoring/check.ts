import type { Command } from 'commander';

export const checkCommands = (): Command[] => [];
