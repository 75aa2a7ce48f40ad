"""What is known by value: the surroundings, and values that a rule found elsewhere in the entry."""

import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote, quote_plus, unquote

from msgspec import Struct

from turntape.scrub.escapes import FIELD, PATH_START, QUOTE, WORD_START, spellings
from turntape.scrub.finds import CWD_PLACEHOLDER, HOME_PLACEHOLDER, PLACEHOLDER, Find, Kind
from turntape.scrub.surroundings import Surroundings
from turntape.scrub.words import is_ordinary

Fits = Callable[[bytes, int, int], object]


class Known(Struct, frozen=True):
    cues: set[bytes]
    kind: Kind
    value: str
    fits: Fits | None = None
    """Whether the text at this place is the value, and not part of something else."""

    def look(self, data: bytes, start: int, end: int, finds: list[Find]) -> int:
        if self.fits is None or self.fits(data, start, end):
            # A backslash left in front of the placeholder would be a bad escape.
            if data[start - 1 : start] == b"\\" and _ODD_BACKSLASHES.search(data, max(start - 16, 0), start):
                start -= 1
            finds.append(Find(start, end, self.kind, self.value))
        return 0


def _between(left: str, right: str) -> Fits:
    before, after = re.compile(left.encode()).match, re.compile(right.encode()).match
    return lambda data, start, end: after(data, end) and before(data, start)


def in_context(before: str, after: str = "(?!)") -> Fits:
    """A whole word that follows `before` or is followed by `after`."""
    leads, trails = re.compile(rf"(?:{before})\Z".encode()).search, re.compile(after.encode()).match
    return lambda data, start, end: (
        _WORD(data, start, end) and (trails(data, end) or leads(data, max(start - 64, 0), start))
    )


def as_word(data: bytes, start: int, end: int) -> object:
    return _WORD(data, start, end) and not is_structure(data, start, end)


def is_structure(data: bytes, start: int, end: int) -> object:
    """A key, a number, or the value of a field that says what a record is."""
    floor = max(start - 48, 0)
    if data[start:end].isdigit() and _NUMBER.search(data, floor, start):
        return True
    if _TAG_END.match(data, end) and _TAG.search(data, floor, start):
        return True
    return _KEY_END.match(data, end) and _KEY_START.search(data, floor, start)


_ODD_BACKSLASHES = re.compile(rb"(?<!\\)(?:\\\\)*+\\\Z")
_KEY_START = re.compile(rb'"\w*+\Z')
_KEY_END = re.compile(rf"\w{{0,32}}+{QUOTE}:".encode())
_NUMBER = re.compile(rb'(?:": ?|[\[,] ?|\d\.)-?\Z')
_TAG = re.compile(
    rf'(?:(?<!agent)(?<!agent_)[tT]ype|[cC]ode|reason|error|"role|"status|"method|"model){FIELD}'
    r"(?:\w[\w./-]*+)?\Z".encode()
)
_TAG_END = re.compile(rf"[\w./\[\]-]{{0,64}}+{QUOTE}".encode())
_WORD = _between(WORD_START, r"(?![A-Za-z0-9])")
_PATH_END = r"(?!\w|[\xc3-\xc5]|[.-][A-Za-z0-9]|\\++u00[2-7])"
_DEEP_PATH = _between("", _PATH_END)
_TOP_PATH = _between(PATH_START, _PATH_END)
_DASHED_TOP_PATH = _between(r"(?<=[/\\])", r"(?![A-Za-z0-9])")

_LISTING = r"[r-][w-][xsStT-][.+@]? +\d+ +(?:[\w.-]+ +)?"
_USER = in_context(
    rf"(?:[/\\-]|%2F|%5C)(?:home|Users|media|mail)(?:[/\\-]+|%2F|%5C)|~|-of-|id=\d+\(|groups=\d+\(|{_LISTING}"
    rf'|(?:USER|USERNAME|LOGNAME)=|"(?i:user_?name|user|login|owner){FIELD}',
    after=r"@(?!latest|next)[A-Za-z]",
)
_HOST = in_context(
    rf'\w@|://|(?:Linux|Darwin) |HOST(?:NAME)?=|(?i:hostname): |"(?i:host|host_?name|server_?name|machine){FIELD}',
    after=r"\.(?:local|lan|internal)\b(?!\.\w)",
)
_ASSIGNED = in_context(r"(?i:key|token|secret|pass|password|passwd|pwd)=|://[^\s/:]*:")

_SECRET_NAME = re.compile(
    r"(?:KEY|TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|COOKIE|(?<![A-Z])(?:PASS|PAT|AUTH|DSN|JWT)|_PWD)"
    r"(?![A-Z])(?!.*_(?:FILE|PATH|DIR|SOCK|URL|TYPE|MODE|METHOD|NAME|HELPER|PROVIDER|MS)$)(?!_\d+$(?<=CONFIG_KEY_\d))"
)
_ACCOUNT_NAME = re.compile(r"(?:ACCOUNT|ORG|ORGANIZATION|TENANT|INSTALLATION|PROJECT)_(?:UU)?ID$|CLOUD_PROJECT$")
_FILE = re.compile(r"~?(?:/[a-z.][\w.-]*)+\.\w+|/(?:home|Users|tmp|run|var|etc|usr|root)/.*")
_URL_WITH_PASSWORD = re.compile(r"[\w+]++://[^/:]*+:([^/]+)@")
_WORDS = re.compile(r"(?:[A-Za-z][a-z]{0,14}+(?:[ _.,'-]++|\Z)|[A-Z]{1,15}+(?:[ _]|\Z))++")
_ABSOLUTE = re.compile(r"(?:[A-Za-z]:)?/")
_SHARED_FOLDERS = {"", "/tmp", "/private/tmp", "/var/tmp", "/home", "/Users", "/usr", "/usr/bin", "/bin", "/dev"}


def known_in(surroundings: Surroundings) -> Iterator[Known]:
    for name, value in surroundings.env.items():
        if _SECRET_NAME.search(name.upper()) and not _FILE.fullmatch(value):
            yield from secret(Kind("environment"), value.strip())
        elif _ACCOUNT_NAME.search(name.upper()):
            yield from secret(Kind("account-id"), value.strip())
        if url := _URL_WITH_PASSWORD.match(value):
            yield from secret(Kind("environment"), unquote(url[1]))
    folders = {
        surroundings.cwd or "": Kind("cwd", CWD_PLACEHOLDER),
        surroundings.home or "": Kind("home", HOME_PLACEHOLDER),
        **{path: Kind("path", placeholder) for path, placeholder in surroundings.paths.items()},
    }
    for path, kind in folders.items():
        yield from folder(kind, path)
    yield from user(surroundings.user or "")
    host = surroundings.host or ""
    yield from _names(Kind("host", "host"), {host, host.partition(".")[0]} - {"localhost", "127"}, _HOST)


def secret(kind: Kind, value: str) -> Iterator[Known]:
    if len(value) < 4 or PLACEHOLDER.fullmatch(value):
        return
    fits: Fits | None = None
    if len(value) < 6 or (is_ordinary(value) and not value.isdigit()):
        fits = _ASSIGNED
    elif len(value) < 12 or re.fullmatch(r"\d+|[a-z_]{,24}", value):
        fits = as_word
    encoded = {encode(value, safe="", errors="replace").encode() for encode in (quote, quote_plus)}
    yield Known(spellings(value) | encoded, kind, value, fits)


def repeats(kind: Kind, value: str) -> Iterable[Known]:
    """Words after `"password":` may be a label or a message, and the CLI's own use of them has to stay."""
    return () if kind.rule != "url-password" and _WORDS.fullmatch(value) else secret(kind, value)


def user(name: str) -> Iterator[Known]:
    return _names(Kind("user", "user"), [name], _USER)


def folder(kind: Kind, path: str) -> Iterator[Known]:
    """The path as POSIX and Windows write it, in a URL, and as the name of one of Claude's project folders."""
    path = path.replace("\\", "/").rstrip("/")
    if path in _SHARED_FOLDERS or path == kind.placeholder or not _ABSOLUTE.match(path):
        return
    deep = path.count("/") > 1
    forms = {path, path.replace("/", "\\")} if deep or path[0] != "/" else {path}
    in_url = {quote(form, safe="", errors="replace").encode() for form in forms}
    plain = {spelled for form in (*forms, quote(path, safe="/:", errors="replace")) for spelled in spellings(form)}
    dashed = {spelled for other in ("[^A-Za-z0-9]", "[/:]") for spelled in spellings(re.sub(other, "-", path))}
    for cues, placeholder, fits in (
        (plain, kind.placeholder, _DEEP_PATH if deep else _TOP_PATH),
        (in_url, quote(kind.placeholder, safe=""), _DEEP_PATH if deep else _TOP_PATH),
        (dashed, re.sub("[^A-Za-z0-9]", "-", kind.placeholder), _WORD if deep else _DASHED_TOP_PATH),
    ):
        yield Known(cues, Kind(kind.rule, placeholder), "", fits)


def _names(kind: Kind, names: Iterable[str], context: Fits) -> Iterator[Known]:
    for name in names:
        if name and name != kind.placeholder:
            yield Known(spellings(name), kind, "", context if is_ordinary(name) else as_word)
