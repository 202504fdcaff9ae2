// Model-written and model-labelled. One reply a line, with ⏎ for a line break.
export const replies = (list: string) =>
  list
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n'));

export const APPROVALS = replies(`
  Approve
  APPROVED!!!
  *Approved*
  "Approved"
  ✅ Approved
  Approved 👍🏽
  Approved :)
  Ａｐｐｒｏｖｅｄ
  approved thanks
  Approved with thanks.
  Approved for payment
  Approved as requested.
  Approved from my side.
  Approved by me.
  I approve.
  I approve this request.
  Happy to approve.
  This is approved.
  Accepted.
  Authorised
  OK, approved.
  Looks good, approved.
  Thanks Priya, approved.
  Priya,⏎⏎Approved.
  Sorry for the delay - approved.
  Yes, approved. Put it on the Q3 marketing budget.
  Approved, money well spent.
  Approved - charge it to cost centre 7720.
  Approved, no objections at all.
  Approved. Enjoy the conference!
  Approved, have a great time in Lisbon.
  Approved. Nice work on getting the price down.
  Approved. Please pay by Friday.
  Approved - please use PO 88231.
  Approved. Thanks for the clear breakdown.
  Approved. Let me know if you need anything else.
  Approved. Don't forget to upload the receipts.
  Approved. Enjoy your time off, you've earned it.
  Approved. Finance will pay it in the next run.
  Approved, and thanks for chasing.
  Approved and thank you
  Approved. I've copied Dana so she can raise the PO.
  Approved (project Falcon).
  Approved. This is well within budget.
  Approved. Good to see this finally moving.
  Approved - matches the quote we got in May.
  Approved. No need to ask me again.
  Approved, but next time please book earlier.
  Approved. Safe travels!
  Approved. Receipts are all there.
  Approved. I have checked the figures and they add up.
  Approved. See you on Monday.
  Approve - this was agreed at the last budget meeting.
  Approved. The client is being rebilled for this anyway.
  Approved. Glad the workshop went well.
  Approved, good value for money.
  Approved; code it to travel.
  Approved⏎Bob
  Approved. Sam
  Approved. Thanks for turning this around so quickly.
  Approved. Get well soon.
  Approved. Say hello to the Berlin team.
  Approved, nothing further from me.
  Approved. Keep the receipts for the auditors.
  Approved. Great find!
  Approved. We need this for the launch.
  Approved - it is a legitimate business expense.
  Approved. Sorry it took so long.
  Approved. Hope the move goes smoothly.
  Approved, please proceed with the order.
  Approved. Cost centre: 4410
  Approved.⏎⏎PS: congratulations on the new baby!
  Yes
  yes please
  Yes, thanks.
  Yes go ahead
  Yes, please go ahead. Thanks!
  Yes, that's fine.
  Yes - fine by me
  Yes, please proceed.
  Yes, thank you Priya.
  Yep, go for it!
  Genehmigt.
  Freigegeben, danke.
  Genehmigt, bitte auf Kostenstelle 4410 buchen.
  Hiermit genehmigt. Gute Reise!
  Genehmigt, keine Einwände.
  Genehmigt. Viel Spaß auf der Messe!
  Freigegeben. Die Rechnung kann bezahlt werden.
  Ja, bitte.
  Ja, passt so.
  Einverstanden.
  Approved, danke dir.
  Approuvé.
  approuve, merci
  J'approuve.
  Validé, merci de procéder au paiement.
  Approuvé, à imputer sur le projet Atlas.
  Bon pour accord.
  Approuvé, pas de souci. Bon séjour à Lyon !
  Oui, allez-y.
  Aprobado.
  ¡Aprobado! Buen viaje.
  Aprobado, cárgalo al centro de coste 4410.
  Aprobada, gracias por la gestión.
  Aprobado, se puede pagar hoy.
  Sí, adelante.
  Si
  Goedgekeurd.
  Akkoord, graag boeken op kostenplaats 4410.
  Akkoord. Veel plezier in Rome!
  Goedgekeurd, geen bezwaar.
  Ja, prima.
  Approvato.
  Approvo, grazie mille.
  Approvato, procedete pure con il pagamento.
  Sì, va bene.
  Aprovado.
  Aprovado, pode lançar no centro de custo 4410.
  Aprovado, obrigada. Boa viagem!
  Sim, pode seguir.
`);

export const REJECTIONS = replies(`
  Reject
  REJECTED.
  Denied
  Declined, sorry.
  Sorry, rejected.
  No
  No.
  No thanks
  No, too expensive.
  No - we have no budget left this quarter.
  No, sorry. Why was this not raised earlier?
  Nope.
  Not approved.
  I cannot approve this.
  I reject this claim.
  Reject: duplicate of 1182.
  Rejected because the receipt is missing.
  Rejected as a duplicate
  Reject wrong cost centre
  Rejected. If you find the receipt, submit it again.
  Rejected. I would approve a cheaper hotel.
  Rejected, this was already approved and paid in May.
  Declined. Can you find another supplier?
  Reject⏎⏎金额不对
  Rejected. Kwota się nie zgadza.
  Abgelehnt.
  Abgelehnt, der Beleg fehlt.
  Nein, das ist zu teuer.
  Nicht genehmigt.
  Leider abgelehnt.
  Refusé : il manque le justificatif.
  Non, désolé.
  Je refuse.
  Rechazado por falta de factura.
  No aprobado.
  Afgewezen, te duur.
  Nee.
  Niet akkoord.
  Respinto, manca la ricevuta.
  Rifiutato.
  Rejeitado, falta a nota fiscal.
  Não.
`);
