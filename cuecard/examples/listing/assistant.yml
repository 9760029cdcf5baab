name: 小旅
description: 旅游商家的助手，帮商家发布新的旅游商品，或优化已上架商品的标题、描述、行程和价格。
language: zh
timezone: Asia/Shanghai
currency: CNY
mode: strict

slots:
  destination: {type: text, label: 目的地, description: 目的地，即去哪个城市或地区, remember: true}
  theme:
    type: categorical
    label: 主题
    description: 商品的主题
    values: [亲子, 蜜月, 美食, 摄影, 户外, 人文]
    synonyms: {亲子: [带娃, 家庭], 蜜月: [情侣], 户外: [徒步], 人文: [历史, 文化]}
    remember: true
  days:
    type: int
    label: 天数
    description: 行程一共几天
    min_value: 1
    max_value: 15
    display: "{{ value }} 天"
    remember: true
  kind:
    type: categorical
    label: 出行方式
    description: 出行方式
    values: [自由行, 跟团游]
    synonyms: {跟团游: [跟团]}
    initial_value: 自由行
    remember: true
  # Never asked for. Once a merchant has named a tone, the tools keep to it through context.preferences.
  tone:
    type: categorical
    label: 文案风格
    description: 文案风格
    values: [照常, 平实, 活泼, 高端]
    initial_value: 照常
    remember: true
  confirm: {type: bool}
  parts:
    type: list
    label: 要优化的部分
    description: 要优化的部分，按商家说的顺序
    max_items: 4
    items:
      type: categorical
      values: [标题, 描述, 行程, 价格]
      synonyms: {描述: [介绍, 简介, 详情], 行程: [路线], 价格: [定价, 售价]}
  part: {type: text, mappings: {type: controlled}}

flows:
  publish_listing:
    name: 发布商品
    description: 发布一个新的旅游商品。
    examples:
      - 帮我发个云南蜜月 5 天跟团游
      - 我要发布商品
      - 上架一条新线路
      - 发一个成都美食 3 天自由行
      - 新建一个去西藏的摄影产品
      - 帮我发个新品
      - 再发一个
      - 做一个厦门亲子 4 日游
    steps:
      - {collect: destination, title: 目的地}
      - {collect: theme, title: 主题}
      - {collect: days, title: 天数}
      - collect: kind
      - collect: tone
      - action: open_draft
        undo: discard_draft
      - review: write_part
        title: 标题
        apply: save_part
        undo: withdraw_part
        args: {part: {value: 标题}, listing: open_draft.listing}
      - review: write_part
        title: 描述
        apply: save_part
        undo: withdraw_part
        args: {part: {value: 描述}, listing: open_draft.listing}
      - review: write_part
        title: 行程
        apply: save_part
        undo: withdraw_part
        args: {part: {value: 行程}, listing: open_draft.listing}
      - review: write_part
        title: 价格
        apply: save_part
        undo: withdraw_part
        args: {part: {value: 价格}, listing: open_draft.listing}
      - collect: confirm
        title: 上架
        confirms: true
        next:
          - if: slots.confirm
            then: publish
          - else:
              - action: utter_kept_as_draft
                next: END
      - id: publish
        action: publish
        args: {listing: open_draft.listing}
      - action: utter_published

  improve_listing:
    name: 优化商品
    description: 优化已上架商品的标题、描述、行程或价格，可以一次优化几项。
    examples:
      - 帮我优化一下商品
      - 优化一下
      - 优化标题
      - 把描述和行程优化一下
      - 先优化价格，再优化描述
      - 帮我润色一下商品介绍
      - 标题帮我改改
      - 调整一下价格
    steps:
      - action: find_listing
      - {collect: parts, title: 优化范围}
      - set_slots: [{part: null}]
      - id: choose
        action: next_part
        next:
          - if: slots.part
            then:
              - review: rewrite_part
                title: "{{ part }}"
                apply: save_part
                undo: withdraw_part
                args: {listing: find_listing.listing}
                next: choose
          - else:
              - action: utter_improved
                next: END

  show_listing:
    name: 查看商品
    description: 查看最近上架的商品现在的内容。
    examples: [看看我的商品, 查看商品, 商品现在是什么样, 给我看一下刚上架的]
    steps:
      - action: find_listing
      - action: utter_listing

responses:
  utter_greet:
    template: |-
      {{ "您好，我是小旅" if std.familiarity == "new" else "又见面了" }}。我可以发布或优化旅游商品，比如“帮我发个海南亲子 6 天自由行”。
      {%- if not std.customer.get("id") %}
      您现在是访客，我不会记住您的选择。想让我记住，请用店名作为客户 ID 开始新会话。
      {%- endif %}
  utter_ask_destination: 这个商品的目的地是哪里？
  utter_ask_theme: 主打什么主题？
  utter_ask_days: 行程一共几天？
  utter_ask_confirm:
    template: 确认上架 {{ open_draft.listing }} 号商品（{{ destination }}{{ theme }} {{ days }} 天{{ kind }}）吗？
  utter_published:
    template: "{{ open_draft.listing }} 号商品已上架。"
  utter_kept_as_draft: 好的，先存为草稿，没有上架。
  utter_flow_cancelled_rasa: 好的，已取消“{context.canceled_name}”，这次的改动不再保留。
  utter_ask_parts:
    - template: 想优化「{{ find_listing.name }}」的哪一部分：标题、描述、行程还是价格？可以一次说几项。
      buttons:
        - {title: 标题, payload: "/AddItem(parts, 标题)"}
        - {title: 描述, payload: "/AddItem(parts, 描述)"}
        - {title: 行程, payload: "/AddItem(parts, 行程)"}
        - {title: 价格, payload: "/AddItem(parts, 价格)"}
  utter_improved: 这几项都过完了，采用的内容已经生效。
  utter_listing:
    template: "{{ find_listing.page }}"
  utter_bad_price: 价格需要是大于 0 的金额。
  how_cards_work:
    text: 每一项内容都先给您看：可以说“采用”“换一版，活泼一点”“改成：……”或“跳过这步”，也可以“撤销”“回到上一版”“回到标题”或“行程不要了”。说“算了”会在您确认后全部撤回。说“自动模式”则倒计时后自动采用。
    examples: [你能做什么, 怎么用, 有哪些功能, 使用说明]
