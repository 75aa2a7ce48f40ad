"""The script that a stand-in starts: `python -IS boot.py PARSERS_FOLDER PLAN_FOLDER ARGUMENT...`."""

import sys

# Bare packages, so that their light modules can be imported without their `__init__`.
_playing = __file__.rpartition("/")[0]
for _name, _folder in (
    ("turntape", f"{_playing}/../.."),
    ("turntape.standin.playing", _playing),
    ("turntape_parsers", sys.argv[1]),
):
    sys.modules[_name] = type(sys)(_name)
    sys.modules[_name].__path__ = [_folder]

from turntape.standin.playing.player import main  # noqa: E402

main(sys.argv[2], sys.argv[3:])
