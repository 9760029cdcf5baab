import gc
import weakref

import pytest

from cuecard.app.server import memory


class Cycle:
    def __init__(self, size):
        self.me, self.held = self, [str(n) for n in range(size)]


@pytest.fixture
def only_collected_by_hand():
    thresholds = gc.get_threshold()
    gc.disable()
    yield
    gc.unfreeze()
    gc.set_threshold(*thresholds)
    gc.enable()


@pytest.mark.usefixtures("only_collected_by_hand")
@pytest.mark.parametrize("is_ours", [True, False])
def test_garbage_is_collected_before_the_heap_grows_but_never_in_a_hosts_process(is_ours):
    kept = memory.Memory()
    if is_ours:
        kept.take_over()
    kept.note_turns(1)
    little = weakref.ref(Cycle(10))
    kept.note_turns(2)
    assert little()
    much = weakref.ref(Cycle(2 * memory.SPARE_BLOCKS))
    kept.note_turns(1)
    assert (much() is None) == is_ours
