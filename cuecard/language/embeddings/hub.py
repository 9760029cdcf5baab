"""Downloading from the Hugging Face hub on a thread of its own, so that a silent hub holds up nobody."""

import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path
from typing import Any

from cuecard.core.threads import on_thread

SILENT_SECONDS = 30.0
"""A caller gives up when nothing has arrived for this long. The download itself goes on."""
LONGEST_SECONDS = 900.0
"""The same, for a download that is merely slow."""
RETRY_SECONDS = 30.0
"""A failure stands for this long."""
_GLANCE_SECONDS = 0.5

_downloads: dict[tuple[str, str], "Download"] = {}
_starting = threading.Lock()


class Download:
    """One attempt at the files of one revision."""

    def __init__(
        self, repository: str, revision: str, job: Callable[["Download"], Path], is_retry: bool
    ) -> None:
        self._repository, self._revision = repository, revision
        self.began = self._heard = time.monotonic()
        # Whoever has been failed once is not kept waiting for a hub that may still be silent.
        self._patience = _GLANCE_SECONDS if is_retry else SILENT_SECONDS
        self.is_complete = True
        """False if, in offline mode, a file that the hub may have had to be done without."""
        self.future = on_thread(lambda: job(self))

    def result(self) -> Path:
        while not wait([self.future], self._left()).done:
            if not self._left():
                raise TimeoutError(f"it is silent or too slow, after {time.monotonic() - self.began:.0f} s")
        if error := self.future.exception():
            # Raised again for each caller, the same exception would collect all their tracebacks.
            raise OSError(str(error)) from error
        return self.future.result()

    def fetch(self, file: str) -> Path:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        path = try_to_load_from_cache(self._repository, file, revision=self._revision)
        if not isinstance(path, str):
            path = hf_hub_download(
                self._repository, file, revision=self._revision, tqdm_class=self._progress()
            )
            self._hear()
        # The other files come from the same commit, even if a branch moves meanwhile.
        self._revision = Path(path).parents[file.count("/")].name
        return Path(path)

    def fetch_if_any(self, file: str) -> bool:
        """Only a 404 means that there is no such file. The client gives an outage the same class."""
        from huggingface_hub import _CACHED_NO_EXIST, is_offline_mode, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError

        if try_to_load_from_cache(self._repository, file, revision=self._revision) is _CACHED_NO_EXIST:
            return False
        try:
            self.fetch(file)
        except EntryNotFoundError as error:
            responses = (getattr(each, "response", None) for each in (error, error.__cause__))
            if not any(response is not None and response.status_code == 404 for response in responses):
                self.is_complete = False
                if not is_offline_mode():
                    raise
            return False
        return True

    def _left(self) -> float:
        return max(min(self._heard + self._patience, self.began + LONGEST_SECONDS) - time.monotonic(), 0)

    def _hear(self) -> None:
        self._heard, self._patience = time.monotonic(), SILENT_SECONDS

    def _progress(self) -> Any:
        from huggingface_hub.utils.tqdm import tqdm

        shown = {
            "desc": f"Downloading {self._repository}",
            "disable": not sys.stderr.isatty(),
            "leave": False,
        }
        hear = self._hear

        class Progress(tqdm):
            def __init__(self, **options: object) -> None:
                super().__init__(**(options | shown))  # type: ignore[no-untyped-call]

            def update(self, n: float | None = 1) -> Any:
                hear()
                return super().update(n)

        return Progress


def downloaded(repository: str, revision: str, job: Callable[[Download], Path]) -> Path:
    """What `job` gives. Callers that come while it runs wait for the same run."""
    key = repository, revision
    with _starting:
        last = _downloads.get(key)
        failed = last and last.future.done() and last.future.exception() is not None
        if not last or (last.future.done() and (not failed or time.monotonic() > last.began + RETRY_SECONDS)):
            _downloads[key] = Download(repository, revision, job, is_retry=bool(failed))
    return _downloads[key].result()
