import type { Language } from './language.ts';

export const italian: Language = {
  approve: `è/richiesta/fattura? approvato/approvata/autorizzato/autorizzata/accettato/accettata, approvati,
    approvare, approva, lo/la/io? approvo/autorizzo/accetto, approvo/autorizzo la richiesta/fattura/spesa,
    si approva/autorizza`,
  yes: `sì, sono? d'accordo`,
  reject: `richiesta/fattura? rifiutato/rifiutata/respinto/respinta/negato/negata, rifiuto, rifiuta, rifiutare,
    respingo`,
  no: `no, non approvato/approvata/approvo/autorizzato/autorizzo`,
  tails: `da me, per me, da parte mia, per il pagamento, come concordato/richiesto/d'accordo`,
  reasons: `poiché, per, in quanto, manca`,
  about: `perché, su, sul, sulla`,
  and: `e`,
  courtesy: `molte/tante? grazie mille/tante?, cordiali/distinti? saluti, un saluto, ciao, certo, certamente,
    volentieri, buona giornata/serata, buon viaggio/lavoro/weekend, buone vacanze/ferie`,
  please: `per favore/cortesia/piacere`,
  regret: `mi dispiace/spiace, purtroppo`,
  goAhead: `procedi/procedete/vai/fai pure?, proceda pure, puoi/potete procedere/pagare, vai avanti, va bene per-me?,
    perfetto, tutto ok/bene, tutto a posto, nessun problema`,
  harmless: `nessun/nessuna/senza problem*/obiezion*/commento/osservazion*/fretta, non c'è problema/fretta,
    appena possibile/puoi $, al più presto, quanto prima, il prima possibile, nulla da aggiungere/eccepire,
    se hai/avete domande/dubbi, da imputare/pagare/addebitare/registrare`,
  goodwill: `buon*, bene, ottimo, bel, brav*, corretto, completo, in regola, concordato, imput*, addebit*, pag*,
    proced*, invi*, goditi, divertiti, complimenti`,
  nextTime: `la? prossima volta, in futuro`,
  warnings: {
    question: `^ chi/cosa/perché/quanto/quale/dove, ^ vero/giusto $, oppure, domanda`,
    condition: `se, purché, a patto, condizion*, qualora, a meno, salvo, quando, appena, una volta, dopo, finché,
      fino, previa, previo, riserva, subordinat*, in attesa, sempre che, ammesso, in linea di, nel caso, altrimenti,
      provvisori*, ^ con, sarebbe, allora`,
    retraction: `aspett*, attend*, annull*, ritiro, revoc*, sbagli*, errore, scherz*, anzi, scusa*, ripens*, ferma*,
      blocca*, sospe*, rifiut*, respin*, altro, altra, lascia stare/perdere`,
    deferral: `ancora, più tardi, poi, forse, probabilmente, per ora, vedrò, guardo, controllo, verific*, valut*,
      ^ domani`,
    limit: `solo, soltanto, solamente, tranne, eccetto, esclus*, senza, meno, parzial*, in parte, metà, resto,
      massimo, invece, per #, ^ per, # giorni/notti`,
    report: `approv*, autorizz*, ^ da/dal/dalla, secondo, dice, detto`,
    negation: `no, non, mai, nessun*, niente, nulla`,
    reservation: `ma, però, tuttavia, anche se, manca*, serve, servono, bisogna, deve, devi, occorre, prima, sotto,
      troppo`,
  },
  hedges: `^ se/salvo/forse/oppure, a meno`,
  corrections: `anzi, oppure, cioè`,
  secondThoughts: `scherzo, scherzavo, lascia stare`,
  undecided: `non ancora, non lo? so, guardo, aspetta`,
  stops: `solo se, a condizione/patto, non pagare/pagate/procedere/approvato, non ancora`,
  determiners: `il lo la i gli le l un una uno del della dei delle al alla sul sulla nel nella mio mia tuo tua questo
    questa`,
  auxiliaries: `può è ha`,
  things: `centro costo conto progetto fattura budget viaggio trasferta pagamento importo ordine richiesta contabilità
    amministrazione ferie spesa ricevuta hotel settimana mese anno giorno lunedì martedì mercoledì giovedì venerdì
    team codice commessa fornitore`,
  ordinary: `io mi ti ci si me te è sono ho hai ha stato essere e ed anche a di da in con su per come che molto tutto
    bene buon buono ottimo bel bravo corretto chiaro completo subito oggi domani ora già prossimo solito grazie favore
    pure puoi può potete imputare imputalo addebitare addebitalo pagare procedere procedi procedete inviare inoltrare
    mettere fare fatto registrare prenotare goditi divertiti meritato concordato controllato lavoro idea posto regola
    parte entro complimenti va ok tutti qui sempre nuovo ringrazio spero vedo sembra torna risulta vacanza riposo
    saldare liquidare ordinare`,
  endings: /(?<=...)(?:are|ere|ate|a|o|e|i)$/,
};
