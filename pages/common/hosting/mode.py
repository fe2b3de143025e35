"""Whom this server is for: one computer, visitors to a demo, or people who sign in."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from prs_core.errors import InputError, TooLargeError

_DEMO_LIMITS = {"bootstrap replicates": 1_000, "relatives": 60}
_PROVIDER = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_SHORTEST_SECRET = 32


@dataclass(frozen=True)
class Mode:
    """With neither a demo nor sign-in, the server is for the computer that it runs on."""

    demo: bool = False
    allowed: frozenset[str] = frozenset()
    """The e-mail addresses that may sign in. Empty when there is no sign-in."""
    redirect_uri: str = ""

    @property
    def shared(self) -> bool:
        """Whether other people may be using the server, directly or through a proxy."""
        return self.demo or bool(self.allowed)

    def admits(self, claims: Mapping[str, Any]) -> bool:
        """Whether the provider vouches for an address on the list."""
        # Some providers send the claim as text.
        verified = claims.get("email_verified") in (True, "true")
        return verified and _folded(str(claims.get("email"))) in self.allowed


@cache
def current() -> Mode:
    """The mode of this process, which is fixed when it starts."""
    try:
        secrets = st.secrets.to_dict()
    except StreamlitSecretNotFoundError as error:
        if error.error_id != "no-secrets-found":
            raise InputError("secrets.toml is not valid TOML.") from None
        secrets = {}
    except UnicodeError:
        raise InputError("secrets.toml must be saved as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from None
    return decide(st.get_option("server.address"), "--demo" in sys.argv, secrets)


def check_demo_limit(asked: int, what: str) -> None:
    """Refuse a click that asks a demo for too much work."""
    if current().demo and asked > _DEMO_LIMITS[what]:
        raise TooLargeError(f"The demo takes at most {_DEMO_LIMITS[what]:,} {what}.")


def decide(address: str | None, demo: bool, secrets: Mapping[str, Any]) -> Mode:
    """The mode for these settings, or an `InputError` if serving with them would be unsafe."""
    if "auth" in secrets or "access" in secrets:
        return Mode(demo, _allowed(secrets.get("access", {})), _redirect(secrets.get("auth", {})))
    if not (demo or is_loopback(address)):
        raise InputError(
            f"Other computers could reach the dashboard on {address or 'every address'}, and it "
            "has no sign-in. Serve on 127.0.0.1, add --demo, or set up sign-in in "
            ".streamlit/secrets.toml (see docs/hosting.md)."
        )
    return Mode(demo)


def is_loopback(address: str | None) -> bool:
    """Whether only this computer can reach the address. No name is looked up."""
    try:
        parsed = ip_address(address or "")
    except ValueError:
        return address == "localhost"
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def host_name(address: str) -> str:
    """The name alone, from a Host header or a link. Empty if there is none."""
    try:
        return urlsplit(address if "//" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""


def _folded(email: str) -> str:
    # Only A to Z: Unicode's lower case would turn a Kelvin sign into somebody else's k.
    return email.strip().encode().lower().decode()


def _allowed(access: Any) -> frozenset[str]:
    emails = access.get("allowed") if isinstance(access, Mapping) else None
    if not (emails and isinstance(emails, list) and all("@" in str(e)[1:] for e in emails)):
        raise InputError(
            "Sign-in needs a list of who is allowed. In secrets.toml, under [access], put "
            'allowed = ["name@example.org", ...], with whole e-mail addresses.'
        )
    return frozenset(_folded(str(email)) for email in emails)


def _redirect(auth: Any) -> str:
    """Where the provider sends people back to, once its settings are found sound."""
    if missing := [
        name for name in _PROVIDER if not (isinstance(auth, Mapping) and auth.get(name))
    ]:
        raise InputError(f"Sign-in needs {', '.join(missing)} under [auth] in secrets.toml.")
    if len(str(auth["cookie_secret"])) < _SHORTEST_SECRET:
        raise InputError(
            f"cookie_secret needs at least {_SHORTEST_SECRET} random characters: whoever guesses "
            "it can sign in as anyone."
        )
    for name in ("redirect_uri", "server_metadata_url"):
        scheme, host = str(auth[name]).lower().partition("://")[0], host_name(str(auth[name]))
        if not (host and (scheme == "https" or (scheme == "http" and is_loopback(host)))):
            raise InputError(f"{name} must start with https://, unless it is on this computer.")
    if not str(auth["redirect_uri"]).endswith("/oauth2callback"):
        raise InputError("redirect_uri must be the dashboard's address and then /oauth2callback.")
    return auth["redirect_uri"]
