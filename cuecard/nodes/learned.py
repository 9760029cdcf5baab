"""The part of `listen` that uses what was learned, and has the model check some of it."""

import logging
from copy import deepcopy
from functools import partial
from random import random

from cuecard.core.bridge import run_io, run_sync
from cuecard.core.commands import Command, restore_command
from cuecard.core.errors import StoreError
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnCache, TurnRuntime
from cuecard.graph.state import TurnState
from cuecard.learning.examples import example_of, is_same
from cuecard.learning.file import Learned
from cuecard.learning.ledger import CHECKED_SHARE, EVERYTHING, LearningLedger
from cuecard.learning.model import Guess
from cuecard.learning.scene import Scene
from cuecard.nodes.plan import plan

_CHECKED_KEYS = ("session", "notes", "record_so_far")

log = logging.getLogger("cuecard")


async def read_as_learned(turn: LiveTurn) -> list[Command] | None:
    """The commands that the learned file gives, unless it is unsure or their kind has drifted."""
    learned, ledger = turn.resources.learned, _ledger(turn)
    if not (learned and turn.runtime.settings.local_reader):
        return None
    if not (guess := await run_io(partial(_guess, turn, ledger))):
        return None
    if ledger and turn.chat and random() < CHECKED_SHARE:
        # The check has a state and a runtime of its own, with no keeper, store or stream to change.
        cache = TurnCache(turn.resources, turn.runtime.cache.context)
        runtime = TurnRuntime(turn.runtime.settings, cache, secrets=[*turn.runtime.secrets])
        state: TurnState = deepcopy({key: turn.state[key] for key in _CHECKED_KEYS if key in turn.state})  # type: ignore[assignment, literal-required]
        ledger.checking.add(partial(_check, state, runtime, learned, guess, ledger))
    turn.record.reader, turn.record.reasoning = (
        "learned",
        f"learned from stored turns ({guess.confidence:.3f})",
    )
    return guess.commands


async def is_doubted(turn: LiveTurn, commands: list[Command]) -> bool:
    """Whether what was learned speaks against the local reader's commands."""
    reader = turn.resources.learned_reader
    return reader is not None and await run_io(partial(reader.doubts, turn.dialogue, turn.message, commands))


def _guess(turn: LiveTurn, ledger: LearningLedger | None) -> Guess | None:
    reader = turn.resources.learned_reader
    if not (reader and (guess := reader.read(turn.dialogue, turn.message))):
        return None
    try:
        has_drifted = ledger and ledger.drifted(reader.learned.id) & {guess.kind, EVERYTHING}
    except StoreError:
        return None
    return None if has_drifted else guess


def _check(
    state: TurnState, runtime: TurnRuntime, learned: Learned, guess: Guess, ledger: LearningLedger
) -> None:
    """Ask the model as the turn would have. A failed call or a bad answer counts for nothing."""
    update = run_sync(plan(state, runtime))
    if "commands" in update:
        turn = LiveTurn(state, runtime)
        commands = [*map(restore_command, update["commands"])]
        read = example_of(turn.dialogue.resources, None, turn.message, Scene.of(turn.dialogue), commands)
        agreed = is_same(guess.commands or (), read.commands or ())
        ledger.note_check(learned.id, guess.kind, agreed, learned.agreement, runtime.cache.now)


async def note_definition(turn: LiveTurn) -> None:
    """Say what the model is going to read the message by, so that its reading can be learned from."""
    catalogue, ledger = turn.resources.catalogue, _ledger(turn)
    turn.record.definition = catalogue.version
    if ledger and not ledger.has_definition(catalogue):
        try:
            await run_io(partial(ledger.note_definition, catalogue))
        except StoreError as error:
            log.warning("The definition's fingerprints could not be stored: %s", error)


def _ledger(turn: LiveTurn) -> LearningLedger | None:
    shelf = turn.runtime.keeper.shelf
    return LearningLedger(shelf.db) if shelf else None
