import type { Command } from 'commander';

export const backtestCommands = (): Command[] => [];
