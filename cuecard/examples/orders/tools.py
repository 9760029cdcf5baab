"""The shop's one tool. It calls the service at ORDERS_URL, or else starts the example's own."""

import os
from datetime import datetime
from decimal import Decimal

import httpx
from pydantic import BaseModel

from cuecard import Refusal, ToolContext, observed, tool

from . import service

STATES = {10: "待审核", 20: "待发货", 30: "运输中", 40: "已签收", 90: "已取消"}
CARRIERS = {"SF": "顺丰速运", "ZTO": "中通快递", "YTO": "圆通速递"}
CHANNELS = {"WX": "微信支付", "ALI": "支付宝"}

# The service is in-house, so a proxy from the environment must not see its traffic.
client = httpx.Client(trust_env=False, timeout=5)


class Order(BaseModel):
    """The fields that a customer may hear of. The cost price and the risk level never reach a model."""

    number: str = observed("订单号", source="data.orderNo", anchor=True)
    goods: str = observed("商品名称", source="data.skuList[0].title", anchor=True)
    status: int = observed("订单状态", source="data.orderStatus", names=STATES)
    eta: datetime | None = observed("送达时间", source="data.logistics.etaUtc", critical=True, default=None)
    placed: datetime = observed("下单时间", source="data.gmtCreate")
    paid: Decimal = observed("实付金额", source="data.payInfo.payAmount", currency="CNY")
    channel: str = observed("支付方式", source="data.payInfo.payChannel", names=CHANNELS)
    carrier: str | None = observed("快递公司", source="data.logistics.cpCode", names=CARRIERS, default=None)
    waybill: str | None = observed("快递单号", source="data.logistics.mailNo", default=None)
    courier: str | None = observed("快递员姓名", source="data.logistics.courier", default=None)
    phone: str = observed("收货人手机号", source="data.receiver.mobile", sensitive=True)
    address: str = observed("收货地址", source="data.receiver.address", sensitive=True)


@tool(read_only=True, observation=Order)
def find_order(context: ToolContext, order_number: str | None = None) -> httpx.Response:
    """查询顾客的一笔订单。不给订单号时，查最近的一笔。"""
    query = {"customer": context.customer or "guest"}
    if order_number:
        query["number"] = order_number.strip().upper()
    url = os.environ.get("ORDERS_URL") or service.start()
    response = client.get(f"{url.rstrip('/')}/orders", params=query)
    if response.status_code == httpx.codes.NOT_FOUND:
        raise Refusal(response="utter_no_such_order", ask="order_number" if order_number else None)
    return response
