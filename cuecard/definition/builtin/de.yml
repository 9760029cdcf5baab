# German, in the formal "Sie". Model-written, and not checked by a native speaker.
languages:
  de:
    words:
      yes: ja
      no: nein
      guest: Gast
      unnamed: Angabe
      assistant: Ihr Assistent
      task: Ihr Anliegen
      nothing: keine
      open: "In Bearbeitung: {}."
      done: "Soeben ausgeführt: {}."
      ended: "Soeben beendet: {}."
      slots: "Erfasst: {}."
      said: "Zuletzt geschrieben: {}"

    names:
      email: E-Mail-Adresse
      phone: Telefonnummer
      name: Name
      full_name: vollständiger Name
      first_name: Vorname
      last_name: Nachname
      date_of_birth: Geburtsdatum
      address: Adresse
      street: Straße
      city: Ort
      country: Land
      zip: Postleitzahl
      zip_code: Postleitzahl
      account: Konto
      order: Bestellung
      item: Artikel
      code: Code
      amount: Betrag
      price: Preis
      quantity: Menge
      date: Datum
      day: Tag
      time: Uhrzeit
      reason: Grund
      pending: offen
      confirmed: bestätigt
      shipped: versandt
      delivered: zugestellt
      cancelled: storniert

    acts:
      yes: |
        ja, jawohl, jo, jep, ok, okay, klar, na klar, alles klar, natürlich, selbstverständlich, auf jeden Fall, (sehr|) (gern|gerne), 👍, 👌, ✅
        (ganz|) genau, (das|alles|) stimmt, (das ist|ist|alles|) (richtig|korrekt), perfekt, prima, super, sehr gut, (ich bin|) einverstanden, (geht|) in Ordnung
        (ich|) bestätige, bestätigen, bestätigt, akzeptieren, (machen Sie|mach) das, nur zu, los geht's, kein Problem
      agreeable: (das|) passt (so|), alles gut, gut
      no: |
        nein, nee, nö, (natürlich|lieber|bitte|doch|sicher) nicht, auf (gar|) keinen Fall, keinesfalls, (das|) stimmt nicht, (das ist|) falsch, 👎, ❌
        nicht (richtig|korrekt|einverstanden), (sonst|weiter) nichts
      cancel: abbrechen, Abbruch, ich (möchte|will) abbrechen, stopp, stop, aufhören, (vergiss|vergessen Sie) es, (lass|lassen Sie) es, ich habe es mir anders überlegt
      skip: (Frage|) überspringen, nächste Frage, keine Angabe, (das|) möchte ich nicht sagen
      repeat: wiederholen, wie bitte, können Sie das wiederholen, kannst du das wiederholen
      person: |
        (ich möchte|ich will|) mit (einem Menschen|einem Mitarbeiter|einer Person|jemandem|einem Berater) (sprechen|reden)
        (einen|) (Mitarbeiter|Berater), verbinden Sie mich mit einem (Mitarbeiter|Menschen)
      thanks: danke, danke (schön|sehr|Ihnen|dir), dankeschön, (vielen|besten|herzlichen) Dank, danke für (Ihre|die|deine) Hilfe
      greeting: hallo, hi, guten (Tag|Morgen|Abend), grüß Gott, grüezi, moin
      goodbye: tschüss, tschüs, auf Wiedersehen, bis (bald|dann), schönen Tag noch, das (war's|war alles|wäre alles|ist alles)
      courtesy: bitte, dann, 🙏, 😊
      auto: automatischer Modus, automatisch übernehmen
      manual: manueller Modus

    consent:
      assent: |
        jaa*, jup, jap, joa, doch, gut, schön, toll, top, wunderbar, ausgezeichnet, bestens, sicher, freilich, unbedingt, absolut, exakt, abgemacht, gebongt, recht, meinetwegen, von mir aus
        stimm*, pass*, bestätig*, akzeptier*, zustimm*, genehmig*, freigeb*, Freigabe, Zustimmung, Einverständnis, grünes Licht, geht klar
        mach*, tun, tu, los*, weiter*, fortfahren, fort, ausführ*, durchführ*, führ*, send*, absend*, schick*, abschick*, überweis*, buch*, bestell*, zahl*, bezahl*, erledig*, raus damit, ab damit, her damit, nehm*
        warum nicht, keine (Einwände|Änderung*), nichts (dagegen|zu ändern|ändern), spricht nichts dagegen
      negator: nicht, nie, niemals, kein*, nichts
      wait: |
        warte, warten Sie, (einen|) (Moment|Augenblick), noch nicht, nicht (jetzt|sicher), jetzt nicht, später, vielleicht, aber (erst|zuerst|vorher)
        überleg*, nachdenken, ich muss (erst|noch|zuerst), (lass|lassen Sie) mich (erst|kurz|noch)
      condition: wenn, nur wenn, falls, sofern, solange, vorausgesetzt, unter (der|einer) Bedingung, es sei denn, erst wenn, sobald
      undo: cancel*, storn*, kündig*, lösch*, sperr*, absag*
      contrast: aber, allerdings, jedoch, außer
      change: lieber, statt, stattdessen, anstatt, änder*, ich meinte, eigentlich
      also: und, außerdem, übrigens, noch (etwas|was|eine Frage), danach
      question: wie (viel|lange), warum, wieso, sagen Sie mir
      small: der, die, das, den, dem, ein, eine, es, ich, Sie, mir, ist, sind, an, auf, für, am, um, zu, so, mal, noch, ab, ach, äh, also
      neutral: wenn (möglich|es geht|nötig|es sein muss|Sie meinen), falls (möglich|nötig), auch wenn, nicht (schlecht|vergessen), keine (Eile|Sorge)

    replies:
      utter_greet: {template: "Guten Tag, ich bin {{ std.agent.name }}. Wie kann ich Ihnen helfen?"}
      utter_hello: Guten Tag.
      utter_welcome: Gern geschehen.
      utter_goodbye: Auf Wiedersehen und alles Gute.
      utter_closing_words: In Ordnung. Ich bin da, wenn Sie mich brauchen.
      utter_how_can_i_help: Was kann ich für Sie tun?
      utter_can_do_something_else:
        - text: Kann ich sonst noch etwas für Sie tun?
        - {text: "Sonst noch etwas?", condition: "{1 4 7} contains context.times"}
        - {text: "Brauchen Sie noch etwas?", condition: "{2 5 8} contains context.times"}
      utter_corrected_previous_input:
        template: >-
          In Ordnung, ich habe das geändert ({% for change in context.changes %}{{ change.label }}{{ "" if change.is_long is defined
          and change.is_long else ": " ~ change.value }}{{ ")." if loop.last else "; " }}{% endfor %}
      utter_values_to_check: Das prüfe ich, sobald wir so weit sind ({label}).
      utter_values_noted:
        template: >-
          Das habe ich notiert ({% for each in context.noted %}{{ each.label }}{{ ": " ~ each.value if each.value else "" }}{{
          ")." if loop.last else "; " }}{% endfor %}
      utter_already_done:
        template: >-
          Das wurde leider schon ausgeführt und lässt sich hier nicht mehr ändern. Sie können eine neue Anfrage stellen oder {%
          if context.can_hand_over is defined and context.can_hand_over %}nach einem Mitarbeiter fragen.{% else %}sich dazu direkt an uns wenden.{% endif %}
      utter_ask_value_is_right: "{context.value}, ist das richtig?"
      utter_ask_slot_is_right: "Ich habe {context.shown} notiert ({context.label}). Ist das richtig?"
      utter_ask_change_is_right: "Bisher hatte ich {context.old} notiert ({context.label}). Meinen Sie {context.shown}?"
      utter_value_not_caught: Das habe ich leider nicht verstanden ({label}) und deshalb nicht geändert.
      utter_flow_continue_interrupted: "Zurück zum Thema: {context.previous_flow_name}."
      utter_flow_cancelled_rasa: "In Ordnung, damit mache ich nicht weiter ({context.canceled_name})."
      utter_one_at_a_time:
        template: >-
          Ich erledige eins nach dem anderen.{% if first %} Zuerst: {{ first }}.{% endif %}
      utter_flow_next: "Als Nächstes: {flow_name}."
      utter_nothing_to_cancel: Es läuft gerade nichts, was ich abbrechen könnte.
      utter_clarification_options_rasa: "Ich möchte sichergehen. Meinen Sie: {context.clarification_options}?"
      utter_clarification_no_options_rasa: Können Sie mir etwas genauer sagen, was Sie brauchen?
      utter_question_skipped: Kein Problem, das überspringen wir.
      utter_skip_question_answer:
        template: >-
          {% if context.label is defined %}Ich brauche noch eine Angabe ({{ context.label }}). {% endif
          %}Ohne diese Angabe kann ich leider nicht weitermachen. Sagen Sie „abbrechen“, wenn Sie aufhören möchten.
      utter_human_handoff: Ich verbinde Sie mit jemandem, der unser Gespräch einsehen kann.
      utter_human_handoff_not_available: Leider ist gerade niemand erreichbar. Ich helfe Ihnen, so gut ich kann.
      utter_handed_back: {template: "Hier ist wieder {{ std.agent.name }}."}
      utter_ask_rephrase: Das habe ich leider nicht verstanden. Können Sie es anders formulieren?
      utter_need_clear_yes: Ich habe noch nichts ausgeführt, weil ich zuerst ein klares Ja brauche.
      utter_ask_what_is_wrong: Sagen Sie mir, was ich ändern soll, oder „nein“, um aufzuhören.
      utter_cannot_handle: Dabei kann ich leider nicht helfen.
      utter_no_relevant_answer_found: Darauf weiß ich leider keine Antwort.
      utter_part_unanswered:
        template: >-
          {% if which == "other" %}Ihre andere Frage kann ich leider nicht beantworten.{%
          elif which == "only" %}Ihre Frage kann ich leider nicht beantworten.{%
          elif parts %}Sie haben gefragt: {% for each in parts %}„{{ each }}“{{ "" if loop.last else " und " }}{% endfor %}. Das weiß ich leider nicht.{%
          else %}Bei einem Teil Ihrer Nachricht kann ich leider nicht helfen.{% endif %}
      utter_partly_answered: Mehr weiß ich dazu leider nicht.
      utter_part_not_done: "Dabei kann ich gerade leider nicht helfen: {context.part}."
      utter_no_knowledge_base: Das kann ich leider nirgends nachschlagen.
      utter_refused: Das kann ich leider nicht tun.
      utter_internal_error_rasa: Entschuldigung, bei mir ist etwas schiefgegangen. Bitte versuchen Sie es noch einmal.
      utter_not_done: Das hat leider nicht geklappt.
      utter_outcome_unknown: >-
        Entschuldigung, etwas ist schiefgegangen, und ich weiß nicht, ob es ausgeführt wurde. Bitte versuchen Sie es nicht erneut:
        Ich habe es zur Prüfung weitergegeben.
      utter_waiting: Das muss zuerst genehmigt werden. Ich mache weiter, sobald eine Antwort vorliegt.
      utter_still_waiting: >-
        Ich warte noch auf die Genehmigung Ihrer letzten Anfrage und kann bis dahin keine weitere Nachricht bearbeiten.
        Bitte senden Sie diese danach noch einmal.
      utter_passed_over: Eine Ihrer Nachrichten kam, während ich beschäftigt war, und ich habe sie nicht gelesen. Bitte senden Sie sie bei Bedarf erneut.
      utter_error_after_write: Es wurde ausgeführt, aber danach ist bei mir etwas schiefgegangen. Sie müssen es nicht wiederholen.
      utter_error_midway: Entschuldigung, bei mir ist etwas schiefgegangen, deshalb höre ich hier auf. Was bereits erledigt wurde, bleibt bestehen.
      utter_user_input_empty_error_rasa: Ihre Nachricht ist leer angekommen.
      utter_user_input_too_long_error_rasa: Diese Nachricht ist zu lang für mich. Bitte bleiben Sie unter {context.info.max_characters} Zeichen.
      utter_stuck:
        template: >-
          Wir kommen leider nicht weiter. {% if context.busy %}Sie können „abbrechen“ sagen{% elif context.choices %}Sie können
          eine dieser Möglichkeiten wählen{% else %}Sie können mich etwas anderes fragen{% endif %}{% if context.can_hand_over %} oder nach einem Mitarbeiter fragen{% endif %}.
      utter_button_cancel: Abbrechen
      utter_button_skip: Überspringen
      utter_button_person: Mit einem Mitarbeiter sprechen
      utter_restart: Fangen wir von vorn an.
      utter_inform_code_change: "Bei uns hat sich etwas geändert, deshalb muss ich dies noch einmal durchgehen: {context.flow_name}."
      utter_boolean_slot_rejection: Entschuldigung, ich brauche ein Ja oder ein Nein.
      utter_float_slot_rejection: Entschuldigung, ich brauche eine Zahl ({label}).
      utter_int_slot_rejection: Entschuldigung, ich brauche eine ganze Zahl ({label}).
      utter_categorical_slot_rejection: {template: "Möglich ist leider nur {{ slot.values | listed('or') }} ({{ label }})."}
      utter_ambiguous_slot_rejection: {template: "Das könnte {{ readings | listed('or') }} bedeuten."}
      utter_range_slot_rejection:
        template: >-
          Entschuldigung, der Wert muss {% if slot.min_value is not none %}mindestens {{ slot.min_value }}{{
          " und " if slot.max_value is not none else "" }}{% endif %}{% if slot.max_value is not none %}höchstens {{
          slot.max_value }}{% endif %} sein ({{ label }}).
      utter_list_slot_rejection: Entschuldigung, ich kann {slot.min_items} bis {slot.max_items} Einträge annehmen ({label}).
      utter_slot_rejection: Das ist leider nicht gültig ({label}).
      utter_email_slot_rejection: Entschuldigung, ich brauche eine E-Mail-Adresse, etwa vorname@beispiel.de.
      utter_phone_slot_rejection: Diese Telefonnummer ist leider nicht gültig. Bitte prüfen Sie sie und ergänzen Sie bei einer ausländischen Nummer die Ländervorwahl.
      utter_name_slot_rejection: Entschuldigung, ich brauche den Namen der Person.
      utter_money_slot_rejection: Entschuldigung, ich brauche genau einen Geldbetrag ({label}).
      utter_currency_slot_rejection:
        template: >-
          {% if slot.currencies %}Entschuldigung, ich brauche den Betrag in {{ slot.currencies | listed('or') }}.{% else %}Ich erkenne
          die Währung leider nicht. Bitte nennen Sie den Betrag mit dem vollen Namen oder dem Kürzel der Währung.{% endif %}
      utter_pattern_slot_rejection:
        template: "Das ist leider nicht gültig ({{ label }}).{% if slot.example %} Es sollte etwa so aussehen: {{ slot.example }}.{% endif %}"
      utter_not_done_yet: {template: "Bisher wurde nichts {{ 'weiter ' if more else '' }}ausgeführt."}
      utter_yes_too_early: Dieses Ja galt vielleicht einer früheren Frage, deshalb habe ich dies noch nicht ausgeführt.
      utter_button_out_of_date: Diese Schaltfläche ist nicht mehr gültig.
      utter_values_changed: Die Angaben haben sich seit meiner Frage geändert, deshalb frage ich noch einmal.
      utter_flow_expired:
        template: >-
          Da einige Zeit vergangen ist, habe ich {% if context.flow_name %}dies beendet: {{ context.flow_name }}{% else %}die letzte Anfrage beendet{% endif %}.{%
          if context.kept %} Was bereits erledigt ist, bleibt bestehen.{% endif %}{%
          if context.unsaved %} Nicht gespeichert: {{ context.unsaved }}.{% endif %}
      utter_secret_forgotten: Zu Ihrer Sicherheit speichere ich vertrauliche Angaben nur kurz, deshalb muss ich einen Schritt zurückgehen.
      utter_inform_flow_gone: "Bei uns hat sich etwas geändert, deshalb musste ich dies beenden: {context.flow_name}."
      utter_ask_call_confirmed:
        template: >-
          Soll ich das ausführen: {{ context.title }}{% for name, value in context.shown %}{{ " (" if loop.first else "; " }}{{
          name }}: {{ value }}{{ ")" if loop.last else "" }}{% endfor %}?
      utter_confirm_calls:
        template: |-
          {% if context.is_own %}{{ context.lines[0] }}{% else %}
          Das werde ich tun:
          {% for line in context.lines %}
          {{ loop.index ~ ". " if loop.length > 1 else "" }}{{ line }}
          {% endfor %}
          Soll ich das ausführen?{% endif %}
      utter_call_line:
        template: |-
          {{ call.title[0] | upper }}{{ call.title[1:] }}
          {% for name, value in call.shown %}
             - {{ name }}: {{ value }}
          {% endfor %}
          {% if call.note %}   - {{ call.note }}{% endif %}
      utter_call_alternatives:
        template: |-
          Für eine dieser Alternativen antworten Sie „Ja, mit“ und Ihrer Wahl:
          {% for line in lines %}
             - {{ line }}
          {% endfor %}
      utter_call_summary: {template: "{{ call.title }}{% if call.subject %} ({{ call.subject }}){% endif %}"}
      utter_call_made: "Erledigt: {call}."
      utter_call_not_made: "Nicht erledigt: {call}."
      utter_call_unknown: "Ich weiß nicht, ob dies ausgeführt wurde: {call}. Bitte versuchen Sie es nicht erneut: Ich habe es zur Prüfung weitergegeben."
      utter_calls_not_tried: {template: "Deshalb habe ich dort aufgehört und dies nicht ausgeführt: {{ calls | join('; ') }}."}
      utter_calls_left_out: {template: "Ausgelassen: {{ calls | join('; ') }}."}
      utter_nothing_changed: Ich habe nichts geändert.
      utter_could_not_finish: Das konnte ich leider nicht klären. Können Sie mir eins nach dem anderen sagen?
      utter_model_needed: Dafür brauche ich ein Sprachmodell, und es ist keines eingerichtet.
      utter_button_only: "Nur {number}"
      utter_ask_sign_in:
        template: >-
          Zuerst muss ich wissen, wer Sie sind. Bitte nennen Sie mir: {% for way in ways %}{{ "" if loop.first else "; oder " }}{{
          way | listed }}{% endfor %}.{% if invites %}
          Um Zeit zu sparen, können Sie gleich alle Anliegen mit den Einzelheiten nennen.{% endif %}
      utter_sign_in_needs: {template: "Danke. Ich brauche außerdem: {{ lacking | listed }}."}
      utter_sign_in_failed: {template: "{{ reason or 'Mit diesen Angaben finde ich leider kein Konto.' }}"}
      utter_sign_in_locked: Es gab leider zu viele Versuche, deshalb kann ich Sie in diesem Gespräch nicht anmelden.
      utter_call_declined: In Ordnung, ich habe nichts ausgeführt.
      utter_call_done: Das ist erledigt.
      utter_missing_params: {template: "Dafür brauche ich: {{ std.missing_params | listed }}."}
      utter_invalid_params: {template: "Das kann ich leider nicht verwenden: {{ std.invalid_params | list | listed }}. Können Sie es prüfen?"}
      utter_source:
        template: >-
          Mehr dazu finden Sie unter {% for each in titles %}„{{ each }}“{{ "" if loop.last else " und " }}{% endfor %}.
      utter_identity_needed: Das kann ich leider erst tun, wenn Sie angemeldet sind.
      utter_no_options: Es steht leider nichts zur Auswahl.
      utter_not_an_option: Das steht leider nicht zur Auswahl.
      utter_no_option_fits: Das konnte ich keiner dieser Möglichkeiten zuordnen.
      utter_only_option: "Es gibt nur eine Möglichkeit: {choice}."
      utter_need_part: "Für {whose} brauche ich außerdem: {field}."
      utter_need_field: {template: "{% if is_question %}{{ field }}{% else %}Bitte nennen Sie mir: {{ field }}.{% endif %}"}
      utter_interview_opening: {template: "Guten Tag, ich bin {{ std.agent.name }}. Ich habe ein paar Fragen an Sie."}
      utter_interview_more: Möchten Sie noch etwas ergänzen?
      utter_interview_closing: Vielen Dank, das ist vorerst alles.
      utter_review_card: "{card.title}: übernehmen, oder soll ich es noch einmal versuchen?"
      utter_review_card_auto: "{card.title}: Ich übernehme das in {seconds} Sekunden, wenn Sie mich nicht stoppen."
      utter_card_declined: Ich habe es nicht übernommen. Sie können eine andere Fassung bekommen, mir Ihre eigene geben oder es überspringen.
      utter_undo_incomplete: Ich konnte nicht alles rückgängig machen und habe es deshalb weitergegeben.
      utter_review_mode:
        template: "{{ 'Vorschläge, die sich rückgängig machen lassen, werden jetzt automatisch übernommen.' if auto else 'Jeder Vorschlag wartet jetzt auf Ihre Entscheidung.' }}"
      utter_note_accepted: übernommen
      utter_note_skipped: übersprungen
      utter_button_accept: Übernehmen
      utter_button_regenerate: Neue Fassung
      utter_button_same: Wie beim letzten Mal
      utter_button_again: "Wie beim letzten Mal: {flow}"
      utter_same_as_last_time: {template: "Wie beim letzten Mal: {{ choices | join(', ') }}?"}
      utter_using_last_choices: {template: "Wie beim letzten Mal: {{ choices | join(', ') }}. Sagen Sie mir, wenn sich etwas ändern soll."}
      utter_option_gone: "Ihre frühere Wahl ist nicht mehr verfügbar: {choice}."
      utter_need_item: Bisher habe ich {items} und brauche mindestens {least}. Was soll ich hinzufügen?
      utter_no_such_item: Ich erkenne leider nicht, welchen Eintrag der Liste Sie meinen.
      utter_settled_done: "Die unklare Anfrage wurde geprüft. Sie wurde ausgeführt."
      utter_settled_not_done: "Die unklare Anfrage wurde geprüft. Sie wurde nicht ausgeführt, Sie können sie also erneut stellen."
      utter_ask_is_urgent: "Sicherheitshalber muss ich nachfragen. {context.asks}"
      utter_which_reading:
        template: "Meinen Sie {{ readings | listed('or') }} ({{ label }})?"
      utter_field_range_rejection: "Entschuldigung, ich brauche eine Zahl von {slot.min_value} bis {slot.max_value} ({label})."
      utter_part_not_noted: "„{words}“ habe ich nicht aufgenommen, da ich nur eins nach dem anderen bearbeiten kann."
      utter_no_items: "keine"
      utter_card_not_used: "{title}: Ich habe es noch nicht übernommen, weil ich zuerst ein klares Ja brauche."
      utter_card_reopened: "{card.title}: Das hatten Sie übernommen. Behalten Sie es, oder sagen Sie mir, was ich ändern soll."
      utter_card_restored: "{card.title}: zurück zu Fassung {card.version}."
      utter_card_undone: "{title}: Ich habe das zurückgenommen."
      utter_card_dropped: "{title}: Ich habe es weggelassen. Der Rest bleibt."
      utter_card_abandoned: "{title}: Das gilt nicht mehr, deshalb habe ich es zurückgenommen."
      utter_card_later: "{title}: notiert, für später."
      utter_cards_left: "In Ordnung, ich belasse es dabei."
      utter_nothing_to_undo: "Es gibt nichts, was ich rückgängig machen kann."
      utter_no_such_card:
        template: "Ich erkenne leider nicht, welchen Teil Sie meinen.{% if titles %} Es gibt {{ titles | listed }}.{% endif %}"
      utter_no_such_version:
        template: "{{ title }}: {% if count > 1 %}Es gibt nur die Fassungen 1 bis {{ count }}{% else %}Das ist die einzige Fassung{% endif %}."
      utter_ask_cancel_confirmed:
        template: "Wenn wir aufhören, geht Ihre Arbeit an {{ context.titles | listed }} verloren. Trotzdem abbrechen?"
      utter_button_previous: "Vorherige Fassung"
      utter_button_undo: "Rückgängig"
      utter_button_reopen: "{title} erneut öffnen"
