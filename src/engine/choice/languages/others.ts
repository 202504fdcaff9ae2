import type { WarningKind } from './language.ts';

/**
 * Warning words of languages that have no table: Nordic, Slavic, Finnish, Hungarian, Romanian, Turkish, Indonesian and
 * Greek. A comment in one of them cannot be placed anyway. These catch a lone word that would pass for a name.
 */
export const otherWarnings: Partial<Record<WarningKind, string>> = {
  condition: `om, hvis, dersom, såfremt, förutsatt, forudsat, forutsatt, villkor*, jos, mikäli, kunhan, jeśli, jeżeli,
    gdy, warunk*, pokud, jestli*, ak, ako, ha, amennyiben, dacă, eğer, şartıyla, jika, kalau, asalkan, если, якщо,
    услови*, αν, εάν, när, når, ifall, såvida, så länge, efter, etter, förbehåll, forbehold, ehdolla, jälkeen, o ile,
    kiedy, dopiero, chyba że, zastrzeż*, když, až, podmín*, feltéve, când, condiți*, şart*, koşul*, varsa, yoksa,
    olursa, gelirse, ise, sonra, apabila, bila, nếu, когда, после, пока, коли, після, умов*, εφόσον`,
  retraction: `vänta, vent, stopp, avbryt, odota, odottakaa, czekaj, poczekaj, zaczekaj, anuluj*, cofam, wstrzym*,
    počkej*, várj*, așteaptă, stai, bekle*, iptal, tunggu, batal, стоп, подожд*, отмен*, περίμενε, jednak, ångrar,
    avslag*, odrzuc*, vazgeç*, отзыва*, отклон*, ошиб*, передум*, погод*, rozmyśl*, ångra*`,
  limit: `bara, endast, kun, vain, tylko, pouze, jen, csak, doar, sadece, hanya, только, лише, μόνο`,
  negation: `nej, nei, inte, ikke, ej, ei, älä, nie, nem, nu, hayır, değil, tidak, jangan, нет, не, ні, όχι, δεν`,
  reservation: `men, mutta, ale, dar, ama, ancak, tapi, но, але, αλλά, först, ensin, najpierw, nejdřív*, először, önce,
    сначала, спочатку`,
};

/** Conditions, limits and refusals in scripts that have no capitals, and often no spaces. */
export const UNSPACED_WARNINGS = new RegExp(
  `如果 除非 前提 暂 暫 不要 不批 不同意 撤回 取消 稍等 等一下 先不 但 只有 只要 仅限 的话 吗 后再 之后 以后
  保留 却下 条件 待って ただし れば たら なら 場合 次第 のみ だけ 取り消 やめ ません ください やっぱり 後に 後で
  보류 취소 조건 만약 으면 다면 기다 بشرط إذا اذا انتظر בתנאי अगर यदि ถ้า หาก`.replace(/\s+/g, '|'),
);
