import { SCRIPT_SETTINGS } from '../model/limits.ts';
import { StartError } from '../model/problem.ts';
import { didYouMean } from '../model/schema.ts';

export type Environment = Record<string, string | undefined>;

export const PREFIX = 'BUCKSLIP_';
const BYTES_IN: Record<string, number> = { '': 1, kb: 2 ** 10, mb: 2 ** 20 };
/** As base64, a larger message would pass the longest string that Node.js can hold. */
const MOST_BYTES = 200 * 2 ** 20;

export const commaList = (text: string) => text.split(',').map((one) => one.trim());
export const isUrl = (schemes: string[]) => (text: string) =>
  URL.canParse(text) && schemes.includes(new URL(text).protocol);

/** Reads settings by name, and remembers which names there are. */
export class Reader {
  /** The commands that are clients of the API read TOKEN. */
  readonly #known = ['TOKEN'];
  readonly #environment: Environment;

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  /** `parse` gives undefined for a wrong value. That is never shown, since it may be a secret. */
  read<T>(name: string, expected: string, parse: (text: string) => T | undefined): T | undefined {
    this.#known.push(name);
    const text = this.#environment[PREFIX + name]?.trim();
    if (!text) return undefined;
    const value = parse(text);
    if (value === undefined) throw new StartError(`${PREFIX}${name} must be ${expected}.`);
    return value;
  }

  text(name: string, expected = '', isRight: (text: string) => boolean = () => true): string | undefined {
    return this.read(name, expected, (text) => (isRight(text) ? text : undefined));
  }

  oneOf<T extends string>(name: string, values: T[]): T | undefined {
    return this.read(name, `one of ${values.join(', ')}`, (text) => values.find((one) => one === text.toLowerCase()));
  }

  someOf<T extends string>(name: string, values: readonly T[]): T[] | undefined {
    return this.read(name, `some of ${values.join(', ')}, with commas between`, (text) => {
      const named = new Set(commaList(text.toLowerCase()));
      const found = values.filter((value) => named.has(value));
      return found.length === named.size ? found : undefined;
    });
  }

  integer(name: string, least: number, most: number): number | undefined {
    const fits = (text: string) => /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most;
    return this.read(name, `a number from ${least} to ${most}`, (text) => (fits(text) ? Number(text) : undefined));
  }

  size(name: string): number | undefined {
    return this.read(name, 'a size from 1KB to 200MB, such as 50MB', (text) => {
      const [, count, unit = ''] = /^(\d+) ?([km]b)?$/.exec(text.toLowerCase()) ?? [];
      const bytes = Number(count) * (BYTES_IN[unit] ?? 1);
      return bytes >= 1024 && bytes <= MOST_BYTES ? bytes : undefined;
    });
  }

  /** A misspelt name would leave a default in force without a word. */
  refuseNearMisses(): void {
    for (const name of Object.keys(this.#environment).filter((one) => one.startsWith(PREFIX))) {
      const stem = name.slice(PREFIX.length);
      const advice =
        this.#known.includes(stem) || name.startsWith(SCRIPT_SETTINGS) ? undefined : didYouMean(stem, this.#known);
      if (advice) throw new StartError(`${name} is no setting; ${advice.replace('"', `"${PREFIX}`)}`);
    }
  }
}
