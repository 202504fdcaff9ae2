const PATIENCE_MS = 200;
const MAX_ROUNDS = 5;

/** Waits for work, but not for long. */
export function briefly(work: Promise<unknown>): Promise<unknown> {
  let timer: NodeJS.Timeout;
  const patience = new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MS)));
  return Promise.race([work, patience]).finally(() => clearTimeout(timer));
}

/**
 * Makes a duty's round of work that may be slow, such as events with slow scripts. Once the work has called `letGo`
 * and a moment has passed, the next round starts beside it. Work is reported as found until all of it has ended.
 */
export function overlapping(work: (letGo: () => void) => Promise<boolean>): () => Promise<boolean> {
  const underWay = new Set<Promise<unknown>>();
  const faults: unknown[] = [];
  return async () => {
    let found = false;
    if (underWay.size < MAX_ROUNDS) {
      await new Promise<void>((letGo) => {
        const round = work(letGo)
          .then(
            (any) => (found = any),
            (error: unknown) => faults.push(error),
          )
          .finally(() => {
            underWay.delete(round);
            letGo();
          });
        underWay.add(round);
      });
    }
    const wasBusy = underWay.size > 0;
    if (wasBusy) await briefly(Promise.race(underWay));
    if (faults.length) throw faults.splice(0)[0];
    return found || wasBusy;
  };
}
