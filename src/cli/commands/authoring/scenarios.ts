import type { Command } from 'commander';

export const scenariosCommands = (): Command[] => [];
