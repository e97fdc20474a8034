"""The platforms that `lti.toml` lets in, and how we call them."""

import secrets
import time
from pathlib import Path
from typing import Annotated, Any

import msgspec
import requests
from jwcrypto.jwk import JWK
from msgspec import Meta, Struct
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector
from pylti1p3.tool_config.dict import ToolConfDict

from grader import addresses
from grader.errors import GraderError
from grader.server.store import LTI_SETTINGS, Store

TIMEOUT = 10  # seconds


class Secrets(Struct, frozen=True):
    """This server's own. They are made at the first need."""

    private_key: str
    public_key: str
    seal: str  # signs what a browser carries through a launch


def secrets_of(store: Store) -> Secrets:
    with store.open() as records:
        found = records.get(Secrets, "")
        if found is None:
            key = JWK.generate(kty="RSA", size=2048)
            private = key.export_to_pem(private_key=True, password=None).decode()
            found = Secrets(private, key.export_to_pem().decode(), secrets.token_urlsafe())
            records.put("", found)
    return found


class Platform(Struct, frozen=True, forbid_unknown_fields=True):
    issuer: str
    client_id: str
    deployments: Annotated[tuple[str, ...], Meta(min_length=1)]
    login_url: str
    token_url: str
    keys_url: str
    audience: str = ""  # of a request for a token, where it is not `token_url`
    courses: tuple[str, ...] = ()  # their ids there. Any teacher may place a tool in their own

    def configuration(self, own: Secrets) -> ToolConfDict:
        settings: Any = {
            "client_id": self.client_id,
            "deployment_ids": list(self.deployments),
            "auth_login_url": self.login_url,
            "auth_token_url": self.token_url,
            "key_set_url": self.keys_url,
            "auth_audience": self.audience or None,
        }
        configuration = ToolConfDict({self.issuer: settings})
        configuration.set_private_key(self.issuer, own.private_key)
        configuration.set_public_key(self.issuer, own.public_key)
        return configuration

    def registration(self, own: Secrets) -> Registration:
        registration: Registration = self.configuration(own).find_registration(self.issuer)
        return registration


class _Settings(Struct, forbid_unknown_fields=True):
    platform: list[Platform] = []


def read_platforms(root: Path) -> list[Platform]:
    """It is read at each use, so a change needs no restart."""
    path = root / LTI_SETTINGS
    text = path.read_text("utf-8-sig", "replace") if path.exists() else ""
    try:
        platforms = msgspec.toml.decode(text, type=_Settings).platform
        for one in platforms:
            for url in (one.login_url, one.token_url, one.keys_url):
                addresses.checked(url.partition("?")[0])
    except (msgspec.DecodeError, GraderError) as error:
        raise GraderError(f"{path} is not valid: {error}") from None
    return platforms


class Session(requests.Session):
    """The library would wait for ever."""

    def request(self, *args: Any, **options: Any) -> requests.Response:
        self.headers["User-Agent"] = "statgrade"
        options["timeout"] = TIMEOUT
        return super().request(*args, **options)


class Connector(ServiceConnector):
    """It keeps its own tokens. The library's go by the issuer, which Canvas's sites share."""

    def __init__(self, registration: Registration) -> None:
        super().__init__(registration, Session())
        self.tokens: dict[str, tuple[str, float]] = {}  # each with the time at which it lapses

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, lapses = self.tokens.get(scope_key, ("", 0))
        return token if time.monotonic() < lapses else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: Any) -> None:
        self.tokens[scope_key] = access_token, time.monotonic() + float(expires_in) - 60
