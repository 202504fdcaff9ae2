import type { Language } from './language.ts';

export const french: Language = {
  approve: `c'est/demande/facture? approuvé/approuvée/validé/validée,
    c'est/demande/facture? accepté/acceptée/accordé/accordée/autorisé/autorisée,
    approuver, valider, accepter,
    j'approuve/je-valide/j'accepte/j'autorise cette-demande/la-demande/cette-facture/la-facture?,
    bon pour accord/paiement, bon à payer, je donne mon accord, lu et approuvé`,
  yes: `oui, je-suis? d'accord`,
  reject: `c'est/demande/facture? refusé/refusée/rejeté/rejetée, refuser, rejeter, refus, rejet, je refuse/rejette`,
  no: `non, non/pas approuvé/approuvée/validé/validée/accepté, pas d'accord, je n'approuve pas, je ne valide pas`,
  tails: `pour moi/paiement, de mon côté, de ma part, par moi, comme convenu/demandé/prévu, en l'état`,
  reasons: `pour, faute, en raison, cette, la, le, trop`,
  about: `car, parce, sur, concernant`,
  and: `et`,
  courtesy: `merci beaucoup/bien/à-toi/à-vous/d'avance?, bien? cordialement, cdt, bien sûr, avec plaisir, volontiers,
    bonne journée/soirée/semaine/route, bon voyage/week-end/courage, bonnes vacances, bien à vous/toi`,
  please: `s'il vous/te plaît, svp, stp`,
  regret: `désolé/désolée, malheureusement, hélas`,
  goAhead: `allez-y, vas-y, c'est/tout-est bon/ok/parfait pour-moi?, ok pour moi, ça marche, ça me va/convient,
    parfait, très bien, tu-peux/vous-pouvez y-aller/payer/procéder/commander/lancer, pas de problème/souci,
    aucun problème/souci`,
  harmless: `pas de problème*/souci*/remarque*/question*/commentaire*, pas d'objection*,
    rien à signaler/redire/ajouter, aucun/aucune problème/souci/objection/remarque/réserve,
    sans problème/souci/réserve, dès que possible, n'hésite/n'hésitez pas, n'oublie/n'oubliez pas,
    si tu-as/vous-avez des questions`,
  goodwill: `bon, bonne*, bien, beau, belle, super, parfait, excellent, bravo, conforme, complet, convenu, prévu,
    en ordre/règle, imputer, payer, régler, procéder, commander, transmettre, rembourser, profite*, félicitations`,
  nextTime: `la? prochaine fois, à l'avenir`,
  warnings: {
    question: `^ qui/quoi/pourquoi/comment/combien/quel*/où, est-ce, peux-tu, pouvez-vous, as-tu, avez-vous, ou`,
    condition: `si, s'il, s'ils, sous réserve, réserve*, pourvu, à moins, dès que/qu/réception/lors/validation,
      une fois, quand, lorsqu*, après, tant que, jusqu*, en principe, en attendant, attente, sinon, selon,
      provisoire*, au cas, dans la mesure, moyennant, ^ sur/avec/contre, serait, alors`,
    retraction: `attend*, annul*, retire, erreur, trompé*, oubli*, ignore*, finalement, en fait, pardon, désolé*,
      blague, plaisante, refus*, rejet*, autre, bloque*`,
    deferral: `plus tard, encore, peut-être, probablement, décid*, verrai, regarde*, vérifie*, réfléch*, reviens,
      reviendrai, pour l'instant, à confirmer/voir, ^ demain`,
    limit: `seulement, uniquement, seul*, sauf, hors, hormis, excepté, sans, partiel*, partie, moitié, reste, moins,
      au lieu, plutôt, à hauteur, plafon*, rédui*, pour #, ^ pour, # jours/nuits`,
    report: `approuv*, approbation, validation, valid*, ^ par, dit, d'après, aval, accord de/du`,
    negation: `non, ne, n, pas, jamais, aucun*, rien`,
    reservation: `mais, cependant, toutefois, pourtant, néanmoins, par contre, faut, faudra*, doit, dois, devez,
      besoin, manque*, avant, d'abord, préalable*, ci-dessous, trop`,
  },
  hedges: `^ si/s'il/sauf/peut-être/ou, à moins`,
  corrections: `en fait, ou, plutôt, finalement`,
  secondThoughts: `je plaisante, oublie/oubliez ça`,
  undecided: `pas encore, aucune idée, je regarde/verrai/regarderai, attends/attendez`,
  stops: `seulement/uniquement si, à condition, ne pas payer/valider/régler, ne payez/paie/paye pas, pas encore,
    j'annule, je retire`,
  determiners: `le la les l un une des du au aux mon ma mes ton ta tes votre vos notre nos ce cet cette ces`,
  auxiliaries: `peut va est`,
  things: `centre coût compte projet facture budget voyage paiement règlement montant commande demande comptabilité
    compta congé vacances frais note justificatif dossier hôtel semaine mois année jour lundi mardi mercredi jeudi
    vendredi équipe code devis`,
  ordinary: `je j tu il elle on nous vous ils moi toi lui me te se y en c ça cela est sont suis a ai as avez été être
    et aussi à de d dans sur pour par avec comme que qu qui très tout tous bien bon bonne beau belle super parfait
    excellent clair correct conforme complet rapide rapidement vite aujourd hui demain maintenant déjà prochain
    habituel merci bravo peux peut pouvez veuillez imputer payer régler procéder commander transmettre envoyer passer
    mettre faire fait lancer rembourser réserver profiter mérité convenu prévu vu vérifié travail boulot idée ordre
    règle côté part séjour repos va ok ici toujours nouveau espère semble paraît remercie comptabiliser acheter
    traiter enregistrer félicitations raisonnable amuse`,
  endings: /(?<=...)(?:ees|ee|er|ez|es|e|s)$/,
};
