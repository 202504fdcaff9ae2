import type { Language } from './language.ts';

export const spanish: Language = {
  approve: `queda/está/solicitud/factura? aprobado/aprobada/autorizado/autorizada/aceptado/aceptada, aprobados,
    aprobadas, aprobar, lo/la/yo? apruebo/autorizo/acepto, apruebo/autorizo la solicitud/factura/compra,
    apruebo el gasto/pago, se aprueba/autoriza, aceptar, doy-el/doy-mi? visto bueno`,
  yes: `sí, estoy? de acuerdo, conforme`,
  reject: `queda/solicitud/factura? rechazado/rechazada/denegado/denegada, rechazar, denegar, lo/la? rechazo/deniego,
    se rechaza`,
  no: `no, no aprobado/aprobada/autorizado/autorizada, no lo/la? apruebo/autorizo`,
  tails: `por mí, por/de mi parte, para pago, para su/el pago, según lo acordado/hablado`,
  reasons: `por, ya que, debido, falta`,
  about: `porque, sobre`,
  and: `y`,
  courtesy: `muchas/mil? gracias, un saludo/abrazo, saludos cordiales?, por supuesto, con gusto, buen viaje/día,
    buen fin de semana`,
  please: `por favor, porfa`,
  regret: `lo siento, lamentablemente`,
  goAhead: `adelante, claro, vale, perfecto, todo bien/correcto, todo en orden, está bien, me parece bien, dale, hazlo,
    puede/puedes/pueden proceder/pagar/pagarlo/seguir, procedan, sin/ningún problema/problemas, no hay problema`,
  harmless: `sin/ningún/ninguna problema*/objeci*/comentario*/observaci*/inconveniente*,
    no hay/tengo problema*/objeci*/prisa, cuanto antes, lo antes posible, cuando puedas/pueda/puedan $,
    nada que objetar/añadir, no olvides, cualquier duda, si tienes/tiene alguna? duda/dudas/preguntas,
    si necesitas algo más?`,
  goodwill: `buen*, bien, excelente, genial, correcto, completo, en orden, acordado, carg*, imput*, pag*, proced*,
    tramit*, envi*, disfrut*, descansa, suerte, enhorabuena, felicidades`,
  nextTime: `la? próxima vez, en el futuro, para la próxima`,
  warnings: {
    question: `^ quién/cuál/cuánto/dónde, por qué, ^ verdad $, o, pregunta*`,
    condition: `si, siempre que, siempre y cuando, cuando, con tal, condici*, a menos, a no ser, salvo, sujeto,
      sujeta, en cuanto, una vez, tan pronto, hasta, después, tras, previa, previo, pendiente*, mientras, en caso,
      en principio, a reserva, a falta, ^ con/contra, sería, suponiendo, entonces`,
    retraction: `espera*, espere*, anul*, retiro, olvid*, equivoc*, perdón, broma, en realidad, mejor dicho,
      pensándolo, rechaz*, deneg*, otro, otra, deten*`,
    deferral: `todavía, aún, luego, más tarde, quizá*, tal vez, revis*, miro, miraré, veré, por ahora, de momento,
      ^ mañana`,
    limit: `solo, solamente, únicamente, excepto, menos, sin, parcial*, mitad, resto, máximo, en vez/lugar,
      por/para #, ^ para, # días/noches, una parte, en parte`,
    report: `aprob*, aprueb*, autoriz*, ^ por, según, dice, dijo, visto bueno, firm*`,
    negation: `no, nunca, jamás, ni, nada, ningún, ninguna, tampoco`,
    reservation: `pero, aunque, sin embargo, falta*, necesit*, debe*, hay que, tiene/tienes que, antes, primero,
      abajo, demasiado`,
  },
  hedges: `^ si/salvo/quizá*/o, a menos`,
  corrections: `mejor, o, digo, en realidad`,
  secondThoughts: `es broma, olvídalo`,
  undecided: `todavía/aún no, ni idea, no sé, lo miro/reviso, espera`,
  stops: `solo si, siempre y cuando, no pagar/pagues/pague/paguen/aprobado, todavía/aún no, retiro mi/lo`,
  determiners: `el la los las un una unos unas del al mi mis tu tus su sus nuestro nuestra este esta`,
  auxiliaries: `puede va es está`,
  things: `centro coste costo cuenta proyecto factura presupuesto viaje pago importe pedido solicitud contabilidad
    vacaciones gasto recibo hotel semana mes año día lunes martes miércoles jueves viernes equipo código compra
    proveedor`,
  ordinary: `yo me te se le lo nos es son está están ha he has sido ser y e también a de en con por para como que muy
    todo bien buen bueno excelente genial correcto claro completo rápido hoy mañana ahora ya próximo habitual gracias
    favor puede puedes pueden cargar cárgalo cárguelo imputar impútalo pagar págalo pague proceder procede tramitar
    enviar envíalo pasar pásalo hacer hecho reservar disfruta disfrutes descansa merecido acordado hablado revisado
    trabajo idea orden parte dentro suerte avísame ok tengas tenga vaya aquí nuevo espero veo parece cuadra agradezco
    abonar reembolsar comprar gestionar registrar contabilizar enhorabuena felicidades`,
  endings: /(?<=...)(?:ar|er|as|os|es|an|en|a|o|e|s)$/,
};
