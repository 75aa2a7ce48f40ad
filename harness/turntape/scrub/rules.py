"""What is known by its shape or by the words around it. To add a kind of secret, add a row to RULES.

A pattern is matched against raw bytes at the start of one of its cues, and its last group is the value. A value never
holds a bare quote or half an escape, so JSON stays valid. An unbounded repeat is possessive, and either ends the
pattern or cannot pass the next cue, so time stays linear.
"""

import re
import string
from collections.abc import Iterable

from turntape.scrub.escapes import (
    AFTER_BREAK,
    FIELD,
    NESTED_STRING,
    PATH_START,
    QUOTE,
    SLASH,
    STRING,
    WORD_START,
    decoded,
)
from turntape.scrub.finds import PLACEHOLDER, SECRET, Find, Kind


class Rule:
    def __init__(
        self, name: str, cues: Iterable[str], pattern: str, placeholder: str = SECRET, *, recurs: bool = False
    ) -> None:
        self.kind = Kind(name, placeholder, recurs)
        self.cues = [cue.encode() for cue in cues]
        self._match = re.compile(pattern.encode()).match

    def look(self, data: bytes, start: int, end: int, finds: list[Find]) -> int:
        if not (match := self._match(data, start)):
            return start
        start, end = match.span(match.lastindex or 0)
        value = decoded(data[start:end])
        if not PLACEHOLDER.fullmatch(value):
            finds.append(Find(start, end, self.kind, value))
        return end


class Email:
    """Not a Rule, because the value starts before its cue."""

    kind = Kind("email", "user{}@example.com")
    cues = (b"@", b"%40")
    _LOCAL = (string.ascii_letters + string.digits + "._+-").encode() + bytes(range(0x80, 0xC6))  # and Latin accents
    _DOMAIN = re.compile(
        rb"(?:@|%40)(?:[A-Za-z0-9-]{1,63}+\.){1,8}(?!(?:png|jpe?g|svg|webp|gif|[jt]s|json|py|service)\b)"
        rb"[A-Za-z]{2,}+(?![0-9_(])"
    )
    # The tail of an escape or a colour, then punctuation.
    _NOT_LOCAL = re.compile(
        rb"(?:(?<=\\)(?:u[0-9a-fA-F]{4}|[nrtbf])|(?<=[\[;])\d\d?m|(?<=%)[0-9A-F]{2})?[._+\x80-\xff-]*+"
    )
    _IN_URL = re.compile(rb':\\*+/\\*+/[^\s/"\\:]*+:[^\s/"\\]*+\Z')
    _PUBLIC = re.compile(
        r"git@.*|(?:no-?reply|support|sales|help|security|usersafety)@(?:anthropic|openai|github|google)\.com"
    )

    def look(self, data: bytes, start: int, end: int, finds: list[Find]) -> int:
        if not (domain := self._DOMAIN.match(data, start)):
            return start
        floor = max(start - 128, 0)
        first = floor + len(data[floor:start].rstrip(self._LOCAL))
        first = skipped.end() if (skipped := self._NOT_LOCAL.match(data, first, start)) else first
        value = decoded(data[first : domain.end()]).replace("%40", "@")
        public = PLACEHOLDER.fullmatch(value) or self._PUBLIC.fullmatch(value)
        if first < start and not public and not self._IN_URL.search(data, floor, start):
            finds.append(Find(first, domain.end(), self.kind, value.lower()))
        return start


def _token(name: str, prefixes: str, body: str, start: str = WORD_START) -> Rule:
    cues = prefixes.split()
    return Rule(name, cues, rf"{start}(?:{'|'.join(map(re.escape, cues))}){body}")


def _cues(words: str, endings: Iterable[str]) -> list[str]:
    """Each word with `_`, `-` or nothing between its parts, and each ending."""
    return [word.replace("_", joint) + end for word in words.split() for joint in ("_", "-", "") for end in endings]


_RUN_START = rf"(?:(?<![\w-])|{AFTER_BREAK})"
_MIXED = r"(?=[\w-]{0,64}\d)(?=[\w-]{0,64}[a-z])(?=[\w-]{0,64}[A-Z])"
_WRAPPED = (
    rf'(?:(?:\r?\n|(?:\\++r)?\\++n) {{0,8}}+(?!sk-|gh._|github_|AIza|ya29|eyJ){_MIXED}[\w-]{{12,}}+(?![^\s"\\]))*+'
)
"""The rest of a long token that a terminal broke into lines."""

_CHARACTER = rf"""(?:[^\x00-\x20"'`\\&,;<>(){{}}\[\]]|{SLASH})"""
_FILLED = (
    r"(?![:=]|\$[{(]|\$(?:[A-Z_][A-Z\d_]*+|[a-z_]++)(?![\w!@#$%(&*])|%[s(]|%\w++%|\*\*|\.\."
    r"|(?i:your|(?:true|false|null|none)\b))"
)
"""Not a variable, a mask or a blank to fill in."""
_LITERAL = rf"{_FILLED}(?![\w.]{{0,80}}+[(\[])"
"""Nor a call."""
_SCRUBBED = rf"{_CHARACTER}{{0,64}}?(?:user\d++@example\.com|mcp__mcp-server-\d|/workspace\b|/home/user\b)"
_RANDOM = (
    rf"(?={_CHARACTER}{{8}}){_LITERAL}(?={_CHARACTER}{{0,64}}\d)(?={_CHARACTER}{{0,64}}[A-Za-z])(?!{_SCRUBBED})"
    rf"({_CHARACTER}++)"
)
"""A value with letters and digits, which it does not owe to a placeholder."""
_OPENING = rf"(?:{QUOTE}|')"
_ASSIGNED = rf"(?:{_OPENING} ?: ?{_OPENING}| ?[:=] ?{_OPENING}?)"
_QUOTED = rf'(?:"(?![\s,:\]}}]){_FILLED}((?=[^"]){STRING})|\\++"(?![\s,:\]}}]){_FILLED}({NESTED_STRING}))'
_CREDENTIALS = "api_key access_key secret_key private_key signing_key token secret password passwd passphrase"
_ACCOUNTS = (
    "account_id account_uuid organization_id organization_uuid org_id org_uuid installation_id user_id user_uuid"
    " tenant_id device_id machine_id tracking_id openai_organization"
)
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_UUID_PLACEHOLDER = "00000000-0000-4000-8000-{:012}"
_KEY_LABEL = r"[A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
_KEY_BODY = rf'(?:[^"\\-]++|\\++[^"]|{QUOTE},\s*+{QUOTE}|-(?!----)|-(?=-----END))*+'
_KEY_LINES = (
    r"(?:(?:\s|\\++[nrt]|\d{1,6}(?:\t|\\++t|→)|[A-Za-z-]{1,12}: [\w,-]{1,64}+){1,16}+(?:[A-Za-z0-9+=]|\\*+/){8,}+)++"
)
_NOT_A_PERSON = r"(?!(?:user(?:\d++(?=@))?|Shared|Public|Default|linuxbrew)(?!\w|[.-][A-Za-z0-9]))"
_LETTER = r"[\xc3-\xdf][\x80-\xbf]|[\xe4-\xed][\x80-\xbf]{2}|\\++u(?!00[0-9ab]|[23dD])[0-9a-fA-F]{4}"
"""Outside ASCII, as UTF-8 or as an escape."""
_LOGIN = rf"(?![\d-])(?:[\w-]|{_LETTER}|(?<=\w)\.(?=\w))++"

# fmt: off
RULES = [
    _token("anthropic-key", "sk-ant-", rf"[\w*-]{{12,}}+{_WRAPPED}", start=""),
    _token("openai-key", "sk-proj- sk-svcacct- sk-admin- sk-None-", rf"[\w*-]{{12,}}+{_WRAPPED}", start=""),
    _token("openai-key", "sk-", rf"(?=[\w-]{{0,64}}[A-Z0-9*])(?!ant-)[\w*-]{{20,}}+{_WRAPPED}", start=_RUN_START),
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{20}\w*+", start=""),
    _token("github-token", "github_pat_", rf"\w{{20,}}+{_WRAPPED}", start=""),
    _token("google-key", "AIza", r"[\w-]{30,}+"),
    _token("google-key", "ya29. GOCSPX- 1//0", rf"(?:[\w-]|\.(?=\w)){{20,}}+{_WRAPPED}"),
    _token("aws-key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _token("vendor-token", "xoxb- xoxp- xoxa- xoxs- xapp- glpat- sk_live_ rk_live_ sk_test_ pypi-AgE", r"[\w-]{16,}+"),
    _token("vendor-token", "npm_ hf_", r"[A-Za-z0-9]{30,}+"),
    _token("jwt", "eyJ", rf"[\w-]{{8,}}+\.[\w-]{{2,}}+\.[\w-]*+(?:\.[\w-]{{16,}}+)*+{_WRAPPED}", start=_RUN_START),
    Rule("private-key", ["-----BEGIN "],
         rf"-----BEGIN {_KEY_LABEL}(?:{_KEY_BODY}-----END {_KEY_LABEL}(?!{QUOTE}\s*+:)|{_KEY_LINES})"),

    Rule("authorization", ["authorization"],
         rf"\w{{13}}{_ASSIGNED}(?:(?i:bearer|basic|token|digest|negotiate) (?![a-z]{{1,15}}+[ .]){_LITERAL}"
         rf"({_CHARACTER}{{4,}}+)|{_RANDOM})", recurs=True),
    Rule("authorization", ["bearer "], rf"\w++ (?={_CHARACTER}{{16}}){_RANDOM}", recurs=True),
    Rule("authorization", _cues("cookie", ':"\\'), rf"\w++{_ASSIGNED}(?=[\w.-]{{1,64}}=)((?:{_CHARACTER}|; )++)"),
    Rule("url-password", ["://", ":\\/\\/"],
         rf""":{SLASH}{SLASH}(?:[^\s:/"\\]{{0,128}}+:(?![$%{{]|\d++[?#,])([^\s/"\\]{{1,256}})|([\w-]{{20,256}}+))@""",
         recurs=True),
    Rule("credential", _cues(_CREDENTIALS, ["=", ":", '"', "'", '\\"', "\\\\", " ="]),
         rf"[\w-]++{_ASSIGNED}{_RANDOM}", recurs=True),
    Rule("credential", _cues(_CREDENTIALS, "="),
         rf"[A-Z_]++={_OPENING}?{_LITERAL}((?:{_CHARACTER}|&(?=\w++(?!=))){{6,}}+)", recurs=True),
    Rule("credential",
         _cues("password passwd passphrase api_key access_token refresh_token id_token client_secret", '"\\='),
         rf"[\w-]++(?:{QUOTE}\s*+:\s*+|=){_QUOTED}", recurs=True),
    Rule("credential", _cues("--api_key --token --password --secret --auth_token --access_token", ' "\\'),
         rf"[\w-]++(?: |{QUOTE}, ?{QUOTE}){_RANDOM}", recurs=True),

    Rule("account-id", _cues(_ACCOUNTS, ['"', "\\", "=", ":"]),
         rf"[\w-]++{_ASSIGNED}({_UUID})(?![\w-])", _UUID_PLACEHOLDER, recurs=True),
    Rule("account-id", _cues(_ACCOUNTS, ['"', "\\", "=", ":"]),
         rf"[\w-]++(?:{FIELD}(?!{_UUID}(?![\w-]))(\w[\w-]{{3,}}+)(?!@)"
         rf"|(?:=|: )(?!{_UUID})(?=[\w-]{{0,32}}\d)([\w-]{{8,}}+)(?!@))", recurs=True),
    Rule("account-id", _cues(_ACCOUNTS, '"\\'), rf"[\w-]++{QUOTE} ?: ?([1-9]\d{{4,}}+)(?![.eE])", "{}"),
    Rule("account-id", ["organization ", "organizations/"],
         rf"\w++[ /]\(?({_UUID})", _UUID_PLACEHOLDER, recurs=True),
    Rule("account-id", ["org-"], rf"{_RUN_START}org-(?=[a-z]{{0,32}}[A-Z0-9])[A-Za-z0-9]{{12,}}+"),
    Rule("account-id", ["project_number:", "arn:aws:"],
         r"(?:project_number:|arn:aws:[\w-]{1,32}+:[\w-]{0,32}+:)(\d{6,}+)", recurs=True),
    Rule("account-id", _cues("org_name organization_name organization", '"\\'),
         rf"[\w-]++{FIELD}({NESTED_STRING})"),

    # Homes that the surroundings do not name, as in a log from another machine.
    Rule("home", ["/home/", "/Users/", "/home\\/", "/Users\\/"],
         rf"(?:{PATH_START}|(?<=/mnt/[a-z])|(?<=\W/[a-z]))/(?:home|Users){SLASH}{_NOT_A_PERSON}({_LOGIN})", "user"),
    Rule("home", [":" + "\\" * 2**depth + "Users" for depth in range(5)],
         rf":\\++\w{{5}}\\++{_NOT_A_PERSON}({_LOGIN}(?:(?: {_LOGIN}){{1,2}}(?=\\\\|\\[A-Z.]))?)", "user"),
    Rule("home", ["%2Fhome%2F", "%2FUsers%2F", "%5CUsers%5C"],
         rf"%..[A-Za-z]++%..{_NOT_A_PERSON}({_LOGIN})", "user"),
    Rule("home", ["/-home-", "/-Users-", "--Users-"], r"[/-]-(?:home|Users)-(?!user\b)([A-Za-z0-9]++)", "user"),
    Rule("host", ['"serverName"'], rf'"serverName": ?"(?!host")({STRING})", ?"installationId"', "host"),
]
# fmt: on
