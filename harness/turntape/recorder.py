"""Records one call of a CLI as an entry. What can go wrong is checked first, and a finished run is never dropped."""

import os
import resource
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

from msgspec import Struct, structs

from turntape import process, program, snapshot, store
from turntape.corpus import Corpus
from turntape.entry import Entry, Notes
from turntape.errors import TurntapeError
from turntape.profiles import profile_of
from turntape.review import expectation
from turntape.run import Run
from turntape.scrub import Surroundings
from turntape.terminal import say
from turntape_parsers import CLIS


class Plan(Struct, frozen=True, kw_only=True):
    """What to record, and where. It is plain data, so that a recording shim can keep it between calls."""

    name: str
    cli: str
    program: tuple[str, ...]
    """The words that start the CLI. Empty for a pinned release, which its profile starts."""
    version: str | None
    """None to ask the program."""
    corpus: str
    patterns: tuple[str, ...] = ()
    scenario: str | None = None
    expect: dict[str, Any] | None = None
    description: str | None = None
    source: str | None = None
    timeout: float | None = None
    replace: bool = False


class Setting(Struct, frozen=True, kw_only=True):
    """Where one call runs, and what can be said of it afterwards."""

    program: Sequence[str]
    argv: Sequence[str]
    version: str
    env: Mapping[str, str]
    cwd: Path
    surroundings: Surroundings
    notes: Callable[[Run], Notes]
    timeout: float | None = None
    on_start: Callable[[int], None] | None = None
    scripted: bool = False


def plan(
    corpus: Corpus,
    name: str,
    command: Sequence[str],
    *,
    cli: str | None = None,
    version: str | None = None,
    expect: str | None = None,
    **options: Any,
) -> tuple[Plan, tuple[str, ...]]:
    """The plan for a command line, and the CLI's arguments on it. `options` are further fields of the plan."""
    store.check_name(name)
    if not command:
        raise TurntapeError("Give the command after `--`, as in: turntape record hello -- claude -p 'Say hello.'")
    cli, words, argv = program.split(command, cli)
    store.entry_id(cli, version or program.UNKNOWN_VERSION, name)
    expected = expectation(cli, expect)
    if options.get("scenario"):
        from turntape.scripted_call import pinned_version

        if pinned := pinned_version(corpus, cli, words, version, options["scenario"]):
            words, version = (), pinned
    if words:
        if version is None and not program.reports_version(cli, words):
            version = program.UNKNOWN_VERSION
        words = (program.find(words[0]), *words[1:])
    options |= {"corpus": str(corpus.home), "patterns": corpus.config.scrub}
    return Plan(name=name, cli=cli, program=words, version=version, expect=expected, **options), argv


def record(
    plan: Plan, argv: Sequence[str], *, numbers: Iterator[int] | None = None, state: Path | None = None
) -> Entry:
    """Runs the CLI on this process's own streams, and stores the run.

    With `numbers`, the entry is NAME-N for the first N that is free. `state` is where scripted calls keep their HOME.
    """
    root = Path(plan.corpus)
    names = (f"{plan.name}-{number}" for number in numbers or count(2))
    name = next(names) if numbers else plan.name
    begun = False

    def interrupted(_number: int) -> None:
        """Before the run, unwind, so that scratch folders go. After it, nothing may stop the writing."""
        if not begun:
            raise KeyboardInterrupt

    with process.catching_interrupts(interrupted):
        with setting_of(plan, argv, state) as setting:
            new_id = store.entry_id(plan.cli, setting.version, name)
            store.check_free(root, new_id, replace=plan.replace or numbers is not None)
            begun = True
            run = call(plan, setting)
        notes = setting.notes(run)
        notes = structs.replace(
            notes, description=plan.description or notes.description, expect=plan.expect or notes.expect
        )
        try:
            draft = store.draft(plan.cli, setting.version, name, run, notes, setting.surroundings)
        except MemoryError:
            raise process.too_large(run.exit_code) from None
        del run  # a large run is held once, not twice, while its snapshot is made
        return _kept(root, draft, names, replace=plan.replace)


@contextmanager
def setting_of(plan: Plan, argv: Sequence[str], state: Path | None) -> Iterator[Setting]:
    if plan.scenario:
        from turntape.scripted_call import scripted

        with scripted(plan, argv, state) as setting:
            yield setting
        return
    here = structs.replace(Surroundings.here(plan.patterns), env=program.environment_of(plan.program))
    notes = Notes(provenance=program.provenance_of(plan.cli, plan.program, argv, plan.source))
    yield Setting(
        program=plan.program,
        argv=argv,
        version=plan.version or program.version_of(plan.program, os.environ, Path.cwd()),
        env=os.environ,
        cwd=Path.cwd(),
        surroundings=here,
        notes=lambda _run: notes,
    )


def call(plan: Plan, setting: Setting, *, with_stdin: bool = True) -> Run:
    """The raw run, with the files that its arguments name."""
    inputs, outputs = _named_files(plan.cli, setting)
    # An SDK removes its schema file as soon as it can, and an old output file is not this run's.
    files = {name: _content(path) for name, path in inputs.items()}
    before = {name: _stamp(path) for name, path in outputs.items()}
    run = process.tape(
        [*setting.program, *setting.argv],
        env=setting.env,
        cwd=setting.cwd,
        # A pipe in place of a terminal would have the CLI wait for input that nobody means to type.
        stdin=0 if with_stdin and sys.stdin and not os.isatty(0) else None,
        stdout=None if sys.stdout is None else 1,
        stderr=None if sys.stderr is None else 2,
        timeout=plan.timeout or setting.timeout,
        on_start=setting.on_start,
        on_full=lambda: tell(f"no longer recording, as {process.limit_in_words()} The output still passes through."),
        program_words=len(setting.program),
        contained=setting.scripted,
    )
    files |= {name: _content(path) for name, path in outputs.items() if _stamp(path) != before[name]}
    return structs.replace(run, files={name: data for name, data in files.items() if data is not None})


def tell(text: str) -> None:
    """A line from turntape on stderr, whose reader may have gone."""
    with suppress(OSError):
        say(f"turntape: {text}", err=True)


def end_as(exit_code: int | None) -> NoReturn:
    """Ends this process as the CLI ended: with its code, or by its signal."""
    if exit_code is not None and exit_code < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the raw bytes
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-exit_code, signal.SIG_DFL)
        os.kill(os.getpid(), -exit_code)
        exit_code = 128 - exit_code
    # Python changes the code to 120 if it cannot flush to a reader that has gone.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    sys.exit(exit_code)


def _kept(root: Path, draft: store.Draft, other_names: Iterator[str], *, replace: bool) -> Entry:
    try:
        while True:
            try:
                entry = store.write(root, draft, replace=replace)
                break
            except store.EntryExists:  # taken during the run
                draft = structs.replace(draft, name=next(other_names))
    except TurntapeError as error:
        raise process.NotStored(f"{error}{_rescued(draft)}", draft.run.exit_code) from None
    try:
        snapshot.accept(entry)
    except (OSError, MemoryError, TurntapeError) as error:
        tell(f"{entry.id} has no snapshot yet ({str(error) or 'out of memory'}). Run `turntape replay --update`.")
    return entry


def _rescued(draft: store.Draft) -> str:
    """The corpus's disk may be the only one that is full."""
    with suppress(OSError, TurntapeError):
        spare = Path(tempfile.mkdtemp(prefix="turntape-kept-"))
        try:
            return f" The scrubbed entry is kept at {store.write(spare, draft).path}"
        except TurntapeError:
            shutil.rmtree(spare)
    return ""


def _named_files(cli: str, setting: Setting) -> tuple[dict[str, Path], dict[str, Path]]:
    """The input files and the output files that the arguments name."""
    if cli not in CLIS:
        return {}, {}
    profile = profile_of(cli)
    paths = {name: setting.cwd / path for name, path in profile.named_files(setting.argv).items()}
    outputs = {
        option.name: paths.pop(option.name)
        for option in profile.file_options
        if option.role == "output" and option.name in paths
    }
    return paths, outputs


def _stamp(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None


def _content(path: Path) -> bytes | None:
    """None for what is missing or too large, and for a pipe or a device, whose bytes are the CLI's to take."""
    with suppress(OSError):
        if path.parts[1:2] != ("dev",) and path.is_file() and path.stat().st_size <= process.LIMIT:
            return path.read_bytes()
    return None
