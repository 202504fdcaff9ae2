// Dot-atoms only (RFC 5322 §3.2.3, with RFC 6532's UTF-8), so that an address is safe in any header or SMTP command.
const ATOM = '[^\\s\\p{C}"(),.:;<>@\\[\\\\\\]]+';
export const ADDRESS_PATTERN = `${ATOM}(?:\\.${ATOM})*@${ATOM}(?:\\.${ATOM})*`;
export const MAX_ADDRESS_LENGTH = 254;

const ADDRESS = new RegExp(`^${ADDRESS_PATTERN}$`, 'u');

export const isAddress = (text: string): boolean => text.length <= MAX_ADDRESS_LENGTH && ADDRESS.test(text);

/** The form in which addresses are stored and compared. Only ASCII is folded: the Kelvin sign must not become a k. */
export const normalAddress = (address: string): string =>
  address.trim().replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

export const domainOf = (address: string): string => address.slice(address.lastIndexOf('@') + 1);

/** `ann+trips@example.com` reaches `ann@example.com` (RFC 5233). */
export const withoutTag = (address: string): string => address.replace(/(?<=^[^+@]+)\+[^@]*/, '');

/** Addresses are put in normal form, and the other kinds of principal are left alone. */
export const normalPrincipal = (principal: string): string =>
  principal.includes('@') ? normalAddress(principal) : principal;
