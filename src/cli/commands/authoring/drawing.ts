import type { Command } from 'commander';

export const drawingCommands = (): Command[] => [];
