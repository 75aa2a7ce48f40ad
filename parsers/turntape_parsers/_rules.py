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
# fmt: off
SHARED = [
    Rule("code-no-credit", "credit_exhausted", "copilot/1.0.102/insufficient-quota",
         codes=("insufficient_quota", "billing_not_configured")),
    Rule("code-model", "model_unavailable", "claude/2.1.205/unknown-model",
         codes=("model_not_found", "model_not_supported")),
    Rule("code-context", "context_overflow", "codex/0.145.0/context-overflow",
         codes=("context_length_exceeded",)),
    Rule("code-invalid", "invalid_request", "codex/0.145.0/invalid-request",
         codes=("invalid_request_error",), generic=True),
    Rule("says-not-logged-in", "no_credential", "claude/2.1.205/logged-out",
         wording=r"\bnot logged in\b|\"loggedIn\": false"),
    Rule("says-bad-key", "credential_rejected", "claude/2.1.205/credential-rejected-text",
         wording=r"invalid API key"),
    Rule("says-window-spent", "exhausted", "claude/2.1.205/spend-cap",
         wording=r"(?:hit|reached) your (?!rate limit)[\w -]{0,30}limit|usage limit reached|per ?day\b"),
    Rule("says-no-credit", "credit_exhausted", "codex/0.177.4/key-spend-limit",
         wording=r"credit balance is too low|out of credits|spend(?:ing)? cap\b|reached its spend limit"),
    Rule("says-rate-limit", "throttled", "codex/0.145.0/throttled-in-stream",
         wording=r"rate limit (?:exceeded|reached)|(?:hit|exceeded) (?:your|a secondary) rate limit"),
    Rule("says-bad-option", "flag_rejected", "codex/0.153.4/full-auto",
         wording=r"^error: (?:unknown option|unexpected argument|invalid value|option '|too many arguments)"),
    Rule("says-no-model", "model_unavailable", "codex/0.145.0/unknown-model",
         wording=r"\bmodel\b.{0,80}\b(?:does not exist|is not (?:supported|available))"),
    Rule("says-too-long", "context_overflow", "gemini/0.61.0/context-overflow",
         wording=r"prompt is too long|maximum context length|token count .{0,20}exceeds"),
    Rule("says-connection", "network", "claude/2.1.205/connection-dropped",
         wording=r"\bE(?:CONN[A-Z]{4,7}|NOTFOUND|TIMEDOUT)\b|Unable to connect|Connection refused"
         r"|fetch failed|error (?:sending request|decoding response body)"),
    Rule("says-server-error", "provider_error", "codex/0.145.0/stream-error",
         wording=r"server had an error"),
    Rule("says-key-not-valid", "credential_rejected", INFERRED,
         wording=r"API key not valid"),
    Rule("says-daily-quota", "exhausted", INFERRED,
         wording=r"daily quota"),
    Rule("says-socket-closed", "network", INFERRED,
         wording=r"socket connection was closed|socket hang up"),
    Rule("says-past-window", "context_overflow", INFERRED,
         wording=r"exceeds the context window"),
    Rule("says-processing-error", "provider_error", INFERRED,
         wording=r"error occurred while processing"),
    Rule("status-credential", "credential_rejected", "codex/0.145.0/forbidden",
         statuses=(401, 403)),
    Rule("status-payment", "credit_exhausted", "claude/2.1.205/payment-required",
         statuses=(402,)),
    Rule("status-throttled", "throttled", "codex/0.145.0/throttled",
         statuses=(429,)),
    Rule("status-not-found", "model_unavailable", "copilot/1.0.102/unknown-model-text",
         statuses=(404,)),
    Rule("status-invalid", "invalid_request", "claude/2.1.205/invalid-request",
         statuses=(400, 413, 422)),
    Rule("status-server", "provider_error", "claude/2.1.205/overloaded",
         statuses=range(500, 600)),
]
# fmt: on
