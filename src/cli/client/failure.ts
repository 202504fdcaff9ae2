/** Ends a command with exit code 1. The message is for the person at the terminal, and is shown with no stack. */
export class Failure extends Error {}
