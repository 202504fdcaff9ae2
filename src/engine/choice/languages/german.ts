import type { Language } from './language.ts';

export const german: Language = {
  approve: `hiermit/ist/antrag/rechnung/urlaub? genehmigt/freigegeben/bewilligt, genehmigen, freigeben,
    freigabe erteilt?, genehmigung erteilt, ich genehmige das/dies/es/den-antrag?, ich gebe das/es/die-rechnung? frei,
    akzeptiert, angenommen $, zugestimmt, ich stimme zu, der/die antrag/rechnung ist genehmigt/freigegeben`,
  yes: `ja, jawohl, ich-bin? einverstanden`,
  reject: `antrag/rechnung? abgelehnt, ablehnen, ablehnung, ich lehne das/es/den-antrag? ab, zurückgewiesen,
    verweigert`,
  no: `nein, nicht genehmigt/freigegeben/einverstanden/bewilligt, keine freigabe`,
  tails: `von mir, von meiner seite, meinerseits, zur zahlung, wie besprochen/beantragt/vereinbart/eingereicht`,
  reasons: `da, aufgrund, mangels, leider`,
  about: `weil, wegen, zu, zum, zur, über`,
  and: `und`,
  courtesy: `vielen/besten/herzlichen/lieben dank, danke dir/ihnen/euch/schön/sehr?, dankeschön, sehr? gerne/gern,
    natürlich, viele/beste/liebe/freundliche/schöne? grüße/gruesse/gruß, mfg, vg, lg, gute reise, viel spaß/erfolg,
    schönen tag/urlaub, schönes wochenende`,
  please: `bitte`,
  regret: `leider, tut mir leid`,
  goAhead: `das? passt so?, alles/das-ist/ist/geht? in ordnung, geht/alles klar, alles gut, sieht gut aus,
    mach/macht das, machen sie das, kann bezahlt/gebucht/bestellt/überwiesen werden,
    bezahlen/zahlen/überweisen/bestellen/buchen $, nur zu, leg los, kein problem, keine einwände/bedenken`,
  harmless: `keine weiteren? einwände/bedenken/fragen/anmerkungen/rückfragen/eile, kein problem/thema,
    ohne einwände/vorbehalt, nichts dagegen/einzuwenden, bei fragen/rückfragen, so bald/schnell wie möglich,
    nicht vergessen, sachlich und rechnerisch, wenn/falls du/sie noch? fragen hast/haben, danke/dank für,
    ^ wie besprochen/vereinbart/immer/üblich/gewohnt`,
  goodwill: `gut*, schön*, toll*, super, prima, klasse, korrekt, vollständig, plausibel, passt, stimmt, verdient,
    geprüft, besprochen, vereinbart, buchen, verbuchen, zahlen, bezahlen, bezahlt, überweisen, bestellen, weiter*,
    veranlassen, abrechnen, auszahlen, erstatten, genieß*, erhol*, glückwunsch`,
  nextTime: `nächstes/nächste/nächsten mal, in zukunft, künftig, zukünftig`,
  warnings: {
    question: `^ wer/was/warum/wieso/weshalb/wie/wo/wofür/wann/welche*, ob, oder, frage*,
      ^ hast/habt/kannst/können/könnt*/haben, ^ ist/sind/war das/es/die/der/dies*, ^ richtig $`,
    condition: `wenn, falls, sofern, soweit, solange, sobald, vorausgesetzt, voraussetzung*, vorbehalt*, bedingung*,
      bedingt, sei denn, nachdem, nach, bis, erst, sollte*, abhängig, auflage*, maßgabe, vorläufig, grundsätzlich,
      prinzip*, sonst, andernfalls, ansonsten, würde*, wäre*, hätte*, ^ bei/mit/gegen/unter, annahme, angenommen,
      dann, vorlage, vorlieg*`,
    retraction: `halt, stopp, moment, warte*, abwarten, zurück*, widerruf*, storn*, irrtum, irrtüm*, versehen*,
      fehler*, falsch*, vergiss, vergessen, ignorier*, doch, scherz, quatsch, abgelehnt, ablehn*, lehne, korrektur,
      meinte, ander*, hinfällig`,
    deferral: `noch, später, vielleicht, eventuell, evtl, wahrscheinlich, vermutlich, vorerst, zunächst, entscheid*,
      prüfe, prüfen, prüfung, melde mich, schaue, ansehen, anschauen, überleg*, rücksprache, klär*, ^ morgen`,
    limit: `nur, außer, ausgenommen, ausnahme, ausschließlich, lediglich, ohne, abzüglich, teil, teilweise,
      teilbetrag, hälfte, rest, höchstens, maximal, statt, anstatt, stattdessen, kürz*, gekürzt, änderung*,
      unter/über/für #, ^ für, # tage/nächte`,
    report: `genehmig*, freigabe, freigeb*, freigegeben, laut, sagt*, gesagt, meint, schreibt, schrieb,
      ^ von/vom/durch, angeblich, zustimm*, im auftrag, unterschr*`,
    negation: `nicht, nein, kein*, nie, niemals, nichts`,
    reservation: `aber, jedoch, allerdings, obwohl, muss, müssen, musst, brauch*, benötig*, fehlt, fehlen*, vorher,
      zuerst, zuvor, bevor, vor, unten, zu hoch/teuer/viel, bedenken, nachreich*`,
  },
  hedges: `^ wenn/falls/sofern/vielleicht/oder, es sei denn`,
  corrections: `doch, oder, ich meinte, also`,
  secondThoughts: `nur ein scherz, vergiss das/es`,
  undecided: `noch nicht, keine ahnung, schaue, melde mich, moment`,
  stops: `nur wenn/falls/bis, erst wenn/nach, nicht zahlen/bezahlen/überweisen/freigeben/genehmigt/buchen, doch nicht,
    noch nicht, bitte noch? warten, unter vorbehalt, nehme das/es zurück, ziehe die/meine freigabe/genehmigung`,
  determiners: `der die das den dem des ein eine einen einem einer mein meine meiner dein deine deinen ihre ihren
    unser unsere zum zur im`,
  auxiliaries: `kann wird ist hat darf`,
  things: `kostenstelle konto projekt rechnung beleg antrag budget reise urlaub zahlung betrag bestellung auftrag
    buchhaltung hotel woche monat jahr tag montag dienstag mittwoch donnerstag freitag seite team kosten angebot
    unterlagen`,
  ordinary: `ich du er sie es wir ihr mir dir uns euch ihnen mich dich sich ist sind war bin hat habe haben wird
    werden kann können kannst und auch auf an am aus bei für in mit von vom zu über um als wie so da sehr ganz alles
    alle gut schön toll super prima klasse richtig korrekt sauber schnell direkt gleich heute morgen jetzt zeitnah
    umgehend wieder immer schon bereits damit dafür dies nächst neu üblich viel danke dank bitte gern buchen verbuchen
    gebucht zahlen bezahlen bezahlt überweisen bestellen weiterleiten weitergeben veranlassen abrechnen auszahlen
    erstatten schicken senden ablegen eintragen informieren machen gemacht geht passt stimmt sieht liegt freut wünsche
    genieß erhol erholung erholsam verdient geprüft besprochen vereinbart erledigt arbeit idee spaß erfolg ordnung
    rahmen vollständig plausibel meinerseits weiter melden einfach ok hier hoffe finde freue angemessen
    nachvollziehbar sinnvoll verständlich einreichen anweisen kaufen nehmen laufen los glückwunsch`,
  endings: /(?<=...)(?:en|er|es|em|st|e|t|n|s)$/,
};
