"""Names that tell nothing about a person."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ORDINARY = _words("""
    account admin administrator agent alpine amber android anthropic api app apple arch archive art assistant auth
    base bash beta bill bin bob bot box build builder cache changeme chase chip claude cli client cloud code coder
    codespace codex com command computer config container content copilot core credit daemon dash data dawn debian
    debug default demo deploy desktop dev develop developer docker drew dummy earth echo edge error example faith
    false fedora file frank gateway gemini git github google grace grant guest home hope host hub info input jack
    jenkins job key lab laptop limit link linux local localhost login mac machine mail main manager mark master max
    mcp media message miles mini mock model mysql name net new nobody node none null office openai operator ops
    output owner page password pat path placeholder plan play plugin postgres pro prod production project proxy
    python ray read redacted redis remote result rich rob root rose ruby run runner sandbox secret server service
    session shell skill staff stage staging status storage stream student studio style success sue sun support sys
    system task team temp terminal test tester testing text thread time tmp token tool true turn type ubuntu unknown
    usage user username vagrant vscode web will win windows work worker workspace www
""")
"""A user or host with such a name is replaced only where the context shows a name."""

BUILT_IN = _words("""
    __remote-workflow agents auto-mode-setup autocompact batch claude-api clear code-review color compact config
    context cost dataviz debug deep-research design design-consent design-revoke design-sync doctor effort
    extra-usage fast fewer-permission-prompts focus goal heapdump init insights list-agents loop mcp model
    output-style plugin-authoring pr-comments recap release-notes reload-plugins reload-skills rename review run
    run-skill-generator schedule security-review simplify team-onboarding todos ultrareview update-config usage
    usage-credits verify workflow-authoring workflow-launch-exec

    claude claude-code-guide Explore general-purpose Plan statusline-setup
    default Concise Explanatory Learning Proactive
    browser-use codex_apps computer-use github-copilot-browser github-mcp-server githubiq ide WorkIQ
""")
"""Commands, skills, agents, output styles and MCP servers that come with a CLI, which does not always mark them."""


def is_ordinary(name: str) -> bool:
    return len(name) < 3 or name.isdigit() or name.lower() in ORDINARY
