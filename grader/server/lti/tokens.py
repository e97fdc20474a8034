"""Checking a platform's launch. The library does most, and this covers what it leaves open."""

import time
from typing import Any

import requests
from pylti1p3.contrib.flask.message_launch import FlaskMessageLaunch
from pylti1p3.contrib.flask.request import FlaskRequest
from pylti1p3.exception import LtiException, ToolConfException

from grader.server.handing_in import Refusal
from grader.server.lti.platforms import Platform, Secrets, Session
from grader.server.lti.records import UsedNonce
from grader.server.store import Store

SKEW = 60  # seconds by which a platform's clock may differ from ours
LAUNCH_SECONDS = 600  # from its beginning to its end
KEYS_SECONDS, SOONEST = 3600, 5  # for which a platform's keys are kept, at most and at least
AGAIN = "Open the link on your course's page again."

_key_sets: dict[str, tuple[float, Any]] = {}  # by address, with the time of fetching


class _Launch(FlaskMessageLaunch):
    def fetch_public_key(self, key_set_url: str) -> Any:
        fetched, keys = _key_sets.get(key_set_url, (-KEYS_SECONDS, {"keys": []}))
        is_known = any(key.get("kid") == self._jwt["header"].get("kid") for key in keys["keys"])
        if time.monotonic() - fetched > (KEYS_SECONDS if is_known else SOONEST):
            keys = {"keys": super().fetch_public_key(key_set_url)["keys"]}
            _key_sets[key_set_url] = time.monotonic(), keys
        return keys


def claims_of(platform: Platform, own: Secrets, nonce: str, store: Store) -> dict[str, Any]:
    """Those of this request's token, which cannot be used again."""
    launch = _Launch(FlaskRequest(), platform.configuration(own), requests_session=Session())  # type: ignore[no-untyped-call]
    launch.set_auto_validation(False)
    unchecked: Any = {f"verify_{claim}": False for claim in ("aud", "exp", "iat", "nbf")}
    launch.set_jwt_verify_options(
        unchecked
    )  # the library has no leeway, so times are ours to check
    try:
        launch.validate_jwt_format().validate_registration().validate_jwt_signature()
        launch.validate_deployment().validate_message()
        claims: dict[str, Any] = dict(launch.get_launch_data())
        now = time.time()
        is_timely = max(claims["iat"], claims.get("nbf", 0)) - SKEW <= now <= claims["exp"] + SKEW
    except (LtiException, ToolConfException, requests.RequestException) as error:
        raise Refusal(f"The LMS's launch was not accepted: {str(error)[:300]}") from None
    except (AttributeError, LookupError, TypeError):
        raise Refusal("The LMS's launch was not accepted, since it is malformed.") from None
    if not is_timely:
        raise Refusal(f"This launch is too old, or the LMS's clock differs from ours. {AGAIN}")
    with store.open() as records:
        if claims.get("nonce") != nonce or records.get(UsedNonce, nonce):
            raise Refusal(f"This launch has been used already. {AGAIN}")
        records.put(nonce, UsedNonce(now))
    return claims
