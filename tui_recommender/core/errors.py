"""The base class of all errors that are shown to users."""

from .messages import Message, MessageSource


class InputError(ValueError):
    """Invalid input or usage. The message names the cause and the remedy."""

    def __init__(self, message: MessageSource) -> None:
        self.message = Message(message)
        super().__init__(self.message)
