"""Uses the unchanged Python Codex SDK on the binary given, and prints what the SDK made of it as JSON."""

import dataclasses
import json
import sys

from openai_codex import Codex, CodexConfig

turns, binary = sys.argv[1:]
seen = []
try:
    with Codex(CodexConfig(codex_bin=binary, config_overrides=("hide_agent_reasoning=true",))) as codex:
        thread = codex.thread_start()
        for number in range(int(turns)):
            seen.append({"thread": thread.id, **dataclasses.asdict(thread.run(f"Turn {number + 1}."))})
except Exception as error:
    seen.append({"error": type(error).__name__, "message": str(error)})
print(json.dumps(seen, default=lambda it: it.model_dump(mode="json") if hasattr(it, "model_dump") else str(it)))
