"""Tools for testing an assistant without a real model."""

from cuecard.testing.customer import Comparison, Run, SimulatedCustomer, compare
from cuecard.testing.model import Call, ScriptedModel, plan, proposal

__all__ = ["Call", "Comparison", "Run", "ScriptedModel", "SimulatedCustomer", "compare", "plan", "proposal"]
