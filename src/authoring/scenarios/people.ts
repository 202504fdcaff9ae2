import { normalAddress } from '../../model/address.ts';
import { newUser, type Directory, type User } from '../../model/user.ts';
import type { Profiles } from './format.ts';

export const addressOf = (person: string): string =>
  normalAddress(person.includes('@') ? person : `${person}@example.com`);

export const isPerson = (principal: string): boolean => !/^(?:anyone$|creator$|role:)/.test(principal);

export const userOf = (person: string, { manager, aliases, delegate, ...rest }: Profiles[string]): User =>
  newUser(addressOf(person), {
    ...rest,
    manager: manager && addressOf(manager),
    aliases: aliases?.map(addressOf),
    delegate: delegate && { ...delegate, to: addressOf(delegate.to) },
  });

/** The user directory of one scenario. */
export class ScenarioPeople implements Directory {
  readonly #byAddress = new Map<string, User>();

  add(profiles: Profiles = {}): void {
    for (const [person, profile] of Object.entries(profiles)) {
      const user = userOf(person, profile);
      const earlier = this.#byAddress.get(user.email);
      if (earlier?.email === user.email) for (const alias of earlier.aliases) this.#byAddress.delete(alias);
      for (const address of [user.email, ...user.aliases]) this.#byAddress.set(address, user);
    }
  }

  user(address: string): User | null {
    return this.#byAddress.get(address) ?? null;
  }

  members(role: string): string[] {
    const users = [...new Set(this.#byAddress.values())];
    return users.flatMap(({ email, roles, active }) => (active && roles.includes(role) ? email : [])).sort();
  }
}
