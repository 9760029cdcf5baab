# Japanese, in the polite style of customer service. Model-written, and not checked by a native speaker.
languages:
  ja:
    words:
      yes: はい
      no: いいえ
      guest: ゲスト
      unnamed: 内容
      assistant: アシスタント
      task: お手続き
      nothing: なし
      comma: 、
      between: ／
      pair: "{}：{}"
      about: "{}（{}）"
      open: 対応中：{}。
      done: 実行済み：{}。
      ended: 終了：{}。
      slots: 伺った内容：{}。
      said: お客様の直近の発言：{}

    names:
      email: メールアドレス
      phone: 電話番号
      name: お名前
      full_name: 氏名
      first_name: 名
      last_name: 姓
      date_of_birth: 生年月日
      address: 住所
      street: 番地
      city: 市区町村
      country: 国
      zip: 郵便番号
      zip_code: 郵便番号
      account: 口座
      order: ご注文
      item: 商品
      code: 番号
      amount: 金額
      price: 価格
      quantity: 数量
      date: 日付
      day: 日にち
      time: 時刻
      reason: 理由
      pending: 処理待ち
      confirmed: 確定済み
      shipped: 発送済み
      delivered: 配達済み
      cancelled: キャンセル済み

    acts:
      yes: |
        はい, ええ, うん, (ok|オーケー|オッケー)(です|), 了解(です|しました|), 承知(しました|いたしました), もちろん(です|), ぜひ, 👍, 👌, ✅, ⭕
        そうです, その(通り|とおり)(です|), (合って|あって)(います|ます|る), 正しいです, (間違い|問題)(ありません|ないです|ない|なし|ございません)
        (それで|これで|その内容で|この内容で|そのまま|)(よろしく|)(お願い|おねがい)(します|いたします|致します)
        (それで|これで|その内容で)(いい|良い|大丈夫|結構|ok)(です|), (進めて|確定して|実行して)(ください|下さい|), 確定(します|), 同意します, 承認(します|)
      agreeable: (いい|良い|大丈夫)です, (構い|かまい)ません
      no: |
        いいえ, いえ, いや, ううん, (違い|ちがい)ます, 違う, (だめ|ダメ)(です|), (いり|要り)ません, いらない(です|), 不要(です|), 間違って(います|ます), 👎, ❌
        (特に|他には|ほかには|もう)(ありません|ないです)
      cancel: |
        (やっぱり|やはり|)(キャンセル|中止)(します|して|してください|で|), (やっぱり|やはり|)(やめ|止め)(ます|る|て|てください|ておきます|ときます), ストップ
      skip: スキップ(します|して|してください|), (飛ばして|とばして)(ください|), 答えたくありません, 次の質問へ
      repeat: もう一度(言って|言ってください), 繰り返して(ください|)
      person: |
        (オペレーター|オペレータ|担当者|スタッフ|人間|人)(と話したい|と話したいです|に代わって|に代わってください|につないで|につないでください|に繋いでください)
        オペレーター, 担当者, (オペレーター|担当者)をお願いします
      thanks: (どうも|)(ありがとう|有難う)(ございます|ございました|), 助かりました, 助かります
      greeting: こんにちは, こんばんは, おはよう(ございます|), はじめまして, もしもし
      goodbye: さようなら, さよなら, 失礼します, またね, 以上です
      courtesy: では, じゃあ, それでは, 🙏, 😊
      auto: 自動モード
      manual: 手動モード

    consent:
      assent: |
        いい, 良い, よい, よろしい, 大丈夫, だいじょうぶ, 結構, けっこう, (構い|かまい)ません, (構わ|かまわ)ない, 完璧, ばっちり, バッチリ, 最高, りょ, おけ, はーい, どうぞ, 是非
        お願い, おねがい, よろしく, 宜しく, 頼, たのむ, ください, 下さい, ちょうだい, ほしい, 欲しい, しましょう, ましょう, します, して, やって, ちゃって, といて, ゴー
        (わか|分か)(りました|った), 了承, 承知, 承諾, 同意, 賛成, 確認しました, 決定, 決まり, 決め, 進め, 続け, 実行, 手配, 合って, あって, 正し, 通り, とおり, そう, それで, これで, そのまま
        (相違|異存|異論|変更|修正|差し支え|問題|間違い)(は|も|)(ありません|ございません|ない|なし)
      negator: ない, なく, ません, ず, やめ, 止め, 待った
      wait: |
        待って, まって, お待ち, 保留, 後で, あとで, 後ほど, また今度, まだ, たぶん, 多分, かも, 迷, その前に, 先に(確認|教え|聞)
        (考え|検討し|相談し|確認し)(ます|てから|たい|てみ), (考え|検討|確認|相談)させて
      condition: もし, 条件
      condition_end: なら, ならば, れば, たら, 場合(は|のみ|に限り|だけ), 限り
      undo: cancel*, キャンセル, 取り消, 取消, 解約, 退会, 削除, 停止
      contrast: でも, けど, けれど, ただし, ただ, しかし, ですが
      change: ではなく, じゃなく, に(変更|変え|して), やっぱり, やはり, 代わりに
      also: あと, それと, それから, ところで, ついでに, ちなみに, また, 追加で
      question: ですか, ますか, でしょうか, ませんか, かな, っけ, いくら, 教えて
      small: です, ます, は, が, を, に, で, と, の, も, へ, ね, よ, な, か, だ, し, て, ら, わ, さ, あ, お, ご, く, それ, これ, その, この, ちょっと
      neutral: (でき|出来|よけ|よろしけ|可能であ)れば, 可能なら, (でき|よかっ|でし)たら, それなら, さようなら, 必ず, まず, とりあえず, すみません, すいません, 申し訳(ありません|ない), いつでも

    replies:
      utter_greet: {template: "こんにちは、{{ std.agent.name }}です。ご用件をお伺いします。"}
      utter_hello: こんにちは。
      utter_welcome: どういたしまして。
      utter_goodbye: ご利用ありがとうございました。
      utter_closing_words: かしこまりました。またいつでもお声がけください。
      utter_how_can_i_help: どのようなご用件でしょうか？
      utter_can_do_something_else:
        - text: ほかにお手伝いできることはございますか？
        - {text: "ほかにご用件はございますか？", condition: "{1 4 7} contains context.times"}
        - {text: "ほかにも何かございますか？", condition: "{2 5 8} contains context.times"}
      utter_corrected_previous_input:
        template: >-
          かしこまりました。{% for change in context.changes %}{{ change.label }}を{{ "" if change.is_long is defined
          and change.is_long else "「" ~ change.value ~ "」に" }}{{ "変更しました。" if loop.last else "変更し、" }}{% endfor %}
      utter_values_to_check: "{label}は後ほど確認いたします。"
      utter_values_noted:
        template: >-
          {% for each in context.noted %}{{ each.label }}{{ "「" ~ each.value ~ "」" if each.value else "" }}{{
          "を承りました。" if loop.last else "、" }}{% endfor %}
      utter_already_done:
        template: >-
          申し訳ございません。すでに完了しているため、こちらでは変更できません。新しくお申し込みいただくか、{%
          if context.can_hand_over is defined and context.can_hand_over %}担当者への取り次ぎをお申し付けください。{% else %}直接お問い合わせください。{% endif %}
      utter_ask_value_is_right: "「{context.value}」でよろしいでしょうか？"
      utter_ask_slot_is_right: "{context.label}は「{context.shown}」でよろしいでしょうか？"
      utter_ask_change_is_right: "{context.label}は「{context.old}」と伺っています。「{context.shown}」に変更しますか？"
      utter_value_not_caught: 申し訳ございません。{label}を読み取れなかったため、変更しておりません。
      utter_flow_continue_interrupted: "先ほどの「{context.previous_flow_name}」に戻ります。"
      utter_flow_cancelled_rasa: "かしこまりました。「{context.canceled_name}」を中止しました。"
      utter_one_at_a_time:
        template: >-
          順番に対応いたします。{% if first %}まずは「{{ first }}」です。{% endif %}
      utter_flow_next: "次は「{flow_name}」です。"
      utter_nothing_to_cancel: 現在、中止できるお手続きはございません。
      utter_clarification_options_rasa: "確認させてください。ご希望は{context.clarification_options}のどちらでしょうか？"
      utter_clarification_no_options_rasa: ご用件をもう少し詳しく教えていただけますか？
      utter_question_skipped: かしこまりました。この質問は省略します。
      utter_skip_question_answer:
        template: >-
          {% if context.label is defined %}このお手続きには{{ context.label }}が必要です。{% endif
          %}申し訳ございません。この情報がないと先に進めません。おやめになる場合は「キャンセル」とお伝えください。
      utter_human_handoff: 担当者におつなぎします。これまでのやり取りは担当者に引き継がれます。
      utter_human_handoff_not_available: 申し訳ございません。ただいま対応できる担当者がおりません。私ができる限りお手伝いします。
      utter_handed_back: {template: "ここからは再び{{ std.agent.name }}が承ります。"}
      utter_ask_rephrase: 申し訳ございません。うまく理解できませんでした。別の言い方でお願いできますか？
      utter_need_clear_yes: はっきりしたご了承をいただいていないため、まだ何も実行しておりません。
      utter_ask_what_is_wrong: 変更する箇所を教えてください。おやめになる場合は「いいえ」とお伝えください。
      utter_cannot_handle: 申し訳ございません。その件には対応できません。
      utter_no_relevant_answer_found: 申し訳ございません。その件についてはわかりかねます。
      utter_part_unanswered:
        template: >-
          {% if which == "other" %}もう一つのご質問については、申し訳ございませんが、わかりかねます。{%
          elif which == "only" %}ご質問については、申し訳ございませんが、わかりかねます。{%
          elif parts %}{% for each in parts %}「{{ each }}」{{ "" if loop.last else "" }}{% endfor %}とのお尋ねについては、申し訳ございませんが、わかりかねます。{%
          else %}一部の点については、申し訳ございませんが、わかりかねます。{% endif %}
      utter_partly_answered: 申し訳ございませんが、この件についてわかるのは以上です。
      utter_part_not_done: "申し訳ございません。「{context.part}」には、ただいま対応できません。"
      utter_no_knowledge_base: 申し訳ございません。お調べできる資料がございません。
      utter_refused: 申し訳ございません。そのご依頼はお受けできません。
      utter_internal_error_rasa: 申し訳ございません。こちらで問題が発生しました。もう一度お試しください。
      utter_not_done: 申し訳ございません。処理を完了できませんでした。
      utter_outcome_unknown: 申し訳ございません。問題が発生し、処理が完了したかどうか確認できません。担当者に確認を依頼しましたので、同じ操作は繰り返さないでください。
      utter_waiting: このお手続きには承認が必要です。回答があり次第、続けます。
      utter_still_waiting: 前回のご依頼の承認を待っているため、新しいメッセージをお受けできません。承認後にもう一度お送りください。
      utter_passed_over: 処理中に届いたメッセージを読めておりません。必要でしたら、もう一度お送りください。
      utter_error_after_write: 処理は完了しましたが、その後こちらで問題が発生しました。やり直していただく必要はございません。
      utter_error_midway: 申し訳ございません。こちらで問題が発生したため、ここで中断しました。完了済みの処理は有効です。
      utter_user_input_empty_error_rasa: メッセージが空のようです。
      utter_user_input_too_long_error_rasa: メッセージが長すぎます。{context.info.max_characters}文字以内でお願いします。
      utter_stuck:
        template: >-
          申し訳ございません。うまく進められないようです。{% if context.busy %}「キャンセル」とお伝えいただければ中止します。{% elif context.choices
          %}こちらからお選びください。{% else %}ほかのご用件でしたら承ります。{% endif %}{% if context.can_hand_over %}担当者におつなぎすることもできます。{% endif %}
      utter_button_cancel: キャンセル
      utter_button_skip: スキップ
      utter_button_person: 担当者と話す
      utter_restart: 最初からやり直します。
      utter_inform_code_change: "こちらで変更があったため、「{context.flow_name}」をもう一度確認させてください。"
      utter_boolean_slot_rejection: 恐れ入りますが、「はい」か「いいえ」でお答えください。
      utter_float_slot_rejection: 恐れ入りますが、{label}は数字でお答えください。
      utter_int_slot_rejection: 恐れ入りますが、{label}は整数でお答えください。
      utter_categorical_slot_rejection: {template: "恐れ入りますが、{{ label }}は{{ slot.values | listed('or') }}からお選びください。"}
      utter_ambiguous_slot_rejection: {template: "{{ readings | listed('or') }}のどちらとも受け取れます。"}
      utter_range_slot_rejection:
        template: >-
          恐れ入りますが、{{ label }}は{% if slot.min_value is not none %}{{ slot.min_value }}以上{% endif %}{%
          if slot.max_value is not none %}{{ slot.max_value }}以下{% endif %}でお願いします。
      utter_list_slot_rejection: 恐れ入りますが、{label}は{slot.min_items}件から{slot.max_items}件でお願いします。
      utter_slot_rejection: 恐れ入りますが、その{label}はお受けできません。
      utter_email_slot_rejection: 恐れ入りますが、正しいメールアドレスを教えてください。
      utter_phone_slot_rejection: 恐れ入りますが、電話番号が正しくないようです。ご確認のうえ、海外の番号でしたら国番号も付けてください。
      utter_name_slot_rejection: 恐れ入りますが、お名前を教えてください。
      utter_money_slot_rejection: 恐れ入りますが、{label}は金額をひとつだけお答えください。
      utter_currency_slot_rejection:
        template: >-
          {% if slot.currencies %}恐れ入りますが、金額は{{ slot.currencies | listed('or') }}でお願いします。{% else
          %}恐れ入りますが、通貨を特定できません。通貨の正式名称かコードを添えて金額をお知らせください。{% endif %}
      utter_pattern_slot_rejection:
        template: "恐れ入りますが、{{ label }}の形式が正しくないようです。{% if slot.example %}「{{ slot.example }}」のような形式でお願いします。{% endif %}"
      utter_not_done_yet: {template: "{{ 'これ以降の処理は' if more else '処理は' }}まだ実行しておりません。"}
      utter_yes_too_early: 先ほどのお返事は前の質問に対するものかもしれないため、まだ実行しておりません。
      utter_button_out_of_date: そのボタンは現在ご利用いただけません。
      utter_values_changed: お伺いした後に内容が変わりましたので、もう一度確認させてください。
      utter_flow_expired:
        template: >-
          しばらくお返事がなかったため、{% if context.flow_name %}「{{ context.flow_name }}」{% else %}前回のご依頼{% endif %}を終了しました。{%
          if context.kept %}完了済みの内容はそのまま有効です。{% endif %}{%
          if context.unsaved %}未保存：{{ context.unsaved }}。{% endif %}
      utter_secret_forgotten: 安全のため機密情報は長く保持しておりませんので、少し前に戻って確認させてください。
      utter_inform_flow_gone: "こちらで変更があったため、「{context.flow_name}」を中止しました。"
      utter_ask_call_confirmed:
        template: >-
          「{{ context.title }}」{% for name, value in context.shown %}{{ "（" if loop.first else "、" }}{{
          name }}：{{ value }}{{ "）" if loop.last else "" }}{% endfor %}を実行してよろしいでしょうか？
      utter_confirm_calls:
        template: |-
          {% if context.is_own %}{{ context.lines[0] }}{% else %}
          次の内容で承ります。
          {% for line in context.lines %}
          {{ loop.index ~ ". " if loop.length > 1 else "" }}{{ line }}
          {% endfor %}
          実行してよろしいでしょうか？{% endif %}
      utter_call_line:
        template: |-
          {{ call.title }}
          {% for name, value in call.shown %}
             - {{ name }}：{{ value }}
          {% endfor %}
          {% if call.note %}   - {{ call.note }}{% endif %}
      utter_call_alternatives:
        template: |-
          次の候補をご希望の場合は、「はい」と併せてお知らせください。
          {% for line in lines %}
             - {{ line }}
          {% endfor %}
      utter_call_summary: {template: "{{ call.title }}{% if call.subject %}（{{ call.subject }}）{% endif %}"}
      utter_call_made: 完了しました：{call}。
      utter_call_not_made: 実行できませんでした：{call}。
      utter_call_unknown: 完了したかどうか確認できません：{call}。担当者に確認を依頼しましたので、同じ操作は繰り返さないでください。
      utter_calls_not_tried: {template: "そこで中断したため、次の処理は実行しておりません：{{ calls | join('、') }}。"}
      utter_calls_left_out: {template: "次の処理は行いませんでした：{{ calls | join('、') }}。"}
      utter_nothing_changed: 何も変更しておりません。
      utter_could_not_finish: 申し訳ございません。うまく処理できませんでした。ひとつずつお伝えいただけますか？
      utter_model_needed: この件の対応には言語モデルが必要ですが、設定されておりません。
      utter_button_only: "{number}のみ"
      utter_ask_sign_in:
        template: >-
          はじめにご本人様の確認をいたします。{% for way in ways %}{{ "" if loop.first else "、または" }}{{
          way | listed }}{% endfor %}を教えてください。{% if invites %}ご用件の詳細もあわせてお知らせいただくと、早くご案内できます。{% endif %}
      utter_sign_in_needs: {template: "ありがとうございます。{{ lacking | listed }}も教えてください。"}
      utter_sign_in_failed: {template: "{{ reason or '申し訳ございません。その情報に一致するアカウントが見つかりません。' }}"}
      utter_sign_in_locked: 申し訳ございません。試行回数が上限に達したため、この会話ではご本人様の確認ができません。
      utter_call_declined: かしこまりました。何も実行しておりません。
      utter_call_done: 完了しました。
      utter_missing_params: {template: "お手続きのため、{{ std.missing_params | listed }}を教えてください。"}
      utter_invalid_params: {template: "恐れ入りますが、その{{ std.invalid_params | list | listed }}は使用できません。ご確認いただけますか？"}
      utter_source:
        template: >-
          詳しくは{% for each in titles %}「{{ each }}」{{ "" if loop.last else "" }}{% endfor %}をご覧ください。
      utter_identity_needed: 申し訳ございません。このお手続きにはご本人様の確認が必要です。
      utter_no_options: 申し訳ございません。お選びいただけるものがございません。
      utter_not_an_option: 恐れ入りますが、それは選択肢にございません。
      utter_no_option_fits: 該当する選択肢が見つかりませんでした。
      utter_only_option: お選びいただけるのは「{choice}」のみです。
      utter_need_part: "{whose}について、{field}も教えてください。"
      utter_need_field: {template: "{% if is_question %}{{ field }}{% else %}{{ field }}を教えてください。{% endif %}"}
      utter_interview_opening: {template: "こんにちは、{{ std.agent.name }}です。いくつか質問させてください。"}
      utter_interview_more: ほかに付け加えたいことはございますか？
      utter_interview_closing: ありがとうございました。質問は以上です。
      utter_review_card: "{card.title}：こちらを使いますか？それとも作り直しますか？"
      utter_review_card_auto: "{card.title}：お止めにならなければ、{seconds}秒後にこちらを使います。"
      utter_card_declined: こちらは使っておりません。別の案を作るか、ご自身の案をいただくか、スキップすることができます。
      utter_undo_incomplete: すべてを元に戻せなかったため、担当者に連絡しました。
      utter_review_mode:
        template: "{{ '元に戻せる案は、これから自動で採用します。' if auto else 'これからは、案ごとにご確認をお待ちします。' }}"
      utter_note_accepted: 採用
      utter_note_skipped: スキップ
      utter_button_accept: 採用する
      utter_button_regenerate: 作り直す
      utter_button_same: 前回と同じ
      utter_button_again: 前回と同じ：{flow}
      utter_same_as_last_time: {template: "前回と同じ（{{ choices | join('、') }}）でよろしいでしょうか？"}
      utter_using_last_choices: {template: "前回と同じ内容（{{ choices | join('、') }}）で進めます。変更があればお知らせください。"}
      utter_option_gone: 前回お選びいただいた「{choice}」は、現在ご利用いただけません。
      utter_need_item: ここまでに{items}を伺いました。{least}件以上必要です。何を追加しますか？
      utter_no_such_item: 恐れ入りますが、一覧のどれを指しているのかわかりませんでした。
      utter_settled_done: "確認中だったご依頼を担当者が確認しました。処理は完了しております。"
      utter_settled_not_done: "確認中だったご依頼を担当者が確認しました。処理は行われておりませんので、改めてお申し付けください。"
      utter_ask_is_urgent: "念のためお伺いします。{context.asks}"
      utter_which_reading:
        template: "{{ label }}は、{{ readings | listed('or') }}のどちらでしょうか？"
      utter_field_range_rejection: "恐れ入りますが、{label}は{slot.min_value}から{slot.max_value}までの数字ひとつでお答えください。"
      utter_part_not_noted: "一度にひとつずつしか承れないため、「{words}」は記録しておりません。"
      utter_no_items: "なし"
      utter_card_not_used: "{title}：はっきりしたご了承をいただいていないため、まだ使っておりません。"
      utter_card_reopened: "{card.title}：採用された内容はこちらです。このままにするか、変更点をお知らせください。"
      utter_card_restored: "{card.title}：第{card.version}案に戻しました。"
      utter_card_undone: "{title}：取り消しました。"
      utter_card_dropped: "{title}：除外しました。ほかはそのままです。"
      utter_card_abandoned: "{title}：該当しなくなったため、取り消しました。"
      utter_card_later: "{title}：承りました。その段階で反映します。"
      utter_cards_left: "かしこまりました。ここまでにします。"
      utter_nothing_to_undo: "元に戻せるものはございません。"
      utter_no_such_card:
        template: "恐れ入りますが、どの部分のことかわかりませんでした。{% if titles %}{{ titles | listed }}がございます。{% endif %}"
      utter_no_such_version:
        template: "{{ title }}：{% if count > 1 %}第1案から第{{ count }}案までしかございません{% else %}案はこちらのみです{% endif %}。"
      utter_ask_cancel_confirmed:
        template: "中止すると、{{ context.titles | listed }}の作業内容は失われます。中止しますか？"
      utter_button_previous: "前の案"
      utter_button_undo: "元に戻す"
      utter_button_reopen: "{title}を見直す"
