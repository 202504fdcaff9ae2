import type { Command } from 'commander';

export const outboxCommands = (): Command[] => [];
