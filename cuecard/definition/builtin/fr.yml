# French, in the formal "vous". Model-written, and not checked by a native speaker.
languages:
  fr:
    words:
      yes: oui
      no: non
      guest: client
      unnamed: information
      assistant: votre assistant
      task: votre demande
      nothing: aucun
      between: " ; "
      pair: "{} : {}"
      open: "En cours : {}."
      done: "Vient d'être effectué : {}."
      ended: "Vient de se terminer : {}."
      slots: "Informations recueillies : {}."
      said: "Derniers mots du client : {}"

    names:
      email: adresse électronique
      phone: téléphone
      name: nom
      full_name: nom complet
      first_name: prénom
      last_name: nom de famille
      date_of_birth: date de naissance
      address: adresse
      street: rue
      city: ville
      country: pays
      zip: code postal
      zip_code: code postal
      account: compte
      order: commande
      item: article
      code: code
      amount: montant
      price: prix
      quantity: quantité
      date: date
      day: jour
      time: heure
      reason: motif
      pending: en attente
      confirmed: confirmé
      shipped: expédié
      delivered: livré
      cancelled: annulé

    acts:
      yes: |
        oui, ouais, ok, okay, d'accord, je suis d'accord, entendu, bien sûr, bien sûr que oui, tout à fait, absolument, exactement, volontiers, avec plaisir, 👍, 👌, ✅
        (c'est|tout est|) (exact|correct|parfait), c'est (bien|) (ça|cela), très bien, super, ça marche, (ça|cela) me (va|convient), pas de problème
        allez-y, vas-y, faites-le, fais-le, je (confirme|valide), confirmer, confirmé, valider, j'accepte, accepter, (vous pouvez|tu peux) (y aller|continuer)
      agreeable: c'est bon, ça va, ça ira
      no: |
        non, nan, bien sûr que non, (pas du tout|surtout pas|certainement pas|absolument pas), hors de question, pas question, 👎, ❌
        (ce n'est|c'est) pas (ça|correct|exact|bon), c'est (faux|incorrect), (je ne suis|) pas d'accord, je refuse, rien d'autre
      cancel: annuler, annule, annulez, je veux (annuler|arrêter), stop, arrête, arrêtez, arrêter, (laisse|laissez) tomber, j'ai changé d'avis
      skip: passer, je passe, (passer|ignorer) (cette|la) question, question suivante, je préfère ne pas (répondre|le dire)
      repeat: répète, répétez, (pouvez-vous|peux-tu|vous pouvez) répéter
      person: |
        (je veux|je voudrais|j'aimerais|je souhaite|) parler à (une personne|un humain|un conseiller|un agent|quelqu'un)
        (passez-moi|passe-moi) (une personne|un humain|un conseiller|un agent|quelqu'un), (un|) (conseiller|humain|opérateur)
      thanks: merci, merci (beaucoup|bien|infiniment), merci pour (votre|ton) aide, je vous remercie
      greeting: bonjour, bonsoir, salut, coucou
      goodbye: au revoir, à bientôt, bonne (journée|soirée), (c'est|ce sera) tout
      courtesy: s'il (vous|te) plaît, svp, stp, monsieur, madame, alors, 🙏, 😊
      auto: mode automatique, accepter automatiquement
      manual: mode manuel

    consent:
      assent: |
        ouii*, si, bien, bon, go, top, nickel, impeccable, génial, excellent, idéal, évidemment, certainement, effectivement, carrément, voilà, banco, dac, juste
        parfait*, correct*, exact*, confirm*, valid*, accept*, autoris*, approuv*, accord, feu vert, ça (roule|ira|joue|me plaît), convien*, me va, partant*, en ordre
        procéd*, continu*, allons-y, on y va, c'est parti, y aller, fonc*, lanc*, faites, fais, faire, envo*, pay*, réserv*, command*, effectu*, je (le|la|les|) prends
        pourquoi pas, (pas de|aucun|sans) (souci|soucis|problème), aucune objection, rien à (changer|redire|modifier), ne (changez|change) rien, je veux bien
      negator: ne, n', pas, jamais
      wait: |
        attends, attendez, (un|une) (instant|moment|seconde|minute), pas (encore|maintenant|tout de suite|pour l'instant), plus tard, peut-être, pas sûr*, j'hésite
        (laissez-moi|laisse-moi|je dois|je vais|il faut que je) (réfléchi*|vérifi*|demand*|voir|regard*), mais (d'abord|avant)
      condition: si, s'il, s'ils, (seulement|uniquement) si, sauf si, à condition, à une condition, pourvu (que|qu'), à moins (que|qu'), tant (que|qu'), sous réserve, du moment (que|qu')
      undo: cancel*, annul*, résili*, supprim*, bloqu*
      contrast: mais, par contre, cependant, sauf, toutefois
      change: plutôt, au lieu, à la place, chang*, mettez, mets, je voulais dire, en fait
      also: et, aussi, au fait, par ailleurs, autre chose, ensuite, d'ailleurs
      question: est-ce (que|qu'), combien, pourquoi, dites-moi, dis-moi
      small: le, la, les, l', un, une, de, d', du, des, à, au, en, y, pour, sur, que, je, j', me, moi, ce, c', ça, cela, est, rien, surtout, ah, euh, ben, bah
      neutral: si (possible|c'est possible|vous pouvez|tu peux|vous voulez|besoin|nécessaire), même si, n'(hésitez|oubliez|attendez) pas, pas (mal|d'urgence)

    replies:
      utter_greet: {template: "Bonjour, je suis {{ std.agent.name }}. Comment puis-je vous aider ?"}
      utter_hello: Bonjour.
      utter_welcome: Je vous en prie.
      utter_goodbye: Au revoir, et bonne continuation.
      utter_closing_words: Très bien. Je reste à votre disposition.
      utter_how_can_i_help: Que puis-je faire pour vous ?
      utter_can_do_something_else:
        - text: Puis-je faire autre chose pour vous ?
        - {text: "Autre chose ?", condition: "{1 4 7} contains context.times"}
        - {text: "Avez-vous besoin d'autre chose ?", condition: "{2 5 8} contains context.times"}
      utter_corrected_previous_input:
        template: >-
          D'accord, c'est modifié ({% for change in context.changes %}{{ change.label }}{{ "" if change.is_long is defined
          and change.is_long else " : " ~ change.value }}{{ ")." if loop.last else " ; " }}{% endfor %}
      utter_values_to_check: Je le vérifierai le moment venu ({label}).
      utter_values_noted:
        template: >-
          C'est noté ({% for each in context.noted %}{{ each.label }}{{ " : " ~ each.value if each.value else "" }}{{
          ")." if loop.last else " ; " }}{% endfor %}
      utter_already_done:
        template: >-
          Désolé, cela a déjà été effectué et il est trop tard pour le modifier ici. Vous pouvez faire une nouvelle demande ou {%
          if context.can_hand_over is defined and context.can_hand_over %}demander un conseiller.{% else %}nous contacter directement.{% endif %}
      utter_ask_value_is_right: "{context.value}, c'est bien cela ?"
      utter_ask_slot_is_right: "J'ai noté {context.shown} ({context.label}). C'est bien cela ?"
      utter_ask_change_is_right: "J'avais noté {context.old} ({context.label}). Voulez-vous dire {context.shown} ?"
      utter_value_not_caught: Désolé, je n'ai pas bien compris ({label}), je n'ai donc rien modifié.
      utter_flow_continue_interrupted: "Reprenons où nous en étions : {context.previous_flow_name}."
      utter_flow_cancelled_rasa: "D'accord, j'arrête là ({context.canceled_name})."
      utter_one_at_a_time:
        template: >-
          Je vais traiter ces demandes une par une.{% if first %} D'abord : {{ first }}.{% endif %}
      utter_flow_next: "Ensuite : {flow_name}."
      utter_nothing_to_cancel: Il n'y a rien en cours à annuler.
      utter_clarification_options_rasa: "Je préfère vérifier. Que souhaitez-vous : {context.clarification_options} ?"
      utter_clarification_no_options_rasa: Pouvez-vous m'en dire un peu plus sur ce dont vous avez besoin ?
      utter_question_skipped: Pas de problème, passons.
      utter_skip_question_answer:
        template: >-
          {% if context.label is defined %}Il me manque une information ({{ context.label }}). {% endif
          %}Désolé, je ne peux pas continuer sans cette information. Dites « annuler » si vous préférez arrêter.
      utter_human_handoff: Je vous passe un conseiller, qui pourra voir notre conversation.
      utter_human_handoff_not_available: Désolé, personne n'est disponible pour le moment. Je vais faire de mon mieux pour vous aider.
      utter_handed_back: {template: "C'est de nouveau {{ std.agent.name }}."}
      utter_ask_rephrase: Désolé, je n'ai pas compris. Pouvez-vous reformuler ?
      utter_need_clear_yes: Je n'ai encore rien fait, car il me faut d'abord un oui clair.
      utter_ask_what_is_wrong: Dites-moi ce qu'il faut modifier, ou dites « non » pour arrêter.
      utter_cannot_handle: Désolé, je ne peux pas vous aider sur ce point.
      utter_no_relevant_answer_found: Désolé, je ne connais pas la réponse.
      utter_part_unanswered:
        template: >-
          {% if which == "other" %}Quant à votre autre question, je ne sais malheureusement pas.{%
          elif which == "only" %}Quant à votre question, je ne sais malheureusement pas.{%
          elif parts %}Vous avez demandé {% for each in parts %}« {{ each }} »{{ "" if loop.last else " et " }}{% endfor %}. Je ne le sais malheureusement pas.{%
          else %}Je ne peux malheureusement pas vous aider pour une partie de votre message.{% endif %}
      utter_partly_answered: Je n'en sais malheureusement pas plus à ce sujet.
      utter_part_not_done: "Désolé, je ne peux pas m'en occuper pour le moment : {context.part}."
      utter_no_knowledge_base: Désolé, je n'ai aucune source où le chercher.
      utter_refused: Désolé, je ne peux pas faire cela.
      utter_internal_error_rasa: Désolé, un problème est survenu de mon côté. Veuillez réessayer.
      utter_not_done: Désolé, cela n'a pas abouti.
      utter_outcome_unknown: >-
        Désolé, un problème est survenu et je ne sais pas si l'opération a abouti. Merci de ne pas la refaire :
        je l'ai signalée à un conseiller pour vérification.
      utter_waiting: Cela doit d'abord être approuvé. Je continuerai dès que j'aurai une réponse.
      utter_still_waiting: >-
        J'attends toujours l'approbation de votre dernière demande et ne peux pas traiter d'autre message d'ici là.
        Merci de renvoyer celui-ci ensuite.
      utter_passed_over: L'un de vos messages est arrivé pendant que j'en traitais un autre, et je ne l'ai pas lu. Renvoyez-le si nécessaire.
      utter_error_after_write: L'opération a abouti, mais un problème est ensuite survenu de mon côté. Inutile de la refaire.
      utter_error_midway: Désolé, un problème est survenu de mon côté, je m'arrête donc ici. Ce qui a déjà été fait reste valable.
      utter_user_input_empty_error_rasa: Votre message est arrivé vide.
      utter_user_input_too_long_error_rasa: Ce message est trop long pour moi. Merci de ne pas dépasser {context.info.max_characters} caractères.
      utter_stuck:
        template: >-
          Désolé, nous semblons tourner en rond. {% if context.busy %}Vous pouvez dire « annuler » pour arrêter{% elif context.choices %}Vous
          pouvez choisir l'une de ces options{% else %}Vous pouvez me demander autre chose{% endif %}{% if context.can_hand_over %}, ou demander un conseiller{% endif %}.
      utter_button_cancel: Annuler
      utter_button_skip: Passer
      utter_button_person: Parler à un conseiller
      utter_restart: Recommençons.
      utter_inform_code_change: "Quelque chose a changé de notre côté, je dois donc reprendre ceci : {context.flow_name}."
      utter_boolean_slot_rejection: Désolé, il me faut un oui ou un non.
      utter_float_slot_rejection: Désolé, il me faut un nombre ({label}).
      utter_int_slot_rejection: Désolé, il me faut un nombre entier ({label}).
      utter_categorical_slot_rejection: {template: "Désolé, il faut choisir {{ slot.values | listed('or') }} ({{ label }})."}
      utter_ambiguous_slot_rejection: {template: "Cela peut vouloir dire {{ readings | listed('or') }}."}
      utter_range_slot_rejection:
        template: >-
          Désolé, il faut {% if slot.min_value is not none %}au moins {{ slot.min_value }}{{
          " et " if slot.max_value is not none else "" }}{% endif %}{% if slot.max_value is not none %}au plus {{
          slot.max_value }}{% endif %} ({{ label }}).
      utter_list_slot_rejection: Désolé, je peux en accepter de {slot.min_items} à {slot.max_items} ({label}).
      utter_slot_rejection: Désolé, ce n'est pas valide ({label}).
      utter_email_slot_rejection: Désolé, il me faut une adresse électronique, par exemple nom@exemple.fr.
      utter_phone_slot_rejection: Désolé, ce numéro de téléphone n'est pas valide. Vérifiez-le, et ajoutez l'indicatif du pays s'il est étranger.
      utter_name_slot_rejection: Désolé, il me faut le nom de la personne.
      utter_money_slot_rejection: Désolé, il me faut un seul montant ({label}).
      utter_currency_slot_rejection:
        template: >-
          {% if slot.currencies %}Désolé, il me faut le montant en {{ slot.currencies | listed('or') }}.{% else %}Désolé, je
          ne sais pas de quelle devise il s'agit. Indiquez le montant avec le nom complet ou le code de la devise.{% endif %}
      utter_pattern_slot_rejection:
        template: "Désolé, ce n'est pas valide ({{ label }}).{% if slot.example %} Cela doit ressembler à {{ slot.example }}.{% endif %}"
      utter_not_done_yet: {template: "Rien {{ 'de plus ' if more else '' }}n'a encore été effectué."}
      utter_yes_too_early: Ce oui répondait peut-être à une question précédente, je n'ai donc pas encore fait ceci.
      utter_button_out_of_date: Ce bouton n'est plus valable.
      utter_values_changed: Les informations ont changé depuis ma question, je vous la repose donc.
      utter_flow_expired:
        template: >-
          Comme un certain temps s'est écoulé, j'ai clos {% if context.flow_name %}ceci : {{ context.flow_name }}{% else %}la dernière demande{% endif %}.{%
          if context.kept %} Ce qui a déjà été fait est conservé.{% endif %}{%
          if context.unsaved %} Non enregistré : {{ context.unsaved }}.{% endif %}
      utter_secret_forgotten: Pour votre sécurité, je ne conserve pas longtemps les données sensibles, je dois donc revenir en arrière.
      utter_inform_flow_gone: "Quelque chose a changé de notre côté, j'ai donc dû arrêter ceci : {context.flow_name}."
      utter_ask_call_confirmed:
        template: >-
          Confirmez-vous ceci : {{ context.title }}{% for name, value in context.shown %}{{ " (" if loop.first else " ; " }}{{
          name }} : {{ value }}{{ ")" if loop.last else "" }}{% endfor %} ?
      utter_confirm_calls:
        template: |-
          {% if context.is_own %}{{ context.lines[0] }}{% else %}
          Voici ce que je vais faire :
          {% for line in context.lines %}
          {{ loop.index ~ ". " if loop.length > 1 else "" }}{{ line }}
          {% endfor %}
          Confirmez-vous ?{% endif %}
      utter_call_line:
        template: |-
          {{ call.title[0] | upper }}{{ call.title[1:] }}
          {% for name, value in call.shown %}
             - {{ name }} : {{ value }}
          {% endfor %}
          {% if call.note %}   - {{ call.note }}{% endif %}
      utter_call_alternatives:
        template: |-
          Pour l'une de ces options, répondez « oui, avec » et votre choix :
          {% for line in lines %}
             - {{ line }}
          {% endfor %}
      utter_call_summary: {template: "{{ call.title }}{% if call.subject %} ({{ call.subject }}){% endif %}"}
      utter_call_made: "C'est fait : {call}."
      utter_call_not_made: "Non effectué : {call}."
      utter_call_unknown: "Je ne sais pas si ceci a abouti : {call}. Merci de ne pas le refaire : je l'ai signalé à un conseiller pour vérification."
      utter_calls_not_tried: {template: "Je m'en suis donc tenu là, et n'ai pas fait ceci : {{ calls | join(' ; ') }}."}
      utter_calls_left_out: {template: "Laissé de côté : {{ calls | join(' ; ') }}."}
      utter_nothing_changed: Je n'ai rien modifié.
      utter_could_not_finish: Désolé, je n'y suis pas arrivé. Pouvez-vous me dire une chose à la fois ?
      utter_model_needed: Il me faut un modèle de langage pour vous aider, et aucun n'est configuré.
      utter_button_only: "Seulement {number}"
      utter_ask_sign_in:
        template: >-
          Je dois d'abord savoir qui vous êtes. Merci de m'indiquer : {% for way in ways %}{{ "" if loop.first else " ; ou bien " }}{{
          way | listed }}{% endfor %}.{% if invites %}
          Pour gagner du temps, vous pouvez ajouter le détail de tout ce dont vous avez besoin.{% endif %}
      utter_sign_in_needs: {template: "Merci. Il me faut aussi : {{ lacking | listed }}."}
      utter_sign_in_failed: {template: "{{ reason or 'Désolé, aucun compte ne correspond à ces informations.' }}"}
      utter_sign_in_locked: Désolé, il y a eu trop de tentatives, je ne peux donc pas vous identifier dans cette conversation.
      utter_call_declined: Très bien, je n'ai rien fait.
      utter_call_done: C'est fait.
      utter_missing_params: {template: "Pour cela, il me faut : {{ std.missing_params | listed }}."}
      utter_invalid_params: {template: "Désolé, je ne peux pas utiliser ceci : {{ std.invalid_params | list | listed }}. Pouvez-vous vérifier ?"}
      utter_source:
        template: >-
          Vous en saurez plus dans {% for each in titles %}« {{ each }} »{{ "" if loop.last else " et " }}{% endfor %}.
      utter_identity_needed: Désolé, je ne peux le faire qu'une fois votre identité vérifiée.
      utter_no_options: Désolé, il n'y a aucun choix disponible.
      utter_not_an_option: Désolé, cela ne fait pas partie des choix.
      utter_no_option_fits: Je n'ai rien trouvé de tel parmi ces choix.
      utter_only_option: "Il n'y a qu'un seul choix : {choice}."
      utter_need_part: "Pour {whose}, il me faut aussi ceci : {field}."
      utter_need_field: {template: "{% if is_question %}{{ field }}{% else %}Merci de m'indiquer : {{ field }}.{% endif %}"}
      utter_interview_opening: {template: "Bonjour, je suis {{ std.agent.name }}. J'ai quelques questions à vous poser."}
      utter_interview_more: Souhaitez-vous ajouter quelque chose ?
      utter_interview_closing: Merci, c'est tout pour le moment.
      utter_review_card: "{card.title} : on garde ceci, ou je réessaie ?"
      utter_review_card_auto: "{card.title} : je l'utiliserai dans {seconds} secondes, sauf si vous m'arrêtez."
      utter_card_declined: Je ne l'ai pas utilisé. Vous pouvez demander une autre version, me donner la vôtre, ou passer.
      utter_undo_incomplete: Je n'ai pas pu tout annuler, je l'ai donc signalé à un conseiller.
      utter_review_mode:
        template: "{{ 'Les propositions réversibles sont désormais acceptées automatiquement.' if auto else 'Chaque proposition attend désormais votre décision.' }}"
      utter_note_accepted: accepté
      utter_note_skipped: passé
      utter_button_accept: Accepter
      utter_button_regenerate: Autre version
      utter_button_same: Comme la dernière fois
      utter_button_again: "Comme la dernière fois : {flow}"
      utter_same_as_last_time: {template: "Comme la dernière fois : {{ choices | join(', ') }} ?"}
      utter_using_last_choices: {template: "Comme la dernière fois : {{ choices | join(', ') }}. Dites-moi s'il faut changer quelque chose."}
      utter_option_gone: "Votre choix précédent n'est plus disponible : {choice}."
      utter_need_item: Pour l'instant j'ai {items}, et il m'en faut au moins {least}. Que dois-je ajouter ?
      utter_no_such_item: Désolé, je ne sais pas de quel élément de la liste vous parlez.
      utter_settled_done: "Un conseiller a vérifié la demande qui était incertaine. Elle a bien abouti."
      utter_settled_not_done: "Un conseiller a vérifié la demande qui était incertaine. Elle n'a pas abouti, vous pouvez donc la refaire."
      utter_ask_is_urgent: "Par précaution, je dois vous poser la question. {context.asks}"
      utter_which_reading:
        template: "Voulez-vous dire {{ readings | listed('or') }} ({{ label }}) ?"
      utter_field_range_rejection: "Désolé, il me faut un seul nombre entre {slot.min_value} et {slot.max_value} ({label})."
      utter_part_not_noted: "Je n'ai pas noté « {words} », car je ne peux suivre qu'une chose à la fois."
      utter_no_items: "aucun"
      utter_card_not_used: "{title} : je ne l'ai pas encore utilisé, car il me faut d'abord un oui clair."
      utter_card_reopened: "{card.title} : voici ce que vous aviez accepté. Gardez-le, ou dites-moi quoi modifier."
      utter_card_restored: "{card.title} : retour à la version {card.version}."
      utter_card_undone: "{title} : c'est annulé."
      utter_card_dropped: "{title} : je l'ai retiré. Le reste est conservé."
      utter_card_abandoned: "{title} : cela ne s'applique plus, je l'ai donc annulé."
      utter_card_later: "{title} : c'est noté pour le moment venu."
      utter_cards_left: "D'accord, j'en reste là."
      utter_nothing_to_undo: "Il n'y a rien que je puisse annuler."
      utter_no_such_card:
        template: "Désolé, je ne sais pas de quelle partie vous parlez.{% if titles %} Il y a {{ titles | listed }}.{% endif %}"
      utter_no_such_version:
        template: "{{ title }} : {% if count > 1 %}je n'ai que les versions 1 à {{ count }}{% else %}c'est la seule version{% endif %}."
      utter_ask_cancel_confirmed:
        template: "Si nous arrêtons, vous perdrez votre travail sur {{ context.titles | listed }}. Arrêter quand même ?"
      utter_button_previous: "Version précédente"
      utter_button_undo: "Défaire"
      utter_button_reopen: "Rouvrir {title}"
