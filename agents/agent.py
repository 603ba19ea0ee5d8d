"""An agent, in parts that each answer one question."""

from .format import HookFormat
from .launch import Launch
from .locations import Locations
from .protocol import Protocol
from .trust import Trust


class Agent:
    """A module in `known/` subclasses each part, and states only what differs from its defaults."""

    def __init__(
        self,
        *,
        name: str,
        title: str,
        locations: Locations,
        format: HookFormat,
        launch: Launch,
        protocol: Protocol,
        trust: Trust,
    ) -> None:
        self.name = name
        self.title = title
        self.locations = locations  # where are its files?
        self.format = format  # how are hooks written there?
        self.launch = launch  # how does it start a hook?
        self.protocol = protocol  # what do the two say to each other?
        self.trust = trust  # why might a well-written hook not run?
