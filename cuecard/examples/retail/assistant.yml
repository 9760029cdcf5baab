name: Wren
description: The assistant of Larch & Loom, a home-goods shop.
currency: USD
policy: policy.md

sign_in:
  tools: [find_by_email, find_by_name]
  reads:
    - get_account
    - {tool: get_order, each: get_account.orders}
    - {tool: get_product, each: get_order.items, if_mentioned: name}

responses:
  utter_done_cancel_order:
    template: Order {{ order_id }} is cancelled, and {{ result.refund | money }} is on its way back to you.
