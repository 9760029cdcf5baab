from cuecard import tool
from tests.transcript import define


def test_an_operator_lists_and_settles_a_write_of_unknown_outcome(serve):
    flow = "flows: {go: {description: Go., steps: [{action: pay}]}}"
    served = serve(define(flow, tool(lambda: 1 / 0, name="pay", confirm=False)))
    (talk := served.open()).send("/StartFlow(go)")
    [write] = served.call("GET", "/operator/unsettled").json()
    body = {"write": write["id"], "happened": True}
    assert [talk.operate("POST", "/settle", json=body).status_code for _ in range(2)] == [200, 404]
    assert talk.history()[-1]["replies"][0]["response"] == "utter_settled_done"
    assert served.call("GET", "/operator/unsettled").json() == []
