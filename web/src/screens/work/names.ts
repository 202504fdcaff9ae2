const MAX_NAMED = 2;

/** "ann@…, max@… and 3 more" */
export function namesOf(addresses: string[]): string {
  const more = addresses.length - MAX_NAMED;
  const parts = more > 0 ? [...addresses.slice(0, MAX_NAMED), `${more} more`] : addresses;
  return new Intl.ListFormat('en-GB').format(parts);
}
