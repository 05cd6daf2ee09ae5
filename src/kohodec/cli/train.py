"""`kohodec train`."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from kohodec.cli import console, options
from kohodec.cli.options import UsageError, option
from kohodec.errors import InputError, KohodecError
from kohodec.jobs.task import NETWORK_SUFFIX, explain

if TYPE_CHECKING:
    from kohodec.cli.streams import Ends
    from kohodec.picture import Picture


def train(
    inputs: Annotated[list[str], options.inputs("Pictures or folders; dozens are best.")],
    output: Annotated[
        Path, option("-o", "--output", metavar="FILE.kohnet", help="The network to write.")
    ],
    tune: Annotated[
        Literal["visual", "psnr"] | None,
        option("--tune", help="The tuning that you will compress with, if not the default."),
    ] = None,
    axes: options.Axes = None,
    seed: Annotated[int, option("--seed", min=0, metavar="N", help="0 unless given.")] = 0,
    jobs: options.Jobs = None,
    force: Annotated[
        bool,
        option("--force", "-f", help="Replace a network. Files made with the old one need a copy."),
    ] = False,
) -> int:
    """Adapt the built-in network to your pictures, for smaller lossy files.

    Some pictures are held back to measure the gain. If there is none, no network is written, and
    the exit status is 1.
    """
    from kohodec.cli.streams import open_inputs
    from kohodec.jobs.drafts import write_whole
    from kohodec.training.train import train_on

    if output.suffix != NETWORK_SUFFIX:  # Folders are searched for networks by this ending.
        raise UsageError(f"-o names the network's file, which must end in {NETWORK_SUFFIX}")
    options.check_new(output, force, list(map(Path, inputs)))
    output.parent.mkdir(parents=True, exist_ok=True)
    with open_inputs(inputs) as ends, console.announcing_compilation():
        collection = _Collection(ends, axes)
        try:
            training = train_on(collection, seed, tune=tune, threads=jobs, show_progress=True)
        except InputError as error:
            if collection.open_file is None:
                raise
            raise InputError(f"{collection.open_file}: {error}") from error  # a page of a stack
    if training.network is None:
        console.say(f"{training.summary()}; {output} was not written")
        return 1
    write_whole(output, training.network.to_bytes(), force)
    console.say(f"{output}: network {training.network.hash}, {training.summary()}")
    return int(collection.has_failures)


class _Collection:
    """Functions that each read one picture. A bad file gets its line, and the rest go on."""

    def __init__(self, ends: "Ends", axes: str | None) -> None:
        self._ends, self._axes = ends, axes
        self.has_failures = False
        self.open_file: str | None = None

    def __iter__(self) -> Iterator[Callable[[], "Picture | None"]]:
        from kohodec.jobs.pictures import pictures_in

        for entry in pictures_in(self._ends.inputs):
            with contextlib.ExitStack() as files:  # A stack's pages are read later.
                self.open_file = self._ends.name(entry.path)
                yield functools.partial(self._read, entry.path, files)
                self.open_file = None

    def _read(self, path: Path, files: contextlib.ExitStack) -> "Picture | None":
        from kohodec.files.read import open_picture
        from kohodec.files.reading import Reading

        try:
            file = files.enter_context(path.open("rb"))
            return open_picture(Reading(file, axes=self._axes), path.name)
        except (KohodecError, OSError) as error:
            console.complain(f"{self.open_file}: {explain(error, path)}")
            self.has_failures = True
            return None
