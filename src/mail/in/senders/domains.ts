import { domainToASCII } from 'node:url';

/** As DNS has it (RFC 8616 §4), or '' for what is no domain. `domainToASCII` alone reads `a.com/b` as `a.com`. */
export const asciiDomain = (domain: string): string => (/[/\\?#%]/.test(domain) ? '' : domainToASCII(domain));
