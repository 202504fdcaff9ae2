export class Processes {
  async close(): Promise<void> {}
}
