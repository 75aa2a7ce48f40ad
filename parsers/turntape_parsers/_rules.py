"""The rules that name a failure's cause. They are data: add a row, and cite the entry that shows it."""

from msgspec import Struct

from ._verdict import Cause, Kind

INFERRED = "inferred"


class Rule(Struct, frozen=True):
    """Matches a failure by exactly one of: a typed code, the CLI's wording, or the HTTP status."""

    name: str
    gives: Cause | Kind
    shown_by: str
    """The id of an entry that needs this rule, or INFERRED."""
    codes: tuple[str, ...] = ()
    wording: str | None = None
    """A regular expression, searched without regard to case. It must run in linear time."""
    statuses: range | tuple[int, ...] = ()
    generic: bool = False
    """The code says no more than a status does, so wording is asked first."""

    @property
    def matches(self) -> str:
        return self.wording or ", ".join(self.codes) or f"HTTP {', '.join(map(str, self.statuses))}"


# Within a kind the first match wins, so the narrower wording comes first.
SHARED = [
    Rule("code-no-credit", "credit_exhausted", "?", codes=("insufficient_quota", "billing_not_configured")),
    Rule("code-model", "model_unavailable", "?", codes=("model_not_found", "model_not_supported")),
    Rule("code-context", "context_overflow", "?", codes=("context_length_exceeded",)),
    Rule("code-invalid", "invalid_request", "?", codes=("invalid_request_error",), generic=True),
    Rule("says-not-logged-in", "no_credential", "?", wording=r"\bnot logged in\b|\"loggedIn\": false"),
    Rule("says-bad-key", "credential_rejected", "?", wording=r"invalid API key|API key not valid"),
    Rule(
        "says-window-spent",
        "exhausted",
        "?",
        wording=r"(?:hit|reached) your (?!rate limit)[\w -]{0,30}limit|usage limit reached|daily quota|per ?day\b",
    ),
    Rule(
        "says-no-credit",
        "credit_exhausted",
        "?",
        wording=r"credit balance is too low|out of credits|spend(?:ing)? cap\b|reached its spend limit",
    ),
    Rule(
        "says-rate-limit",
        "throttled",
        "?",
        wording=r"rate limit (?:exceeded|reached)|(?:hit|exceeded) (?:your|a secondary) rate limit",
    ),
    Rule(
        "says-bad-option",
        "flag_rejected",
        "?",
        wording=r"^error: (?:unknown option|unexpected argument|invalid value|option '|too many arguments)",
    ),
    Rule(
        "says-no-model",
        "model_unavailable",
        "?",
        wording=r"\bmodel\b.{0,80}\b(?:does not exist|is not (?:supported|available))",
    ),
    Rule(
        "says-too-long",
        "context_overflow",
        "?",
        wording=r"prompt is too long|maximum context length|exceeds the context window|token count .{0,20}exceeds",
    ),
    Rule(
        "says-connection",
        "network",
        "?",
        wording=r"\bE(?:CONN[A-Z]{4,7}|NOTFOUND|TIMEDOUT)\b|Unable to connect|Connection refused|fetch failed|error (?:sending request|decoding response body)",
    ),
    Rule("says-server-error", "provider_error", "?", wording=r"server had an error|error occurred while processing"),
    Rule("status-credential", "credential_rejected", "?", statuses=(401, 403)),
    Rule("status-payment", "credit_exhausted", "?", statuses=(402,)),
    Rule("status-throttled", "throttled", "?", statuses=(429,)),
    Rule("status-not-found", "model_unavailable", "?", statuses=(404,)),
    Rule("status-invalid", "invalid_request", "?", statuses=(400, 413, 422)),
    Rule("status-server", "provider_error", "?", statuses=range(500, 600)),
]
