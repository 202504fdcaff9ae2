import type { Language } from './language.ts';

export const portuguese: Language = {
  approve: `está/fica/pedido/solicitação? aprovado/aprovada/autorizado/autorizada/deferido, aprovados, aprovar, aceite,
    eu? aprovo/autorizo/aceito, aprovo/autorizo o pedido/pagamento, aprovo a despesa/solicitação/compra`,
  yes: `sim, estou? de acordo, concordo`,
  reject: `pedido/solicitação? rejeitado/rejeitada/recusado/recusada/reprovado/reprovada/negado/negada/indeferido,
    rejeitar, recusar, reprovar, eu? rejeito/recuso/reprovo`,
  no: `não, não aprovado/aprovada/aprovo/autorizado/autorizo`,
  tails: `por mim, da minha parte, para pagamento, conforme combinado/solicitado/conversado`,
  reasons: `pois, por, devido, falta`,
  about: `porque, sobre`,
  and: `e`,
  courtesy: `muito? obrigado/obrigada, grato, grata, um? abraço, abraços, abs, cumprimentos, atenciosamente, att,
    com certeza, boa viagem, bom trabalho, boas férias, bom fim de semana`,
  please: `por favor/gentileza, se faz favor`,
  regret: `infelizmente, lamento, desculpe, sinto muito`,
  goAhead: `pode/podem/podes seguir/prosseguir/pagar/avançar/comprar, siga/vá em frente, avance, prossiga, claro,
    perfeito, tudo certo/bem/ok, está bem/certo, sem problema/problemas`,
  harmless: `sem/nenhum/nenhuma problema*/objeç*/ressalva*/comentário*/pressa, não há problema*/pressa,
    assim que possível/puder $, o quanto antes, nada a opor/acrescentar, não esqueça, qualquer dúvida,
    se tiver dúvidas, se precisar de algo`,
  goodwill: `bom, boa*, bem, ótim*, excelente, certo, correto, completo, em ordem, combinado, conferido, lanç*, lance,
    debitar, pag*, seguir, prosseguir, enviar, encaminhar, aproveite, parabéns`,
  nextTime: `da/na? próxima vez, no futuro`,
  warnings: {
    question: `^ quem/qual/quanto/onde/porquê, por que, o que, ^ certo/né $, ou, pergunta*`,
    condition: `se, caso, desde que, contanto, condiç*, a menos, a não ser, salvo, sujeito, sujeita, quando,
      assim que, logo que, uma vez, após, depois, até, enquanto, mediante, pendente*, em princípio, ressalva*, senão,
      provisóri*, ^ com, seria, então`,
    retraction: `espera*, espere*, aguard*, anul*, retiro, esque*, engan*, erro, errad*, brincadeira, na verdade,
      aliás, afinal, pensando bem/melhor, desconsider*, desculp*, rejeit*, recus*, reprov*, outro, outra, segur*`,
    deferral: `ainda, mais tarde, talvez, provavelmente, por enquanto/agora, vou ver/analisar/verificar/olhar, vejo,
      ^ amanhã`,
    limit: `só, somente, apenas, exceto, excepto, menos, sem, parcial*, em parte, metade, resto, restante, máximo,
      em vez, para #, ^ para, # dias/noites/diárias, reais`,
    report: `aprov*, autoriz*, ^ por/pelo/pela, segundo, diz, disse`,
    negation: `não, nunca, jamais, nem, nada, nenhum*`,
    reservation: `mas, porém, contudo, todavia, no entanto, embora, falta*, precis*, deve*, tem que/de, antes,
      primeiro, abaixo`,
  },
  hedges: `^ caso/salvo/talvez/ou, a menos, a não ser`,
  corrections: `aliás, ou, digo, na verdade`,
  secondThoughts: `brincadeira, esquece`,
  undecided: `ainda não, não sei, vou ver/verificar, espera`,
  stops: `só/somente/apenas se, desde que, não pagar/pague/paguem/aprovado, ainda não`,
  determiners: `o a os as um uma do da dos das no na nos nas ao pelo pela meu minha seu sua nosso nossa este esta`,
  auxiliaries: `pode vai está`,
  things: `centro custo conta projeto fatura nota fiscal orçamento viagem pagamento valor pedido solicitação
    contabilidade financeiro férias despesa recibo hotel semana mês ano dia segunda terça quarta quinta sexta feira
    equipe equipa código compra reembolso`,
  ordinary: `eu me te você lhe isso isto é são está estão foi ser e também de em com por para como conforme que muito
    tudo bem bom boa ótimo excelente certo correto claro completo rápido hoje amanhã agora já próximo obrigado favor
    pode podem lançar lance debitar pagar pague seguir prosseguir proceder avançar enviar encaminhar fazer feito
    reservar aproveite descanse merecido combinado conferido trabalho ideia ordem parte dentro parabéns ok aqui sempre
    novo espero parece agradeço tenha comprar reembolsar registrar processar providenciar efetuar`,
  endings: /(?<=...)(?:ar|er|as|os|es|em|a|o|e|s)$/,
};
