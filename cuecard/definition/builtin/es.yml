# Spanish, in the formal "usted". Model-written, and not checked by a native speaker.
languages:
  es:
    words:
      yes: sí
      no: "no"
      guest: cliente
      unnamed: dato
      assistant: su asistente
      task: su solicitud
      nothing: ninguno
      open: "En curso: {}."
      done: "Recién realizado: {}."
      ended: "Recién terminado: {}."
      slots: "Datos recogidos: {}."
      said: "Lo último que dijo el cliente: {}"

    names:
      email: correo electrónico
      phone: teléfono
      name: nombre
      full_name: nombre completo
      first_name: nombre
      last_name: apellidos
      date_of_birth: fecha de nacimiento
      address: dirección
      street: calle
      city: ciudad
      country: país
      zip: código postal
      zip_code: código postal
      account: cuenta
      order: pedido
      item: artículo
      code: código
      amount: importe
      price: precio
      quantity: cantidad
      date: fecha
      day: día
      time: hora
      reason: motivo
      pending: pendiente
      confirmed: confirmado
      shipped: enviado
      delivered: entregado
      cancelled: cancelado

    acts:
      yes: |
        sí, sip, ok, okay, okey, vale, dale, claro, claro que sí, si claro, por supuesto, desde luego, de acuerdo, estoy de acuerdo, 👍, 👌, ✅
        (es|todo|todo es|todo está|) correcto, exacto, exactamente, efectivamente, eso es, así es, perfecto, genial, estupendo, excelente, muy bien
        me parece (bien|perfecto), todo está perfecto, está perfecto, adelante, (lo|) confirmo, confirmar, confirmado, acepto, aceptar, conforme
        hágalo, hazlo, proceda, procede, (puede|puedes) (proceder|continuar), sin problema
      agreeable: (así|todo|) está bien, todo bien, no hay problema
      no: |
        no, nop, (claro|por supuesto|desde luego) que no, para nada, de ninguna manera, ni hablar, negativo, mejor no, que no, 👎, ❌
        no (es correcto|está bien|quiero|lo quiero|lo haga|lo hagas|confirmo|acepto|estoy de acuerdo), (es|) incorrecto, está mal, nada más
      cancel: |
        (quiero|) cancelar, cancela, cancele, cancélalo, cancélelo, (quiero|) parar, detener, basta
        déjalo, déjelo, olvídalo, olvídelo, (cambié|he cambiado) de (opinión|idea), me arrepentí
      skip: omitir, saltar, (omitir|saltar) (esta|la) pregunta, siguiente pregunta, prefiero no (decirlo|responder|contestar)
      repeat: repite, repita, repítelo, repítalo, (puede|puedes|podría) (repetir|repetirlo)
      person: |
        (quiero|necesito|quisiera|prefiero|) hablar con (una persona|un humano|un agente|un operador|un asesor|alguien)
        (páseme|pásame|póngame|comuníqueme) con (una persona|un humano|un agente|un operador|un asesor|alguien), agente, operador, humano
      thanks: (muchas|muchísimas|mil|) gracias, gracias por (su|tu|la) ayuda, muy amable, (se|te) lo agradezco
      greeting: hola, buenas, buenos días, buen día, buenas tardes, buenas noches
      goodbye: adiós, hasta (luego|pronto|la próxima), chao, chau, (eso|) es todo
      courtesy: por favor, porfa, porfavor, señor, señora, entonces, pues, 🙏, 😊
      auto: modo automático, aceptar automáticamente
      manual: modo manual, revisión manual

    consent:
      assent: |
        sii*, bien, bueno, va, venga, sale, órale, listo, hecho, seguro, cierto, obvio, afirmativo, ideal, fenomenal, fantástic*, bárbaro, de una
        correct*, perfect*, confirm*, acept*, autoriz*, aprueb*, aprob*, consient*, permiso, acuerdo, luz verde, visto bueno, tal cual, eso mismo, justo
        proced*, contin*, siga, sigue, sigamos, vamos, haga*, haz*, hacerlo, tramit*, envi*, mand*, pag*, reserv*, compr*, realiz*, efectu*, ejecut*
        me (va|viene|sirve|vale|encaja|cuadra|conviene|gusta|encanta), lo (quiero|tomo), me (lo|la) quedo, con gusto, encantad*, en orden, cuanto antes
        cómo no, por qué no, ningún (problema|inconveniente), no (tengo|hay) (inconveniente|objeción|pega|cambios), no (cambie|cambies) nada
      negator: no, nunca, jamás, tampoco, ni
      wait: |
        espera, espere, (un|dame un|deme un) (momento|segundo|minuto), (todavía|aún|ahora|de momento|por ahora) no, más tarde, quizá, quizás, tal vez
        (déjame|déjeme|tengo que|voy a|necesito|quiero) (pensar*|consultar*|revisar*|comprobar*|mirar*), (me|) lo (pienso|pensaré), no estoy segur*, pero (antes|primero)
      condition: |
        si, (solo|sólo|solamente|únicamente) (si|cuando), siempre (que|y cuando), con tal (de|) que, a condición de, con (la|una) condición
        a menos que, a no ser que, salvo que, mientras, en caso de, cuando
      undo: cancel*, anul*, elimin*, borr*, baja, bloque*
      contrast: pero, aunque, sin embargo, solo que, excepto
      change: mejor, que (sea|sean), en (vez|lugar) de, cambi*, quise decir, quería decir, en realidad
      also: y, además, también, por cierto, otra cosa, aparte, de paso
      question: cuánto cuesta, cuánto tarda, dígame, dime, quiero saber
      small: el, la, los, las, lo, le, me, se, un, una, de, del, a, al, en, con, para, por, que, es, son, está, eso, esto, mi, ya, nada, ay, ah, eh
      neutral: |
        si (es posible|puede|puedes|puede ser|se puede|es tan amable|no le importa|no es molestia|hace falta|es necesario|usted lo dice)
        cuando (pueda|puedas|quiera|quieras|guste), no (hay prisa|se preocupe|te preocupes|espere|esperes|se olvide|olvide)

    replies:
      utter_greet: {template: "Hola, soy {{ std.agent.name }}. ¿En qué puedo ayudarle?"}
      utter_hello: Hola.
      utter_welcome: De nada.
      utter_goodbye: Hasta pronto, que le vaya bien.
      utter_closing_words: De acuerdo. Aquí estoy si me necesita.
      utter_how_can_i_help: ¿Qué puedo hacer por usted?
      utter_can_do_something_else:
        - text: ¿Puedo ayudarle en algo más?
        - {text: "¿Algo más?", condition: "{1 4 7} contains context.times"}
        - {text: "¿Necesita alguna otra cosa?", condition: "{2 5 8} contains context.times"}
      utter_corrected_previous_input:
        template: >-
          De acuerdo, lo he cambiado ({% for change in context.changes %}{{ change.label }}{{ "" if change.is_long is defined
          and change.is_long else ": " ~ change.value }}{{ ")." if loop.last else "; " }}{% endfor %}
      utter_values_to_check: Lo comprobaré cuando lleguemos a ese punto ({label}).
      utter_values_noted:
        template: >-
          Lo he anotado ({% for each in context.noted %}{{ each.label }}{{ ": " ~ each.value if each.value else "" }}{{
          ")." if loop.last else "; " }}{% endfor %}
      utter_already_done:
        template: >-
          Lo siento, eso ya se ha realizado y es tarde para cambiarlo aquí. Puede hacer una nueva solicitud o {%
          if context.can_hand_over is defined and context.can_hand_over %}pedir hablar con una persona.{% else %}ponerse en contacto directamente con nosotros.{% endif %}
      utter_ask_value_is_right: "{context.value}, ¿es correcto?"
      utter_ask_slot_is_right: "Tengo anotado {context.shown} ({context.label}). ¿Es correcto?"
      utter_ask_change_is_right: "Hasta ahora tenía {context.old} ({context.label}). ¿Quiere decir {context.shown}?"
      utter_value_not_caught: Perdone, no lo he entendido bien ({label}), así que no lo he cambiado.
      utter_flow_continue_interrupted: "Volvamos a donde estábamos: {context.previous_flow_name}."
      utter_flow_cancelled_rasa: "De acuerdo, no sigo con eso ({context.canceled_name})."
      utter_one_at_a_time:
        template: >-
          Vamos por partes.{% if first %} Primero: {{ first }}.{% endif %}
      utter_flow_next: "A continuación: {flow_name}."
      utter_nothing_to_cancel: No hay nada en curso que cancelar.
      utter_clarification_options_rasa: "Quiero asegurarme. ¿Qué desea: {context.clarification_options}?"
      utter_clarification_no_options_rasa: ¿Podría contarme un poco más sobre lo que necesita?
      utter_question_skipped: Sin problema, lo omitimos.
      utter_skip_question_answer:
        template: >-
          {% if context.label is defined %}Me falta un dato ({{ context.label }}). {% endif
          %}Lo siento, no puedo continuar sin ese dato. Diga «cancelar» si prefiere dejarlo.
      utter_human_handoff: Le paso con una persona del equipo, que podrá ver nuestra conversación.
      utter_human_handoff_not_available: Lo siento, ahora mismo no hay nadie disponible. Haré lo posible por ayudarle.
      utter_handed_back: {template: "Soy {{ std.agent.name }} de nuevo."}
      utter_ask_rephrase: Perdone, no le he entendido. ¿Podría decirlo de otra forma?
      utter_need_clear_yes: Todavía no he hecho nada, porque antes necesito un sí claro.
      utter_ask_what_is_wrong: Dígame qué debo cambiar, o diga «no» para dejarlo.
      utter_cannot_handle: Lo siento, no puedo ayudarle con eso.
      utter_no_relevant_answer_found: Lo siento, no sé la respuesta.
      utter_part_unanswered:
        template: >-
          {% if which == "other" %}En cuanto a su otra pregunta, me temo que no lo sé.{%
          elif which == "only" %}En cuanto a su pregunta, me temo que no lo sé.{%
          elif parts %}Ha preguntado {% for each in parts %}«{{ each }}»{{ "" if loop.last else " y " }}{% endfor %}. Me temo que no lo sé.{%
          else %}Me temo que no puedo ayudarle con una parte de su mensaje.{% endif %}
      utter_partly_answered: Me temo que no sé más al respecto.
      utter_part_not_done: "Lo siento, ahora no puedo ayudarle con esto: {context.part}."
      utter_no_knowledge_base: Lo siento, no tengo dónde consultarlo.
      utter_refused: Lo siento, no puedo hacer eso.
      utter_internal_error_rasa: Lo siento, algo ha fallado por mi parte. Inténtelo de nuevo, por favor.
      utter_not_done: Lo siento, no se ha podido realizar.
      utter_outcome_unknown: >-
        Lo siento, algo ha fallado y no sé si se ha realizado. Por favor, no lo intente de nuevo:
        he avisado al equipo para que lo compruebe.
      utter_waiting: Eso debe aprobarse primero. Continuaré en cuanto haya respuesta.
      utter_still_waiting: >-
        Sigo esperando la aprobación de su última solicitud y hasta entonces no puedo atender otro mensaje.
        Por favor, vuelva a enviarlo después.
      utter_passed_over: Uno de sus mensajes llegó mientras atendía otro y no lo he leído. Envíelo de nuevo si aún lo necesita.
      utter_error_after_write: Se ha realizado, pero después algo ha fallado por mi parte. No hace falta repetirlo.
      utter_error_midway: Lo siento, algo ha fallado por mi parte y me he detenido aquí. Lo que ya se hizo sigue siendo válido.
      utter_user_input_empty_error_rasa: Su mensaje ha llegado vacío.
      utter_user_input_too_long_error_rasa: Ese mensaje es demasiado largo. Por favor, no pase de {context.info.max_characters} caracteres.
      utter_stuck:
        template: >-
          Lo siento, parece que no avanzamos. {% if context.busy %}Puede decir «cancelar» para dejarlo{% elif context.choices %}Puede
          elegir una de estas opciones{% else %}Puede preguntarme otra cosa{% endif %}{% if context.can_hand_over %} o pedir hablar con una persona{% endif %}.
      utter_button_cancel: Cancelar
      utter_button_skip: Omitir
      utter_button_person: Hablar con una persona
      utter_restart: Empecemos de nuevo.
      utter_inform_code_change: "Algo ha cambiado por nuestra parte y tengo que repasar esto: {context.flow_name}."
      utter_boolean_slot_rejection: Perdone, necesito un sí o un no.
      utter_float_slot_rejection: Perdone, necesito un número ({label}).
      utter_int_slot_rejection: Perdone, necesito un número entero ({label}).
      utter_categorical_slot_rejection: {template: "Perdone, tiene que ser {{ slot.values | listed('or') }} ({{ label }})."}
      utter_ambiguous_slot_rejection: {template: "Eso podría ser {{ readings | listed('or') }}."}
      utter_range_slot_rejection:
        template: >-
          Perdone, tiene que ser {% if slot.min_value is not none %}como mínimo {{ slot.min_value }}{{
          " y " if slot.max_value is not none else "" }}{% endif %}{% if slot.max_value is not none %}como máximo {{
          slot.max_value }}{% endif %} ({{ label }}).
      utter_list_slot_rejection: Perdone, puedo aceptar entre {slot.min_items} y {slot.max_items} ({label}).
      utter_slot_rejection: Perdone, eso no es válido ({label}).
      utter_email_slot_rejection: Perdone, necesito una dirección de correo electrónico, como nombre@ejemplo.com.
      utter_phone_slot_rejection: Perdone, ese teléfono no es válido. Revíselo y, si es del extranjero, añada el prefijo del país.
      utter_name_slot_rejection: Perdone, necesito el nombre de la persona.
      utter_money_slot_rejection: Perdone, necesito una sola cantidad de dinero ({label}).
      utter_currency_slot_rejection:
        template: >-
          {% if slot.currencies %}Perdone, necesito la cantidad en {{ slot.currencies | listed('or') }}.{% else %}Perdone, no
          sé qué moneda es. Indique la cantidad con el nombre completo o el código de la moneda.{% endif %}
      utter_pattern_slot_rejection:
        template: "Perdone, eso no es válido ({{ label }}).{% if slot.example %} Debe ser parecido a {{ slot.example }}.{% endif %}"
      utter_not_done_yet: {template: "Todavía no se ha realizado nada{{ ' más' if more else '' }}."}
      utter_yes_too_early: Puede que ese sí se refiriera a algo anterior, así que aún no he hecho esto.
      utter_button_out_of_date: Ese botón ya no es válido.
      utter_values_changed: Los datos han cambiado desde que pregunté, así que vuelvo a consultarle.
      utter_flow_expired:
        template: >-
          Como ha pasado un tiempo, he cerrado {% if context.flow_name %}esto: {{ context.flow_name }}{% else %}la última solicitud{% endif %}.{%
          if context.kept %} Lo que ya estaba hecho se mantiene.{% endif %}{%
          if context.unsaved %} Sin guardar: {{ context.unsaved }}.{% endif %}
      utter_secret_forgotten: Por su seguridad, no guardo los datos confidenciales mucho tiempo, así que tengo que volver un paso atrás.
      utter_inform_flow_gone: "Algo ha cambiado por nuestra parte y he tenido que detener esto: {context.flow_name}."
      utter_ask_call_confirmed:
        template: >-
          ¿Sigo adelante con esto: {{ context.title }}{% for name, value in context.shown %}{{ " (" if loop.first else "; " }}{{
          name }}: {{ value }}{{ ")" if loop.last else "" }}{% endfor %}?
      utter_confirm_calls:
        template: |-
          {% if context.is_own %}{{ context.lines[0] }}{% else %}
          Esto es lo que voy a hacer:
          {% for line in context.lines %}
          {{ loop.index ~ ". " if loop.length > 1 else "" }}{{ line }}
          {% endfor %}
          ¿Sigo adelante?{% endif %}
      utter_call_line:
        template: |-
          {{ call.title[0] | upper }}{{ call.title[1:] }}
          {% for name, value in call.shown %}
             - {{ name }}: {{ value }}
          {% endfor %}
          {% if call.note %}   - {{ call.note }}{% endif %}
      utter_call_alternatives:
        template: |-
          Para una de estas opciones, responda «sí, con» y su elección:
          {% for line in lines %}
             - {{ line }}
          {% endfor %}
      utter_call_summary: {template: "{{ call.title }}{% if call.subject %} ({{ call.subject }}){% endif %}"}
      utter_call_made: "Hecho: {call}."
      utter_call_not_made: "No se ha hecho: {call}."
      utter_call_unknown: "No sé si esto se ha realizado: {call}. Por favor, no lo intente de nuevo: he avisado al equipo para que lo compruebe."
      utter_calls_not_tried: {template: "Por eso me he detenido ahí y no he hecho esto: {{ calls | join('; ') }}."}
      utter_calls_left_out: {template: "Queda fuera: {{ calls | join('; ') }}."}
      utter_nothing_changed: No he cambiado nada.
      utter_could_not_finish: Lo siento, no he podido resolverlo. ¿Podría decirme las cosas de una en una?
      utter_model_needed: Para ayudarle con eso necesito un modelo de lenguaje, y no hay ninguno configurado.
      utter_button_only: "Solo {number}"
      utter_ask_sign_in:
        template: >-
          Primero necesito saber quién es. Indíqueme, por favor: {% for way in ways %}{{ "" if loop.first else "; o bien " }}{{
          way | listed }}{% endfor %}.{% if invites %}
          Para ahorrar tiempo, puede añadir los detalles de todo lo que necesita.{% endif %}
      utter_sign_in_needs: {template: "Gracias. También necesito: {{ lacking | listed }}."}
      utter_sign_in_failed: {template: "{{ reason or 'Lo siento, no encuentro ninguna cuenta con esos datos.' }}"}
      utter_sign_in_locked: Lo siento, ha habido demasiados intentos y no puedo identificarle en esta conversación.
      utter_call_declined: De acuerdo, no he hecho nada.
      utter_call_done: Ya está hecho.
      utter_missing_params: {template: "Para eso necesito: {{ std.missing_params | listed }}."}
      utter_invalid_params: {template: "Perdone, no puedo usar esto: {{ std.invalid_params | list | listed }}. ¿Podría revisarlo?"}
      utter_source:
        template: >-
          Puede leer más en {% for each in titles %}«{{ each }}»{{ "" if loop.last else " y " }}{% endfor %}.
      utter_identity_needed: Lo siento, solo puedo hacerlo cuando se haya identificado.
      utter_no_options: Lo siento, no hay nada entre lo que elegir.
      utter_not_an_option: Perdone, esa no es una de las opciones.
      utter_no_option_fits: No he encontrado eso entre estas opciones.
      utter_only_option: "Solo hay una opción: {choice}."
      utter_need_part: "Para {whose} también necesito esto: {field}."
      utter_need_field: {template: "{% if is_question %}{{ field }}{% else %}Indíqueme, por favor: {{ field }}.{% endif %}"}
      utter_interview_opening: {template: "Hola, soy {{ std.agent.name }}. Tengo unas preguntas para usted."}
      utter_interview_more: ¿Desea añadir algo?
      utter_interview_closing: Gracias, eso es todo por ahora.
      utter_review_card: "{card.title}: ¿lo usamos o pruebo de nuevo?"
      utter_review_card_auto: "{card.title}: lo usaré dentro de {seconds} segundos si no me detiene."
      utter_card_declined: No lo he usado. Puede pedir otra versión, darme la suya u omitirlo.
      utter_undo_incomplete: No he podido deshacerlo todo, así que he avisado al equipo.
      utter_review_mode:
        template: "{{ 'Las propuestas que se pueden deshacer se aceptan ahora automáticamente.' if auto else 'Ahora cada propuesta espera su decisión.' }}"
      utter_note_accepted: aceptado
      utter_note_skipped: omitido
      utter_button_accept: Aceptar
      utter_button_regenerate: Otra versión
      utter_button_same: Como la última vez
      utter_button_again: "Como la última vez: {flow}"
      utter_same_as_last_time: {template: "¿Como la última vez: {{ choices | join(', ') }}?"}
      utter_using_last_choices: {template: "Como la última vez: {{ choices | join(', ') }}. Dígame si quiere cambiar algo."}
      utter_option_gone: "Su elección anterior ya no está disponible: {choice}."
      utter_need_item: Por ahora tengo {items}, y necesito al menos {least}. ¿Qué añado?
      utter_no_such_item: Perdone, no sé a cuál de la lista se refiere.
      utter_settled_done: "El equipo ha comprobado la solicitud que estaba en duda: sí se realizó."
      utter_settled_not_done: "El equipo ha comprobado la solicitud que estaba en duda: no se realizó, así que puede pedirla de nuevo."
      utter_ask_is_urgent: "Por precaución, tengo que preguntarle. {context.asks}"
      utter_which_reading:
        template: "¿Quiere decir {{ readings | listed('or') }} ({{ label }})?"
      utter_field_range_rejection: "Perdone, necesito un solo número entre {slot.min_value} y {slot.max_value} ({label})."
      utter_part_not_noted: "No he anotado «{words}», porque solo puedo atender una cosa a la vez."
      utter_no_items: "ninguno"
      utter_card_not_used: "{title}: aún no lo he usado, porque antes necesito un sí claro."
      utter_card_reopened: "{card.title}: esto es lo que aceptó. Puede mantenerlo o decirme qué cambiar."
      utter_card_restored: "{card.title}: de vuelta a la versión {card.version}."
      utter_card_undone: "{title}: lo he deshecho."
      utter_card_dropped: "{title}: lo he dejado fuera. Lo demás se mantiene."
      utter_card_abandoned: "{title}: ya no corresponde, así que lo he deshecho."
      utter_card_later: "{title}: anotado para cuando lleguemos ahí."
      utter_cards_left: "De acuerdo, lo dejo así."
      utter_nothing_to_undo: "No hay nada que pueda deshacer."
      utter_no_such_card:
        template: "Perdone, no sé a qué parte se refiere.{% if titles %} Tenemos {{ titles | listed }}.{% endif %}"
      utter_no_such_version:
        template: "{{ title }}: {% if count > 1 %}solo tengo las versiones 1 a {{ count }}{% else %}esta es la única versión{% endif %}."
      utter_ask_cancel_confirmed:
        template: "Si paramos, perderá su trabajo en {{ context.titles | listed }}. ¿Paramos de todos modos?"
      utter_button_previous: "Versión anterior"
      utter_button_undo: "Deshacer"
      utter_button_reopen: "Reabrir {title}"
