test_cases:
  - test_case: 逐项过卡片，确认后上架
    steps:
      - user: 帮我发个海南亲子 6 天自由行
        commands:
          - StartFlow(publish_listing)
          - SetSlot(destination, 海南)
          - SetSlot(theme, 亲子)
          - SetSlot(days, 6)
      - bot: 标题写好了，用这一版吗？
      - tool_not_called: save_part
      - user: 换一版
      - tool_called: {name: write_part, args: {part: 标题}}
      - tool_not_called: save_part
      - user: 改成：带娃去海南
      - user: 采用
      - tool_called: {name: save_part, args: {part: 标题, content: 带娃去海南}}
      - bot: 描述写好了，用这一版吗？
      - user: 跳过这步
      - tool_not_called: save_part
      - bot: 行程写好了，用这一版吗？
      - user: 采用
      - bot: 价格写好了，用这一版吗？
      - user: 采用
      - utter: utter_ask_confirm
      - tool_not_called: publish
      - user: 确认
      - tool_called: {name: publish, args: {destination: 海南, days: 6}}

  - test_case: 算了，已采用的内容倒序撤回
    steps:
      - user: 帮我发个海南亲子 6 天自由行
      - user: 采用
      - user: 算了
        assertions:
          - bot_uttered: utter_ask_cancel_confirmed
          - tool_not_called: {name: withdraw_part}
      - user: 是的
        assertion_order_enabled: true
        assertions:
          - tool_called: {name: withdraw_part}
          - tool_called: {name: discard_draft}

  - test_case: 自动模式下，异议不算采用
    steps:
      - user: 自动模式
      - user: 帮我发个海南亲子 6 天自由行
      - utter: utter_review_card_auto
      - user: 太长了
      - utter: utter_card_declined
      - tool_not_called: save_part

  - test_case: 没说优化哪一部分就先问
    steps:
      - user: 帮我优化一下
      - utter: utter_ask_parts
      - user: 描述
      - bot: 描述写好了，用这一版吗？

  - test_case: 两个部分按所说的顺序优化
    steps:
      - user: 帮我优化一下价格和标题
      - bot: 价格写好了，用这一版吗？
      - user: 采用
      - bot: 标题写好了，用这一版吗？
      - user: 采用
      - utter: utter_improved

  - test_case: 不要某一项，其余保留；撤销后找回
    steps:
      - user: 帮我发个海南亲子 6 天自由行
      - user: 改成：带娃去海南
      - user: 采用
      - user: 采用
      - user: 行程不要了
        commands: [DropCard(行程)]
      - card_shown: {title: 行程, status: skipped}
      - tool_not_called: withdraw_part
      - user: 撤销
      - card_shown: 行程
      - user: 回到标题
      - card_shown: {title: 标题, content: 带娃去海南}

  - test_case: 改了目的地，标题从已采用的文字改起
    steps:
      - user: 帮我发个海南亲子 6 天自由行
      - user: 改成：带娃去海南
      - user: 采用
      - user: 目的地改成三亚
        commands: ["SetSlot(destination, 三亚)"]
      - tool_called: {name: write_part, args: {previous: 带娃去海南}}
