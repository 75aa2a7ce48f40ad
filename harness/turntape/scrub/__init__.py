"""Takes secrets and personal data out of a run, and changes nothing else. See docs/scrubbing.md."""

from turntape.scrub.finds import CWD_PLACEHOLDER, HOME_PLACEHOLDER
from turntape.scrub.scrubber import Leak, Scrubber, find_leaks
from turntape.scrub.surroundings import Surroundings

__all__ = ["CWD_PLACEHOLDER", "HOME_PLACEHOLDER", "Leak", "Scrubber", "Surroundings", "find_leaks"]
