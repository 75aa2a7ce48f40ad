from .._dialect import Cli, Dialect
class A(Dialect): format="stream-json"
class B(Dialect): format="json"
class T(Dialect): format="text"
GRAMMAR = {
    "marks": {
        ("--output-format", "stream-json"): {"format": "stream-json"},
        ("--output-format", "json"): {"format": "json"},
        ("--input-format", "stream-json"): {"two_way": True},
        "--json-schema": {"schema": True},
        ("auth", "status"): {"subcommand": "auth", "format": "login-status"},
    },
    "valued": ("--json-schema", "--system-prompt", "--append-system-prompt", "--model", "--settings"),
}
CLI = Cli(GRAMMAR, (A,B,T), [], "")
