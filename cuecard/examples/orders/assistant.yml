name: 小橙
description: 网上商城的客服，帮顾客查询订单的状态、物流和送达时间。
language: zh
timezone: Asia/Shanghai
currency: CNY
mode: fluid

slots:
  order_number:
    type: text
    label: 订单号
    description: 订单号，形如 SO10001。

flows:
  track_order:
    name: 查询送达时间
    description: 告诉顾客最近一笔订单的状态和送达时间。
    examples:
      - 我的订单什么时候能收到？
      - 快递几号能到
      - 我买的东西到哪了
      - 什么时候送到
      - 发货了吗
      - 包裹还要多久
      - 帮我查一下物流
      - 查一下我的订单
      - 怎么还没收到货
      - 明天能到吗
    steps:
      - action: find_order
        next: &tell
          - if: find_order.status = 40
            then: [{action: utter_delivered, next: END}]
          - if: find_order.status = 30 and find_order.eta
            then: [{action: utter_on_its_way, next: END}]
          - else: [{action: utter_no_time_yet, next: END}]

  track_by_number:
    name: 按订单号查询
    description: 顾客给出订单号，或者想查另一笔订单。
    examples:
      - 查另一笔订单
      - 我想按订单号查
      - 查一下订单 SO10001
      - SO10002 什么时候到
      - 订单号是 SO10003
      - 我还有一个订单
      - 不是这一单，查别的订单
    steps:
      - collect: order_number
      - action: find_order
        next: *tell

# With a chat model, these are answered in its own words, from the calibrated result.
guidelines:
  order_details:
    condition: 顾客询问订单的细节，如金额、支付方式、快递公司、快递单号或收货信息
    action: 查询订单，只根据查到的内容回答，并告知送达时间。时间都是北京时间。
    examples: [这单花了多少钱, 是哪家快递，几点到, 寄到哪个地址]
    tools: [find_order]

responses:
  utter_greet:
    text: 您好，我是小橙，可以帮您查询订单的状态和送达时间。
  utter_ask_order_number:
    text: 请告诉我订单号，比如 SO10052。
  utter_no_such_order:
    text: 没有查到这笔订单。
  utter_on_its_way:
    template: >-
      您的订单 {{ find_order.number }}（{{ find_order.goods }}）正在运输中，预计北京时间{{ find_order.eta }} 送达。
  utter_delivered:
    template: 您的订单 {{ find_order.number }}（{{ find_order.goods }}）已于北京时间{{ find_order.eta }} 签收。
  utter_no_time_yet:
    template: 您的订单 {{ find_order.number }}（{{ find_order.goods }}）暂时还没有送达时间。
  returns:
    text: 签收后7天内可以无理由退货，请在订单详情页申请。
    examples: [可以退货吗, 怎么退货, 不想要了能退吗, 退货政策是什么]
