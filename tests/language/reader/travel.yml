name: 小游
language: zh
currency: CNY
slots:
  order_id: {type: text, description: 订单号}
  destination: {type: categorical, description: 目的地, values: [海南, 云南, 北京], synonyms: {海南: [三亚]}}
  theme: {type: categorical, description: 行程的主题, values: [亲子, 蜜月, 摄影]}
  days: {type: int, description: 行程的天数}
  note: {type: text, description: 备注}
  payee: {type: text, description: 收款人的姓名}
  amount: {type: float, description: 转账金额}
  confirm: {type: bool}
flows:
  track_order:
    name: 查询订单
    description: 查询订单的物流和送达时间。
    examples: [我的快递到哪了, 查一下订单, 东西什么时候发货, 订单几天能到]
    steps: [{collect: order_id}]
  publish:
    name: 发布线路
    description: 发布一条旅游线路。
    examples: [我要发布一条线路, 帮我上架一个云南 5 天的自由行, 新建一个旅游产品]
    steps:
      - collect: destination
      - collect: theme
      - collect: days
      - {collect: note, optional: true}
      - {collect: confirm, confirms: true}
  pay:
    name: 转账
    description: 给别人转账。
    examples: [我要转账, 给王芳转 200 元, 帮我汇点钱]
    steps:
      - collect: payee
      - collect: amount
      - {collect: confirm, confirms: true, utter: utter_confirm_pay}
responses:
  utter_ask_order_id: 请问订单号是多少？
  utter_ask_destination: 目的地是哪里？
  utter_ask_theme: 主题是什么？
  utter_ask_days: 行程几天？
  utter_ask_note: 需要写备注吗？
  utter_ask_confirm: 发布{destination}{theme} {days} 天的线路，确认吗？
  utter_ask_payee: 转给谁？
  utter_ask_amount: 转多少钱？
  utter_confirm_pay: 给{payee}转 {amount} 元，确认吗？
  refunds:
    text: 出发前七天可以全额退款。
    examples: [可以退款吗, 退款政策是什么, 不想去了能退钱吗]
  invoices:
    text: 行程结束后可以开电子发票。
    examples: [能开发票吗, 发票怎么开]
