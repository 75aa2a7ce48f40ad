"""How Codex words a failure. `exec` and `app-server` print the same sentences."""

import re

from .._bodies import unwrap
from .._rules import Rule
from .._turn import Failure
from .._verdict import Stream

_STATUS = r"^(?:unexpected status|exceeded retry limit, last status:) (\d{3})\b|\(status (\d{3}) [\w ]{1,40}\), url: "


def failure_of(message: str | None, line: int, stream: Stream = "stdout") -> Failure:
    failure = Failure(line, message, stream=stream)
    if found := re.search(_STATUS, message or ""):
        failure.status = int(found[1] or found[2])
    return unwrap(failure)


RULES = [
    Rule("codex-interrupted", "interrupted", "?", codes=("interrupted",)),
    Rule("codex-unauthorized", "credential_rejected", "?", codes=("unauthorized",)),
    Rule("codex-context", "context_overflow", "?", codes=("contextWindowExceeded",)),
    Rule("codex-model", "model_unavailable", "?", codes=("modelNotFound",)),
    Rule(
        "codex-policy",
        "refused",
        "?",
        codes=("cyberPolicy", "bioPolicy", "misalignmentPolicyViolation", "inferenceHookDenied"),
    ),
    Rule(
        "codex-server",
        "provider_error",
        "?",
        codes=("internalServerError", "serverOverloaded", "flexUnavailable", "policyCapacityUnavailable"),
    ),
    Rule("codex-bad-request", "invalid_request", "?", codes=("badRequest",), generic=True),
    Rule("codex-budget", "limit_reached", "?", codes=("sessionBudgetExceeded",)),
    Rule(
        "codex-spend-limit",
        "credit_exhausted",
        "?",
        codes=("projectSpendLimitExceeded", "organizationSpendLimitExceeded", "apiKeySpendLimitExceeded"),
    ),
    Rule("codex-rate-limit", "throttled", "?", codes=("rateLimitExceeded",), generic=True),
    # One code covers a spent window and spent credit (credit-exhausted-app-server).
    Rule("codex-usage-limit", "exhausted", "?", codes=("usageLimitExceeded",), generic=True),
    Rule("codex-bad-call", "flag_rejected", "?", codes=("rpc-invalid",), generic=True),
    Rule("codex-says-no-key", "no_credential", "?", wording=r"^Missing environment variable|Missing bearer"),
    Rule("codex-says-refresh", "credential_rejected", "?", wording=r"access token could not be refreshed"),
    Rule(
        "codex-says-pay",
        "credit_exhausted",
        "?",
        wording=r"^To use Codex with your ChatGPT plan, upgrade|check your plan and billing",
    ),
    Rule(
        "codex-says-usage",
        "flag_rejected",
        "?",
        wording=r"^Not inside a trusted directory|^Error loading config|^Failed to read output schema file",
    ),
    Rule("codex-says-session", "session_not_found", "?", wording=r"no rollout found"),
    Rule(
        "codex-says-filtered", "refused", "?", wording=r"reason: content_filter|flagged (?:for|as) po|policy violation"
    ),
    Rule(
        "codex-says-incomplete",
        "limit_reached",
        "?",
        wording=r"reason: max_output_tokens|^budget reached|token budget exhausted",
    ),
    Rule(
        "codex-says-busy",
        "provider_error",
        "?",
        wording=r"experiencing high demand|model is at capacity|capacity (?:is )?unavailable",
    ),
    Rule("codex-says-context", "context_overflow", "?", wording=r"ran out of room in the model"),
    Rule("codex-says-image", "invalid_request", "?", wording=r"^Invalid image"),
    Rule("codex-says-cloudflare", "agent_error", "?", wording=r"^Access blocked by Cloudflare"),
    Rule("codex-says-cut", "network", "?", wording=r"stream closed before|idle timeout waiting"),
]
