import type { Command } from 'commander';
import { backtestCommands } from './backtest.ts';
import { explainCommand } from './explain.ts';
import { migrateCommand } from './migrate.ts';

export const historyCommands = (): Command[] => [explainCommand(), migrateCommand(), ...backtestCommands()];
