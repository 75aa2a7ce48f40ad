"""How Codex words a failure. `exec` and `app-server` print the same sentences."""

import re

from .._bodies import unwrap
from .._rules import Rule
from .._turn import Failure
from .._verdict import Stream


def failure_of(message: str | None, line: int, stream: Stream = "stdout") -> Failure:
    failure = Failure(line, message, stream=stream)
    if found := re.match(r"(?:unexpected status|exceeded retry limit, last status:) (\d{3})\b", message or ""):
        failure.status = int(found[1])
    return unwrap(failure)


RULES = [
    Rule("codex-interrupted", "interrupted", "?", codes=("interrupted",)),
    Rule("codex-unauthorized", "credential_rejected", "?", codes=("unauthorized",)),
    Rule("codex-context", "context_overflow", "?", codes=("contextWindowExceeded",)),
    Rule("codex-model", "model_unavailable", "?", codes=("modelNotFound",)),
    Rule("codex-policy", "refused", "?", codes=("cyberPolicy",)),
    Rule("codex-server", "provider_error", "?", codes=("internalServerError", "serverOverloaded")),
    # One code covers a spent window and spent credit (credit-exhausted-app-server).
    Rule("codex-usage-limit", "exhausted", "?", codes=("usageLimitExceeded",), generic=True),
    Rule("codex-bad-call", "flag_rejected", "?", codes=("rpc-invalid",), generic=True),
    Rule("codex-says-no-key", "no_credential", "?", wording=r"^Missing environment variable|Missing bearer"),
    Rule("codex-says-refresh", "credential_rejected", "?", wording=r"access token could not be refreshed"),
    Rule("codex-says-pay", "credit_exhausted", "?", wording=r"^To use Codex with your ChatGPT plan, upgrade"),
    Rule(
        "codex-says-usage",
        "flag_rejected",
        "?",
        wording=r"^Not inside a trusted directory|^Error loading config|^Failed to read output schema file",
    ),
    Rule("codex-says-session", "session_not_found", "?", wording=r"no rollout found"),
    Rule("codex-says-filtered", "refused", "?", wording=r"reason: content_filter|flagged (?:for|as) po"),
    Rule("codex-says-incomplete", "limit_reached", "?", wording=r"reason: max_output_tokens"),
    Rule("codex-says-busy", "provider_error", "?", wording=r"experiencing high demand|model is at capacity"),
    Rule("codex-says-cut", "network", "?", wording=r"stream closed before|idle timeout waiting"),
]
