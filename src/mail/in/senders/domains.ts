import { domainToASCII } from 'node:url';

/** As DNS has it (RFC 8616 §4), or '' for what is no domain name. `domainToASCII` alone would read `a.com/b` as a URL. */
export const asciiDomain = (domain: string): string => (/[/\\?#%]/.test(domain) ? '' : domainToASCII(domain));
