from .._dialect import Cli, Dialect
class A(Dialect): format="stream-json"
class B(Dialect): format="json"
class T(Dialect): format="text"
GRAMMAR = {
    "marks": {(flag, name): {"format": name} for flag in ("--output-format", "-o") for name in ("stream-json", "json")},
    "valued": ("-p", "--prompt"),
}
CLI = Cli(GRAMMAR, (A,B,T), [], "")
