# Portuguese, as written in Brazil. Model-written, and not checked by a native speaker.
languages:
  pt:
    words:
      yes: sim
      no: não
      guest: cliente
      unnamed: dado
      assistant: seu assistente
      task: sua solicitação
      nothing: nenhum
      open: "Em andamento: {}."
      done: "Acabou de ser realizado: {}."
      ended: "Acabou de terminar: {}."
      slots: "Dados coletados: {}."
      said: "Última mensagem do cliente: {}"

    names:
      email: e-mail
      phone: telefone
      name: nome
      full_name: nome completo
      first_name: nome
      last_name: sobrenome
      date_of_birth: data de nascimento
      address: endereço
      street: rua
      city: cidade
      country: país
      zip: CEP
      zip_code: CEP
      account: conta
      order: pedido
      item: item
      code: código
      amount: valor
      price: preço
      quantity: quantidade
      date: data
      day: dia
      time: horário
      reason: motivo
      pending: pendente
      confirmed: confirmado
      shipped: enviado
      delivered: entregue
      cancelled: cancelado

    acts:
      yes: |
        sim, ok, okay, claro, claro que sim, com certeza, certo, (está|tá|tudo|está tudo) (certo|correto), correto, exato, exatamente, (é|) isso (mesmo|aí|), 👍, 👌, ✅
        perfeito, ótimo, excelente, beleza, combinado, fechado, muito bem, (está|tá) (bem|ótimo), (estou|) de acordo, concordo, sem (problema|problemas)
        (eu|) confirmo, confirmar, confirmado, confirma, aceito, aceitar, pode sim, pode (confirmar|prosseguir|seguir|continuar|fazer), prossiga, (vá|vai|siga) em frente
      agreeable: tudo bem, (está|tá) bom, pode, pode ser
      no: |
        não, claro que não, de jeito nenhum, de forma alguma, nem pensar, negativo, melhor não, 👎, ❌
        não (quero|concordo|confirmo|aceito|está certo|está correto|é isso|pode), (está|tá|) errado, incorreto, (mais nada|nada mais)
      cancel: (quero|) cancelar, cancela, cancele, (quero|) parar, pare, deixa (pra|para) lá, esquece, esqueça, desisto, mudei de ideia
      skip: pular, saltar, (pular|saltar) (esta|essa|a) pergunta, próxima pergunta, prefiro não (dizer|responder|informar)
      repeat: repita, repete, (pode|poderia) repetir
      person: |
        (quero|preciso|gostaria de|queria|) falar com (uma pessoa|um humano|um atendente|atendente|um operador|alguém), (um|) (atendente|humano|operador)
      thanks: (muito|) (obrigado|obrigada), (obrigado|obrigada) pela ajuda, valeu, obg, agradeço
      greeting: olá, oi, bom dia, boa tarde, boa noite
      goodbye: tchau, adeus, até (logo|mais|breve|a próxima), (é|era) só isso, só isso
      courtesy: por (favor|gentileza), se faz favor, pf, pfv, senhor, senhora, então, 🙏, 😊
      auto: modo automático, aceitar automaticamente
      manual: modo manual

    consent:
      assent: |
        simm*, s, ss, aham, uhum, bem, bom, boa, blz, show, joia, legal, tranquilo, maravilha, positivo, óbvio, lógico, ideal, bora, força, feito, pronto, pois é, pois não
        cert*, corret*, perfeit*, confirm*, confere, aceit*, autoriz*, aprov*, acordo, sinal verde, em ordem, serve, pra mim (dá|está|tá), quero, fico com
        pode, podem, podemos, prossig*, prosseg*, continu*, avanc*, avanç*, sig*, segue, vamos, vai, faça, faz, fazer, envi*, mand*, pag*, reserv*, compr*, realiz*, efetu*, finaliz*
        por que não, não (tem|há) problema, problema nenhum, nada a (mudar|alterar), não (mude|muda|precisa mudar) nada
      negator: não, nunca, jamais, nem
      wait: |
        espera, espere, peraí, pera, calma, (só|) um (momento|minuto|segundo|instante), (ainda|agora|por enquanto) não, mais tarde, talvez, não tenho certeza
        (deixa eu|deixe-me|me deixa|vou|preciso|tenho que|tenho de) (pensar|ver|verificar|conferir|consultar|perguntar), mas (antes|primeiro)
      condition: se, (só|somente|apenas) (se|quando), desde que, contanto que, com (a|uma) condição, a menos que, a não ser que, caso, quando
      undo: cancel*, anul*, exclu*, apag*, bloque*
      contrast: mas, porém, só que, no entanto, exceto
      change: melhor, (em vez|ao invés|no lugar) de, mud*, troc*, alter*, quis dizer, na verdade
      also: e, também, além disso, aliás, outra coisa, a propósito, aproveitando
      question: quanto (custa|tempo), me (diga|diz), quero saber
      small: o, a, os, as, um, uma, de, do, da, em, no, na, para, pra, pro, por, com, que, é, são, está, eu, me, isto, já, nada, ah, hum
      neutral: se (possível|for possível|puder|precisar|necessário|for preciso|quiser), quando (puder|quiser), não (tem pressa|se preocupe|esqueça|se esqueça)

    replies:
      utter_greet: {template: "Olá, sou {{ std.agent.name }}. Como posso ajudar?"}
      utter_hello: Olá.
      utter_welcome: De nada.
      utter_goodbye: Até logo, e tudo de bom.
      utter_closing_words: Tudo bem. Estou aqui se precisar.
      utter_how_can_i_help: Em que posso ajudar?
      utter_can_do_something_else:
        - text: Posso ajudar em mais alguma coisa?
        - {text: "Mais alguma coisa?", condition: "{1 4 7} contains context.times"}
        - {text: "Precisa de algo mais?", condition: "{2 5 8} contains context.times"}
      utter_corrected_previous_input:
        template: >-
          Certo, fiz a alteração ({% for change in context.changes %}{{ change.label }}{{ "" if change.is_long is defined
          and change.is_long else ": " ~ change.value }}{{ ")." if loop.last else "; " }}{% endfor %}
      utter_values_to_check: Vou verificar isso quando chegarmos lá ({label}).
      utter_values_noted:
        template: >-
          Anotei ({% for each in context.noted %}{{ each.label }}{{ ": " ~ each.value if each.value else "" }}{{
          ")." if loop.last else "; " }}{% endfor %}
      utter_already_done:
        template: >-
          Desculpe, isso já foi realizado e não é mais possível alterar por aqui. Você pode fazer um novo pedido ou {%
          if context.can_hand_over is defined and context.can_hand_over %}pedir um atendente.{% else %}entrar em contato diretamente conosco.{% endif %}
      utter_ask_value_is_right: "{context.value}, está correto?"
      utter_ask_slot_is_right: "Anotei {context.shown} ({context.label}). Está correto?"
      utter_ask_change_is_right: "Até agora eu tinha {context.old} ({context.label}). Quer dizer {context.shown}?"
      utter_value_not_caught: Desculpe, não entendi bem ({label}), por isso não alterei.
      utter_flow_continue_interrupted: "Voltando ao ponto em que estávamos: {context.previous_flow_name}."
      utter_flow_cancelled_rasa: "Certo, não vou continuar com isso ({context.canceled_name})."
      utter_one_at_a_time:
        template: >-
          Vou tratar de uma coisa de cada vez.{% if first %} Primeiro: {{ first }}.{% endif %}
      utter_flow_next: "A seguir: {flow_name}."
      utter_nothing_to_cancel: Não há nada em andamento para cancelar.
      utter_clarification_options_rasa: "Quero ter certeza. O que deseja: {context.clarification_options}?"
      utter_clarification_no_options_rasa: Pode me dizer um pouco mais sobre o que precisa?
      utter_question_skipped: Sem problema, vamos pular essa.
      utter_skip_question_answer:
        template: >-
          {% if context.label is defined %}Ainda preciso de um dado ({{ context.label }}). {% endif
          %}Desculpe, não posso continuar sem essa informação. Diga “cancelar” se preferir parar.
      utter_human_handoff: Vou passar a conversa para um atendente, que poderá ver o que falamos.
      utter_human_handoff_not_available: Desculpe, não há ninguém disponível no momento. Farei o possível para ajudar.
      utter_handed_back: {template: "Aqui é {{ std.agent.name }} novamente."}
      utter_ask_rephrase: Desculpe, não entendi. Pode dizer de outra forma?
      utter_need_clear_yes: Ainda não fiz nada, porque antes preciso de um sim claro.
      utter_ask_what_is_wrong: Diga o que devo alterar, ou diga “não” para parar.
      utter_cannot_handle: Desculpe, não posso ajudar com isso.
      utter_no_relevant_answer_found: Desculpe, não sei a resposta.
      utter_part_unanswered:
        template: >-
          {% if which == "other" %}Quanto à sua outra pergunta, infelizmente não sei.{%
          elif which == "only" %}Quanto à sua pergunta, infelizmente não sei.{%
          elif parts %}Você perguntou {% for each in parts %}“{{ each }}”{{ "" if loop.last else " e " }}{% endfor %}. Infelizmente, não sei.{%
          else %}Infelizmente, não posso ajudar com uma parte da sua mensagem.{% endif %}
      utter_partly_answered: Infelizmente, é tudo o que sei sobre isso.
      utter_part_not_done: "Desculpe, agora não posso ajudar com isto: {context.part}."
      utter_no_knowledge_base: Desculpe, não tenho onde consultar isso.
      utter_refused: Desculpe, não posso fazer isso.
      utter_internal_error_rasa: Desculpe, algo deu errado do meu lado. Por favor, tente novamente.
      utter_not_done: Desculpe, não foi possível realizar.
      utter_outcome_unknown: >-
        Desculpe, algo deu errado e não sei se a operação foi realizada. Por favor, não tente novamente:
        já pedi à equipe que verifique.
      utter_waiting: Isso precisa ser aprovado primeiro. Continuo assim que houver resposta.
      utter_still_waiting: >-
        Ainda aguardo a aprovação da sua última solicitação e, até lá, não posso atender outra mensagem.
        Por favor, envie esta novamente depois.
      utter_passed_over: Uma das suas mensagens chegou enquanto eu tratava de outra, e não a li. Envie novamente se ainda precisar.
      utter_error_after_write: A operação foi realizada, mas depois algo deu errado do meu lado. Não é preciso repetir.
      utter_error_midway: Desculpe, algo deu errado do meu lado, por isso parei aqui. O que já foi feito continua válido.
      utter_user_input_empty_error_rasa: Sua mensagem chegou vazia.
      utter_user_input_too_long_error_rasa: Essa mensagem é longa demais. Por favor, use menos de {context.info.max_characters} caracteres.
      utter_stuck:
        template: >-
          Desculpe, parece que não estamos avançando. {% if context.busy %}Pode dizer “cancelar” para parar{% elif context.choices %}Pode
          escolher uma destas opções{% else %}Pode me perguntar outra coisa{% endif %}{% if context.can_hand_over %} ou pedir um atendente{% endif %}.
      utter_button_cancel: Cancelar
      utter_button_skip: Pular
      utter_button_person: Falar com um atendente
      utter_restart: Vamos recomeçar.
      utter_inform_code_change: "Algo mudou do nosso lado, por isso preciso rever isto: {context.flow_name}."
      utter_boolean_slot_rejection: Desculpe, preciso de um sim ou de um não.
      utter_float_slot_rejection: Desculpe, preciso de um número ({label}).
      utter_int_slot_rejection: Desculpe, preciso de um número inteiro ({label}).
      utter_categorical_slot_rejection: {template: "Desculpe, precisa ser {{ slot.values | listed('or') }} ({{ label }})."}
      utter_ambiguous_slot_rejection: {template: "Isso pode significar {{ readings | listed('or') }}."}
      utter_range_slot_rejection:
        template: >-
          Desculpe, precisa ser {% if slot.min_value is not none %}no mínimo {{ slot.min_value }}{{
          " e " if slot.max_value is not none else "" }}{% endif %}{% if slot.max_value is not none %}no máximo {{
          slot.max_value }}{% endif %} ({{ label }}).
      utter_list_slot_rejection: Desculpe, posso aceitar de {slot.min_items} a {slot.max_items} ({label}).
      utter_slot_rejection: Desculpe, isso não é válido ({label}).
      utter_email_slot_rejection: Desculpe, preciso de um endereço de e-mail, como nome@exemplo.com.
      utter_phone_slot_rejection: Desculpe, esse telefone não é válido. Confira o número e, se for do exterior, inclua o código do país.
      utter_name_slot_rejection: Desculpe, preciso do nome da pessoa.
      utter_money_slot_rejection: Desculpe, preciso de uma única quantia ({label}).
      utter_currency_slot_rejection:
        template: >-
          {% if slot.currencies %}Desculpe, preciso do valor em {{ slot.currencies | listed('or') }}.{% else %}Desculpe, não
          sei qual é a moeda. Informe o valor com o nome completo ou o código da moeda.{% endif %}
      utter_pattern_slot_rejection:
        template: "Desculpe, isso não é válido ({{ label }}).{% if slot.example %} Deve ser parecido com {{ slot.example }}.{% endif %}"
      utter_not_done_yet: {template: "Nada {{ 'mais ' if more else '' }}foi realizado ainda."}
      utter_yes_too_early: Esse sim pode ter sido para algo anterior, por isso ainda não fiz isto.
      utter_button_out_of_date: Esse botão não é mais válido.
      utter_values_changed: Os dados mudaram desde que perguntei, por isso vou confirmar de novo.
      utter_flow_expired:
        template: >-
          Como já passou algum tempo, encerrei {% if context.flow_name %}isto: {{ context.flow_name }}{% else %}o último pedido{% endif %}.{%
          if context.kept %} O que já foi feito continua válido.{% endif %}{%
          if context.unsaved %} Não foi guardado: {{ context.unsaved }}.{% endif %}
      utter_secret_forgotten: Por segurança, não guardo dados confidenciais por muito tempo, por isso preciso voltar um passo.
      utter_inform_flow_gone: "Algo mudou do nosso lado, por isso tive de interromper isto: {context.flow_name}."
      utter_ask_call_confirmed:
        template: >-
          Posso prosseguir com isto: {{ context.title }}{% for name, value in context.shown %}{{ " (" if loop.first else "; " }}{{
          name }}: {{ value }}{{ ")" if loop.last else "" }}{% endfor %}?
      utter_confirm_calls:
        template: |-
          {% if context.is_own %}{{ context.lines[0] }}{% else %}
          Vou fazer o seguinte:
          {% for line in context.lines %}
          {{ loop.index ~ ". " if loop.length > 1 else "" }}{{ line }}
          {% endfor %}
          Posso prosseguir?{% endif %}
      utter_call_line:
        template: |-
          {{ call.title[0] | upper }}{{ call.title[1:] }}
          {% for name, value in call.shown %}
             - {{ name }}: {{ value }}
          {% endfor %}
          {% if call.note %}   - {{ call.note }}{% endif %}
      utter_call_alternatives:
        template: |-
          Para uma destas opções, responda "sim, com" e a sua escolha:
          {% for line in lines %}
             - {{ line }}
          {% endfor %}
      utter_call_summary: {template: "{{ call.title }}{% if call.subject %} ({{ call.subject }}){% endif %}"}
      utter_call_made: "Feito: {call}."
      utter_call_not_made: "Não foi feito: {call}."
      utter_call_unknown: "Não sei se isto foi realizado: {call}. Por favor, não tente novamente: já pedi à equipe que verifique."
      utter_calls_not_tried: {template: "Por isso parei aí e não fiz isto: {{ calls | join('; ') }}."}
      utter_calls_left_out: {template: "Ficou de fora: {{ calls | join('; ') }}."}
      utter_nothing_changed: Não alterei nada.
      utter_could_not_finish: Desculpe, não consegui resolver. Pode me dizer uma coisa de cada vez?
      utter_model_needed: Preciso de um modelo de linguagem para ajudar com isso, e nenhum foi configurado.
      utter_button_only: "Apenas {number}"
      utter_ask_sign_in:
        template: >-
          Primeiro preciso saber quem você é. Por favor, informe: {% for way in ways %}{{ "" if loop.first else "; ou então " }}{{
          way | listed }}{% endfor %}.{% if invites %}
          Para ganhar tempo, você pode incluir os detalhes de tudo o que precisa.{% endif %}
      utter_sign_in_needs: {template: "Agradeço. Também preciso de: {{ lacking | listed }}."}
      utter_sign_in_failed: {template: "{{ reason or 'Desculpe, não encontrei nenhuma conta com esses dados.' }}"}
      utter_sign_in_locked: Desculpe, houve tentativas demais, por isso não posso fazer sua identificação nesta conversa.
      utter_call_declined: Tudo bem, não fiz nada.
      utter_call_done: Está feito.
      utter_missing_params: {template: "Para isso preciso de: {{ std.missing_params | listed }}."}
      utter_invalid_params: {template: "Desculpe, não posso usar isto: {{ std.invalid_params | list | listed }}. Pode conferir?"}
      utter_source:
        template: >-
          Você pode ler mais em {% for each in titles %}“{{ each }}”{{ "" if loop.last else " e " }}{% endfor %}.
      utter_identity_needed: Desculpe, só posso fazer isso depois que você se identificar.
      utter_no_options: Desculpe, não há nada para escolher.
      utter_not_an_option: Desculpe, essa não é uma das opções.
      utter_no_option_fits: Não encontrei isso entre estas opções.
      utter_only_option: "Só há uma opção: {choice}."
      utter_need_part: "Para {whose}, também preciso disto: {field}."
      utter_need_field: {template: "{% if is_question %}{{ field }}{% else %}Por favor, informe: {{ field }}.{% endif %}"}
      utter_interview_opening: {template: "Olá, sou {{ std.agent.name }}. Tenho algumas perguntas para você."}
      utter_interview_more: Gostaria de acrescentar alguma coisa?
      utter_interview_closing: Agradeço, por enquanto é só.
      utter_review_card: "{card.title}: usamos assim ou tento de novo?"
      utter_review_card_auto: "{card.title}: vou usar em {seconds} segundos, a menos que você me interrompa."
      utter_card_declined: Não usei. Você pode pedir outra versão, me dar a sua ou pular.
      utter_undo_incomplete: Não consegui desfazer tudo, por isso avisei a equipe.
      utter_review_mode:
        template: "{{ 'As propostas que podem ser desfeitas agora são aceitas automaticamente.' if auto else 'Agora cada proposta aguarda sua decisão.' }}"
      utter_note_accepted: aceito
      utter_note_skipped: pulado
      utter_button_accept: Aceitar
      utter_button_regenerate: Outra versão
      utter_button_same: Como da última vez
      utter_button_again: "Como da última vez: {flow}"
      utter_same_as_last_time: {template: "Como da última vez: {{ choices | join(', ') }}?"}
      utter_using_last_choices: {template: "Como da última vez: {{ choices | join(', ') }}. Avise se quiser mudar algo."}
      utter_option_gone: "Sua escolha anterior não está mais disponível: {choice}."
      utter_need_item: Até agora tenho {items} e preciso de pelo menos {least}. O que devo acrescentar?
      utter_no_such_item: Desculpe, não sei a qual item da lista você se refere.
      utter_settled_done: "A equipe verificou a solicitação que estava em dúvida. Ela foi realizada."
      utter_settled_not_done: "A equipe verificou a solicitação que estava em dúvida. Ela não foi realizada, então pode pedir novamente."
      utter_ask_is_urgent: "Por precaução, preciso perguntar. {context.asks}"
      utter_which_reading:
        template: "Quer dizer {{ readings | listed('or') }} ({{ label }})?"
      utter_field_range_rejection: "Desculpe, preciso de um único número de {slot.min_value} a {slot.max_value} ({label})."
      utter_part_not_noted: "Não anotei “{words}”, porque só consigo tratar de uma coisa de cada vez."
      utter_no_items: "nenhum"
      utter_card_not_used: "{title}: ainda não usei, porque antes preciso de um sim claro."
      utter_card_reopened: "{card.title}: foi isto que você aceitou. Pode manter ou dizer o que mudar."
      utter_card_restored: "{card.title}: de volta à versão {card.version}."
      utter_card_undone: "{title}: desfiz isso."
      utter_card_dropped: "{title}: deixei de fora. O resto continua."
      utter_card_abandoned: "{title}: não se aplica mais, por isso desfiz."
      utter_card_later: "{title}: anotado para quando chegarmos lá."
      utter_cards_left: "Certo, deixo assim."
      utter_nothing_to_undo: "Não há nada que eu possa desfazer."
      utter_no_such_card:
        template: "Desculpe, não sei a que parte você se refere.{% if titles %} Temos {{ titles | listed }}.{% endif %}"
      utter_no_such_version:
        template: "{{ title }}: {% if count > 1 %}só tenho as versões 1 a {{ count }}{% else %}esta é a única versão{% endif %}."
      utter_ask_cancel_confirmed:
        template: "Se pararmos, você perde o que fez em {{ context.titles | listed }}. Parar mesmo assim?"
      utter_button_previous: "Versão anterior"
      utter_button_undo: "Desfazer"
      utter_button_reopen: "Reabrir {title}"
