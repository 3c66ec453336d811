"""The errors that a user can act on. Each has a stable `code`, which the HTTP API reports."""

import importlib.util
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType, ModuleType
from typing import Self, TypeAlias

Parameter: TypeAlias = str | float


class LitfassError(Exception):
    """Base of every error whose message names a cause that the user can fix."""

    code = "error"
    reason = ""  # Finer than the code, where a visitor can meet the error. The pages translate by it.
    parameters: Mapping[str, Parameter] = MappingProxyType({})

    def because(self, reason: str, **parameters: Parameter) -> Self:
        self.reason = reason
        self.parameters = parameters
        return self

    def in_file(self, name: str, message: str) -> Self:
        """The same error, about a file of this name."""
        return type(self)(message).because(self.reason, **self.parameters, file=name)


class ImageError(LitfassError):
    code = "bad_image"


class ImageTooLargeError(ImageError):
    code = "too_large"


class QueryError(LitfassError):
    code = "bad_query"


class SharedShelfMarkError(QueryError):
    """A shelf mark names several objects. `ids` has a picture of each that the audience may see."""

    def __init__(self, shelf_mark: str, ids: list[str]) -> None:
        some = ", ".join(ids[:10]) + (", …" if len(ids) > 10 else "")
        super().__init__(f"{len(ids)} items have the shelf mark {shelf_mark!r}: name one by its id ({some})")
        self.shelf_mark = shelf_mark
        self.ids = ids


class UnsupportedError(LitfassError):
    """A request is well formed, but asks for an optional feature of a standard that Litfass lacks."""

    code = "not_implemented"


class NotFoundError(LitfassError):
    code = "not_found"


class DescriptorError(LitfassError):
    code = "bad_descriptor"


class SourceError(LitfassError):
    code = "bad_source"


class OptionError(SourceError):
    """An option names nothing, or contradicts another. Nothing has been changed."""

    @classmethod
    def unknown(
        cls, what: str, name: str, real: Iterable[str], advice: str = "", *, listing: bool = True
    ) -> Self:
        """The error for a name that doesn't exist, with the nearest that does."""
        import difflib

        names = list(dict.fromkeys(real))
        nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5)
        hint = ""
        if nearest:
            hint = f": did you mean {nearest[0]!r}?"
        elif listing:
            hint = f"; known: {', '.join(map(repr, names[:12])) or 'none'}."
        return cls(f"there is no {what} {name!r}{hint} {advice}".strip())


class ChangeError(LitfassError):
    """What an editor asked for can't be done. Nothing has been changed."""

    code = "bad_change"


class AccountError(LitfassError):
    code = "bad_account"


class TooManyAttemptsError(AccountError):
    code = "too_many_attempts"

    def __init__(self, seconds: int) -> None:
        super().__init__(f"too many logins have failed: try again in {seconds} s")
        self.seconds = seconds


class StoreError(LitfassError):
    code = "store_unavailable"


class StoreBusyError(StoreError):
    """Another process is writing to the store."""


def check_installed(module: str, extra: str) -> None:
    """Say which extra brings an optional dependency, if that is missing."""
    if importlib.util.find_spec(module) is None:
        raise DescriptorError(
            f'this needs the "{extra}" extra: in the checkout, run pip install ".[{extra}]"'
        )


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency."""
    check_installed(module, extra)
    return importlib.import_module(module)


@contextmanager
def loading_weights(name: str) -> Iterator[None]:
    try:
        yield
    except LitfassError:
        raise
    except Exception as error:  # Each hub client has its own exception types.
        cause = str(error).strip().partition("\n")[0][:200]
        raise DescriptorError(
            f"the weights of {name} can't be loaded ({cause}). Without a network, write {name}:weights=FILE"
        ) from error
