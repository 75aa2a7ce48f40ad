"""What runs each time a stand-in is called.

It has to start as fast as Python does, so site-packages are out of its reach, and on the way to playing a one-way
entry it imports nothing that is slow to load: no `json`, `re`, `typing` or `pathlib`.
"""
