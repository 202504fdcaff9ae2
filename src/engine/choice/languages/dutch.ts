import type { Language } from './language.ts';

export const dutch: Language = {
  approve: `hierbij/is/aanvraag/factuur? goedgekeurd/geaccordeerd/geaccepteerd, goedkeuren, ik keur het/dit/deze? goed,
    ik-ga/hierbij/hierbij-mijn? akkoord`,
  yes: `ja, jazeker, mee eens`,
  reject: `aanvraag/factuur? afgewezen/afgekeurd/geweigerd, afwijzen, afkeuren, weigeren,
    ik wijs/keur het/dit/deze? af`,
  no: `nee, neen, niet/geen akkoord, niet goedgekeurd, ik ga niet akkoord`,
  tails: `door mij, van mijn kant, wat mij betreft, voor betaling/mij, zoals besproken/afgesproken/aangevraagd, hoor,
    hiermee`,
  reasons: `wegens, vanwege, te`,
  about: `omdat, want, over`,
  and: `en`,
  courtesy: `alvast? bedankt, dank je/u wel?, dankjewel, dankuwel, dank, met-vriendelijke/vriendelijke? groet/groeten,
    groetjes, mvg, natuurlijk, uiteraard, goede reis, veel plezier/succes, fijne dag/vakantie, fijn weekend`,
  please: `graag, alsjeblieft, alstublieft, aub, svp`,
  regret: `helaas, het spijt me`,
  goAhead: `dat-is/is/helemaal? prima/goed, ga je/uw gang, doe/betaal/bestel maar, ga maar door, alles/is? in orde,
    ziet er goed uit, kan/mag betaald/besteld worden, geen probleem/bezwaar, hoor`,
  harmless: `geen verdere? bezwaar/bezwaren/probleem/opmerkingen/vragen/haast, zo snel mogelijk, niet vergeten,
    vergeet niet, als je/u nog? vragen hebt/heeft, bij vragen`,
  goodwill: `goed*, mooi*, prima, top, netjes, duidelijk, correct, compleet, klopt, in orde, besproken, afgesproken,
    boeken, betalen, uitbetalen, overmaken, bestellen, verwerken, doorsturen, geniet, succes, gefeliciteerd`,
  nextTime: `de? volgende keer, voortaan, in de toekomst`,
  warnings: {
    question: `^ wie/wat/waarom/hoe/waar/welke/hoeveel, ^ is/kun/kan/heb/heeft/klopt dit/dat/het/je/u, of, toch, vraag`,
    condition: `als, indien, mits, tenzij, zodra, zolang, wanneer, nadat, na, tot, totdat, voorwaarde*, voorbehoud,
      voorlopig, in principe, op basis, afhankelijk, afwachting, anders, mocht*, zou, pas, voor zover,
      ervan uitgaande, ^ bij/met/onder, dan`,
    retraction: `wacht*, ingetrokken, intrekken, trek, annule*, vergis*, fout*, verkeerd*, negeer, vergeet, grapje,
      eigenlijk, bij nader inzien, laat maar, afgewezen, afgekeurd, andere, bedoelde`,
    deferral: `nog, misschien, waarschijnlijk, beslis*, kijk, bekijk*, kom erop/er terug, overleg*, ^ morgen`,
    limit: `alleen, enkel, slechts, behalve, uitgezonderd, uitzondering, zonder, deel*, gedeelte*, helft, maximaal,
      hooguit, in plaats, voor/onder #, ^ voor, # dagen/nachten`,
    report: `goedkeur*, goedgekeurd, akkoord, volgens, zegt, zei, ^ door, namens`,
    negation: `niet, nee, geen, nooit, niets`,
    reservation: `maar, echter, hoewel, moet*, nodig, ontbre*, eerst, voordat, vooraf, hieronder, te hoog/duur/veel,
      ^ wel`,
  },
  hedges: `^ als/indien/misschien/of, tenzij`,
  corrections: `toch, of, ik bedoel`,
  secondThoughts: `grapje, laat maar`,
  undecided: `nog niet, geen idee, ik kijk, wacht`,
  stops: `alleen als/indien, op voorwaarde, niet betalen/uitbetalen/akkoord/goedgekeurd, toch/nog niet, even wachten`,
  determiners: `de het een mijn jouw uw onze ons deze`,
  auxiliaries: `kan mag zal is heeft`,
  things: `kostenplaats rekening project factuur budget reis betaling bedrag bestelling aanvraag administratie
    vakantie verlof kosten declaratie bon hotel week maand jaar dag maandag dinsdag woensdag donderdag vrijdag team
    offerte`,
  ordinary: `ik je jij u hij zij we wij mij me dit dat t er is zijn was heb hebt heeft wordt worden kan kunt mag en
    ook op aan in van voor met bij naar om te uit zoals zo heel erg alles goed mooi prima top netjes duidelijk correct
    compleet snel direct vandaag morgen nu al weer volgende gebruikelijk veel bedankt dank graag boeken geboekt
    betalen betaal betaald uitbetalen overmaken bestellen verwerken doorsturen sturen stuur zetten zet regelen doen
    gedaan geniet ervan verdiend besproken afgesproken gecontroleerd klopt ziet werk idee orde kant binnen succes
    plezier fijn ok hier altijd nieuw hoop lijkt vind redelijk terecht indienen kopen declareren vergoeden
    gefeliciteerd`,
  endings: /(?<=...)(?:en|e|t|s)$/,
};
