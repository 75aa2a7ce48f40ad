"""Record, replay and verify runs of headless coding-agent CLIs.

Importing this package costs nothing: pytest loads its plugin in every run, and each command imports its own modules.
"""

__version__ = "0.1.0"
