"""The secrets of one `timeline` or `report` run: learnt from all the evidence, and kept out of what it writes."""

import contextlib
from typing import Iterator

from .. import outputs, terminal
from ..errors import Fatal
from ..secrets import learning, redaction
from ..secrets.known import Known
from ..timeline import saved_timeline
from ..timeline.filters import Filters
from ..timeline.pipeline import Pipeline


class RunSecrets:
    def __init__(self, pipeline: Pipeline, is_redacted: bool) -> None:
        self.known = Known()
        self._pipeline, self._is_redacted = pipeline, is_redacted

    def learn(self, directory: str, work_dir: str, progress: terminal.Progress) -> None:
        """From the timeline in `directory`, and from the rows that a filter kept out of it, which may name a value."""
        options = self._pipeline.options
        progress.update("looking for secrets")
        saved = (saved_timeline.find(one.path) for one in self._pipeline.inputs)
        self.known.redacted.update(learning.unlisted_redactions(filter(None, saved)))
        learning.from_timeline(self.known, directory, options.jobs)
        if options.filters.drops_rows_while_parsing():
            with outputs.work_directory(work_dir) as whole, outputs.work_directory(work_dir) as spools:
                Pipeline(options._replace(filters=Filters())).run(whole, spools, None, progress)
                learning.from_timeline(self.known, whole, options.jobs)

    def redact(self, clear: str, directory: str) -> str:
        redaction.copy(self.known, clear, directory)
        return directory

    @contextlib.contextmanager
    def kept_off_the_terminal(self) -> Iterator[None]:
        if not self._is_redacted:
            yield
            return
        try:
            with terminal.filtered(self.known.redact):
                yield
        except Fatal as error:
            raise Fatal(self.known.redact(str(error))) from None
