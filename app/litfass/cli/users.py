"""`litfass user`: the accounts of the staff side."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from litfass.cli.common import json_option, plain, print_json, print_table, store_option

if TYPE_CHECKING:
    from litfass.staff.accounts import Accounts

_ROLES = click.Choice(["viewer", "editor", "admin"])
_name_argument = click.argument("name")
_stdin_option = click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")


def _accounts(store: Path | None) -> "Accounts":
    from litfass.staff.accounts import Accounts
    from litfass.store import locate_store
    from litfass.store.opening import require_store

    require_store(locate_store(store))
    return Accounts(locate_store(store))


def _password(from_stdin: bool) -> str:
    if not from_stdin:
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    try:
        return sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise click.ClickException("the password on standard input isn't UTF-8") from None


def _say(message: str, as_json: bool, **document: object) -> None:
    if as_json:
        print_json(document)
    else:
        click.echo(plain(message))


@click.group()
def user() -> None:
    """Manage who may use /staff/. Without a user there is no staff side."""


@user.command()
@_name_argument
@click.option(
    "--role", type=_ROLES, required=True, help="Viewers see all, editors change it, admins manage users."
)
@_stdin_option
@click.option(
    "--oidc", is_flag=True, help="They sign in through the OpenID Connect provider, which calls them NAME."
)
@store_option
@json_option
def add(name: str, role: str, password_stdin: bool, oidc: bool, store: Path | None, as_json: bool) -> None:
    """Create a user. On a terminal, it asks for the password."""
    from litfass.staff.accounts import Role

    accounts = _accounts(store)
    has_password = password_stdin or (sys.stdin.isatty() and not oidc)
    added = accounts.add(
        name, Role.parse(role), _password(password_stdin) if has_password else None, oidc=oidc
    )
    how = "can sign in at /staff/" if has_password or oidc else "has no password, and can only use API tokens"
    _say(f"{added.name} ({role}) {how}.", as_json, name=added.name, role=role)


@user.command()
@_name_argument
@click.option(
    "--days", type=click.FloatRange(0, min_open=True), help="How long it lasts.  [default: until revoked]"
)
@store_option
@json_option
def token(name: str, days: float | None, store: Path | None, as_json: bool) -> None:
    """Print a new API token with the user's role, as JSON. It can't be shown again."""
    print_json({"token": _accounts(store).issue(name, "token", days and days * 86400)})


@user.command("list")
@store_option
@json_option
def list_(store: Path | None, as_json: bool) -> None:
    """List the users, with their live logins and tokens."""
    users = _accounts(store).users()
    if as_json:
        print_json({"users": [vars(one) | {"role": one.role.label} for one in users]})
    elif users:
        ways = [[*["password"] * one.has_password, *["OpenID Connect"] * one.oidc] for one in users]
        rows = [
            (one.name, one.role.label, ", ".join(way), one.logins, one.tokens)
            for one, way in zip(users, ways, strict=True)
        ]
        print_table(("Name", "Role", "Signs in by", "Logins", "Tokens"), rows)
    else:
        click.echo("There is no user, and so no staff side. `litfass user add` creates one.")


@user.command()
@_name_argument
@_stdin_option
@store_option
@json_option
def password(name: str, password_stdin: bool, store: Path | None, as_json: bool) -> None:
    """Set a user's password, and end their logins."""
    _accounts(store).set_password(name, _password(password_stdin))
    _say(f"{name} has a new password.", as_json, name=name)


@user.command()
@_name_argument
@click.argument("role", type=_ROLES)
@store_option
@json_option
def role(name: str, role: str, store: Path | None, as_json: bool) -> None:
    """Change a user's role."""
    from litfass.staff.accounts import Role

    _accounts(store).set_role(name, Role.parse(role))
    _say(f"{name} is now {role}.", as_json, name=name, role=role)


@user.command()
@_name_argument
@store_option
@json_option
def revoke(name: str, store: Path | None, as_json: bool) -> None:
    """End all of a user's logins and API tokens."""
    _accounts(store).revoke(name)
    _say(f"The logins and tokens of {name} have ended.", as_json, name=name)


@user.command()
@_name_argument
@store_option
@json_option
def remove(name: str, store: Path | None, as_json: bool) -> None:
    """Remove a user. The log keeps their name."""
    _accounts(store).remove(name)
    _say(f"{name} has been removed.", as_json, name=name)
