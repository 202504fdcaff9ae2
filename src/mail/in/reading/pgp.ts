import type { Line } from './page.ts';

const ARMOUR_HEADER = /^(?:Hash|Version|Comment|Charset): /;
const ARMOUR_DATA = /^(?:[\w+/=]{20,}|[\w+/]*=[\w+/=]*|)$/;

/** The lines of a clear-signed message, without its armour and dash-escapes (RFC 9580, section 7). */
export function withoutPgpArmour(lines: readonly Line[]): Line[] {
  let place: 'outside' | 'header' | 'signed' | 'signature' = 'outside';
  return lines.flatMap((line, index) => {
    const { text } = line;
    const isLastOfSignature = lines
      .slice(index + 1, index + 3)
      .some((one) => one.text === '-----END PGP SIGNATURE-----');
    if (text === '-----BEGIN PGP SIGNED MESSAGE-----') place = 'header';
    else if (text === '-----BEGIN PGP SIGNATURE-----') place = 'signature';
    else if (text === '-----END PGP SIGNATURE-----') place = 'outside';
    else if (place === 'signature') {
      const isData = ARMOUR_DATA.test(text) || (isLastOfSignature && /^[\w+/]+$/.test(text));
      return isData || ARMOUR_HEADER.test(text) ? [] : [line];
    } else if (place === 'outside') return [line];
    else if (place === 'signed' || !ARMOUR_HEADER.test(text)) {
      place = 'signed';
      return [{ ...line, text: text.replace(/^- /, '') }];
    }
    return [];
  });
}
