"""Plays a two-way entry: output waits for the input that it followed, and carries the caller's own ids."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable

from turntape.standin.playing.fit import Refusal
from turntape.standin.playing.messages import (
    CONTROL_HANDSHAKE,
    HANDSHAKES,
    KEEP_ALIVE,
    Message,
    empty_success,
    read_message,
    readdressed,
)
from turntape.standin.playing.pipes import STDIN, STDOUT, Input, Output


class Conversation:
    """`steps` are the recording's stream, line and time. The caller may send a message earlier than it was recorded."""

    def __init__(
        self, entry: str, steps: list[tuple[int, bytes, float]], stdin: Input, output: Output, wait: float
    ) -> None:
        self._entry, self._steps, self._stdin, self._output, self._wait = entry, steps, stdin, output, wait
        self._owed = Counter(read_message(data).label for stream, data, _ in steps if stream == STDIN)
        self._heard: defaultdict[str, deque[Message]] = defaultdict(deque)
        self._lines: deque[bytes] = deque()
        self._partial: list[bytes] = []
        self._unanswered: dict[bytes, bytes | None] = {}
        """The live id of each recorded request. None for one that this caller left out."""
        self._echoed: dict[bytes, bytes] = {}

    def play(self, on_last_input: Callable[[], None]) -> None:
        handshake = None
        due: deque[Message] = deque()
        to_come = self._owed.total() - self._owed[KEEP_ALIVE]
        for stream, data, at in self._steps:
            if stream != STDIN:
                self._output.write(stream, self._live(data) if stream == STDOUT else data, at)
            elif (recorded := read_message(data)).label != KEEP_ALIVE:
                due.append(recorded)
            # The recorded caller may not have waited for the handshake's reply, though this one does.
            while due and (handshake not in self._unanswered or due[-1].role == "reply"):
                recorded = due.pop() if due[-1].role == "reply" else due.popleft()
                self._await(recorded)
                self._output.resume(at)
                handshake = recorded.id if recorded.label in HANDSHAKES else handshake
                if not (to_come := to_come - 1):
                    on_last_input()

    def hear_out(self) -> None:
        """Stays, as the CLI did, until stdin closes. The recording is over, so anything more is refused."""
        while self._hear("nothing more"):
            pass

    def _await(self, recorded: Message) -> None:
        while not self._heard[recorded.label]:
            if recorded.label == CONTROL_HANDSHAKE and any(self._heard.values()):  # Claude does without one too
                self._unanswered[recorded.id] = None
                return
            if not (heard := self._hear(recorded.label)):
                what = f"nothing came for {self._wait:g} s" if heard is None else "the caller closed stdin"
                early = [label for label, waiting in self._heard.items() if waiting]
                instead = f" It did send {', '.join(early)}, which comes later." if early else ""
                raise Refusal(f"{self._entry} has {recorded.label} next, but {what}.{instead}")
        live = self._heard[recorded.label].popleft()
        if recorded.role == "request":
            self._unanswered[recorded.id] = live.id
        elif recorded.role == "notice" and recorded.id and live.id:
            self._echoed[recorded.id] = live.id

    def _hear(self, expected: str) -> bool | None:
        """Takes in one message. False if stdin is closed, None if it stays silent."""
        while not self._lines:
            if (data := self._stdin.read(self._wait)) is None:
                return None
            if not data and not any(self._partial):
                return False
            *ends, rest = (data or b"\n").split(b"\n")
            for end in ends:
                line, self._partial = b"".join((*self._partial, end)), []
                if line.strip():
                    self._lines.append(line)
            self._partial.append(rest)
        live = read_message(self._lines.popleft())
        if live.label == KEEP_ALIVE:
            return True
        if self._owed[live.label]:
            self._owed[live.label] -= 1
            self._heard[live.label].append(live)
        elif live.label == CONTROL_HANDSHAKE:
            self._output.write(STDOUT, empty_success(live))
        else:
            raise Refusal(f"The caller sent {live.label}, where {self._entry} has {expected}.")
        return True

    def _live(self, line: bytes) -> bytes:
        if self._unanswered and (message := read_message(line)).role == "reply" and message.id in self._unanswered:
            live = self._unanswered.pop(message.id)
            return b"" if live is None else readdressed(line, message.id, live)
        for old, new in self._echoed.items():
            line = line.replace(old, new)
        return line
