from .._dialect import Cli, Dialect
class A(Dialect): format="json"
class B(Dialect): format="app-server"
class T(Dialect): format="text"
GRAMMAR = {
    "marks": {
        "exec": {"subcommand": "exec"},
        "e": {"subcommand": "exec"},
        "app-server": {"subcommand": "app-server", "format": "app-server", "two_way": True},
        ("login", "status"): {"subcommand": "login", "format": "login-status"},
        "--json": {"format": "json"},
        "--experimental-json": {"format": "json"},
        "--output-schema": {"schema": True},
    },
    "valued": (
        *("-c", "--config", "-m", "--model", "-p", "--profile", "-s", "--sandbox", "-a", "--ask-for-approval"),
        *("-C", "--cd", "-i", "--image", "--add-dir", "--enable", "--disable", "--local-provider", "--output-schema"),
    ),
}
CLI = Cli(GRAMMAR, (A,B,T), [], "")
