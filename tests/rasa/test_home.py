import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cuecard.core.bridge import run_sync
from cuecard.core.lanes import CallTimeoutError, StuckError
from cuecard.rasa import home


@pytest.mark.parametrize("can_detach", [True, False])
def test_an_action_that_blocks_never_makes_another_projects_outcome_unknown(
    tmp_path, monkeypatch, can_detach
):
    with ThreadPoolExecutor(1) as thread:
        if not can_detach:
            monkeypatch.setattr(home, "_detach_directory", lambda: False)
        elif not thread.submit(home._detach_directory).result():
            pytest.skip("This system has one working directory for a whole process.")
    release, before, ran = threading.Event(), Path.cwd(), []
    (tmp_path / "other").mkdir()
    blocked, other = home.home_of(tmp_path), home.home_of(tmp_path / "other")

    async def blocks():
        release.wait(20)

    async def where():
        ran.append(Path.cwd())

    try:
        with pytest.raises(CallTimeoutError):
            run_sync(blocked.call("blocks", 0.3, blocks))
        with pytest.raises(StuckError):
            run_sync(blocked.call("where", 0.05, where))
        if can_detach:
            run_sync(other.call("where", 10, where))
            assert ran.pop() == other.folder.resolve() and Path.cwd() == before
        else:
            with pytest.raises(StuckError):
                run_sync(other.call("where", 0.6, where))
    finally:
        release.set()
        run_sync(blocked.call("where", 10, where))
    assert ran == [tmp_path.resolve()] and Path.cwd() == before
