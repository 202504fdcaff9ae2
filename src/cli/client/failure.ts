/** Ends a command with exit code 1. Its lines are for the person at the terminal, and are shown with no stack. */
export class Failure extends Error {
  readonly lines: string[];

  constructor(lines: string | string[]) {
    super([lines].flat().join('\n'));
    this.lines = [lines].flat();
  }
}
