"""Executables that stand in for a CLI and play entries. See docs/testing-your-wrapper.md."""

from turntape.standin.calls import Call, StandIn
from turntape.standin.takes import Playback, fits
from turntape.standin.writing import write_guards, write_stand_in

__all__ = ["Call", "Playback", "StandIn", "fits", "write_guards", "write_stand_in"]
