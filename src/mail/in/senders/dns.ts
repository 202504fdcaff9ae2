import { Resolver } from 'node:dns/promises';

/** Answers as `dns.promises.resolve` does, and rejects with its error codes. */
export type DnsResolver = (name: string, type: string) => Promise<string[] | string[][]>;

/** For all the look-ups of one message together. */
export const DNS_BUDGET_MS = 5000;

/** Lends `work` a resolver whose look-ups, begun or not, all time out once the budget is spent. */
export async function withinDnsBudget<T>(
  resolver: DnsResolver | undefined,
  work: (resolve: DnsResolver) => Promise<T>,
): Promise<T> {
  const system = new Resolver({ timeout: 1500, tries: 2 });
  const resolve = resolver ?? (system.resolve.bind(system) as DnsResolver);
  let timer: NodeJS.Timeout | undefined;
  let deadline: Promise<never> | undefined;
  try {
    return await work((name, type) => {
      deadline ??= new Promise((_, reject) => {
        timer = setTimeout(() => reject(Object.assign(new Error('DNS timeout'), { code: 'ETIMEOUT' })), DNS_BUDGET_MS);
      });
      return Promise.race([deadline, resolve(name, type)]);
    });
  } finally {
    clearTimeout(timer);
    system.cancel();
  }
}
