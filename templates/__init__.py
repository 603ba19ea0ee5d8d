"""What ships as data: the ready packs, the stub, and the guard's default policy."""

import os

FOLDER = os.path.dirname(__file__)
