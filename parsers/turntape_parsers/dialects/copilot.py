from .._dialect import Cli, Dialect
class A(Dialect): format="json"
class B(Dialect): format="json"
class T(Dialect): format="text"
GRAMMAR = {"marks": {("--output-format", "json"): {"format": "json"}}, "valued": ("-p", "--prompt")}
CLI = Cli(GRAMMAR, (A,B,T), [], "")
