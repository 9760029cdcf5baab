"""A stand-in for the shop's order system, which answers as such systems do.

Stamps are UTC or epoch milliseconds, states are codes, amounts are text and nothing is spelt "null".
`python -m cuecard.examples.orders.service` runs it alone; ORDERS_URL then names it.
"""

import json
import threading
from datetime import UTC, datetime, time, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

# The newest first. Days count from today, so that the parcel is always still on its way.
ORDERS = [
    {"no": "SO10086", "goods": "无线降噪耳机", "paid": "899.00", "state": 30, "placed": -1, "due": 1},
    {"no": "SO10052", "goods": "手冲咖啡壶", "paid": "259.50", "state": 10, "placed": -2, "due": None},
    {"no": "SO10017", "goods": "纯棉四件套", "paid": "1299.00", "state": 40, "placed": -9, "due": -7},
]


def record(order: dict[str, Any], customer: str) -> dict[str, Any]:
    # 23:30 in UTC is the next morning in Beijing: read as written, it gives the wrong day.
    tonight = datetime.combine(datetime.now(UTC).date(), time(23, 30), UTC)
    placed = tonight + timedelta(days=order["placed"], hours=-21)
    sent = order["due"] is not None
    due = f"{tonight + timedelta(days=order['due']):%Y-%m-%dT%H:%M:%SZ}" if sent else "null"
    return {
        "orderNo": order["no"],
        "buyerId": customer,
        "orderStatus": order["state"],
        "gmtCreate": int(placed.timestamp() * 1000),
        "bizType": "B2C_NORMAL",
        "source": "APP_ANDROID",
        "isDeleted": 0,
        "riskLevel": 3,
        "version": 7,
        "buyerRemark": "",
        "sellerRemark": "N/A",
        "skuList": [{"skuId": 7700341, "title": order["goods"], "qty": "1", "costPrice": "188.00"}],
        "payInfo": {"payAmount": order["paid"], "payChannel": "WX", "couponId": None, "freight": "0.00"},
        "invoice": {"need": "N", "title": "null", "taxNo": "null"},
        "receiver": {"name": "林女士", "mobile": "13800138000", "address": "杭州市西湖区示例路88号"},
        "logistics": {
            "cpCode": "SF" if sent else "null",
            "mailNo": f"SF14320{order['no'][2:]}" if sent else "",
            "etaUtc": due,
            "courier": "null",
            "whCode": "WH-HZ-03",
            "weightG": 640,
        },
        "ext": '{"abTest":"B","shard":12}',
    }


class Handler(BaseHTTPRequestHandler):
    """GET /orders?customer=ID gives the newest order, and &number=NO another."""

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        found = [order for order in ORDERS if query.get("number") in (None, order["no"])]
        if url.path == "/orders" and found:
            data = record(found[0], query.get("customer", "guest"))
            self._answer(200, {"code": 0, "msg": "success", "traceId": "0b51f2a6", "data": data})
        else:
            self._answer(404, {"code": 40401, "msg": "order not found", "data": None})

    def _answer(self, status: int, body: dict[str, Any]) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.end_headers()
        self.wfile.write(json.dumps(body, ensure_ascii=False).encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged, since the terminal belongs to the conversation."""


@cache
def start() -> str:
    """Serve on a free loopback port for as long as the process lives, and give the URL."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


if __name__ == "__main__":
    print(f"ORDERS_URL={start()}", flush=True)
    threading.Event().wait()
