"""Why a call failed. Each message is fit for a model or a person to act on, and holds no credential."""


class CallError(Exception):
    pass


class ArgumentError(CallError):
    """An argument cannot be used, so nothing was sent."""

    def __init__(self, message: str, argument: str = "") -> None:
        super().__init__(message)
        self.argument = argument
