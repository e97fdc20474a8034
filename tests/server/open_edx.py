"""Open edX's own LTI platform code on the loopback address. Run it with a port, a folder and the tool.

Only what reaches into the rest of that LMS is replaced: its course, its users and its gradebook.
"""

import sys
from types import SimpleNamespace
from unittest import mock

import django
import waitress
from django.conf import settings

PORT, FOLDER, TOOL = sys.argv[1:]
COURSE = "course-v1:U+Stats+2027"
BLOCK = "block-v1:U+Stats+2027+type@lti_consumer+block@hw1"
CLASS = 120
GRADES = {}


def as_someone(answer):
    def middleware(request):
        request.user = None
        return answer(request)

    return middleware


settings.configure(
    SECRET_KEY="tests",
    ALLOWED_HOSTS=["localhost"],
    ROOT_URLCONF=__name__,
    USE_TZ=True,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{FOLDER}/edx.sqlite"}},
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "lti_consumer"],
    MIDDLEWARE=[
        "edx_django_utils.cache.middleware.RequestCacheMiddleware",
        f"{__name__}.as_someone",
    ],
    MIGRATION_MODULES={"lti_consumer": None, "auth": None, "contenttypes": None},
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    LOGGING={
        "version": 1,
        "handlers": {"all": {"class": "logging.StreamHandler"}},
        "root": {"handlers": ["all"], "level": "WARNING"},
    },
    LMS_ROOT_URL=f"http://localhost:{PORT}",
    USAGE_ID_PATTERN=r"(?P<usage_id>[^/]+)",
    FEATURES={},
    PLATFORM_NAME="Open edX",
    SERVICE_VARIANT="lms",
)
django.setup()


def main():
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from django.http import HttpResponse, JsonResponse
    from django.urls import include, path
    from lti_consumer import api, data, models
    from lti_consumer.plugin import compat
    from opaque_keys.edx.keys import UsageKey

    block = mock.Mock(has_score=True, is_past_due=bool)
    block.set_user_module_score = lambda user, share, *_: GRADES.update({user: share})
    members = {n: {"id": n, "roles": ["student"]} for n in range(1, CLASS + 1)}
    ids = {n: SimpleNamespace(external_user_id=f"user{n}") for n in members}
    compat.load_enough_xblock = compat.load_block_as_user = lambda location: block
    compat.user_has_studio_write_access = compat.nrps_pii_disallowed = lambda *_: True
    compat.get_course_members = lambda course: members
    compat.batch_get_or_create_externalids = lambda users: ids
    compat.get_user_from_external_user_id = str
    compat.merge_course_forum_roles = compat.save_xblock = lambda *_: None

    call_command("migrate", run_syncdb=True, verbosity=0)
    configuration = models.LtiConfiguration.objects.create(
        version="lti_1p3",
        config_store="CONFIG_ON_DB",
        location=UsageKey.from_string(BLOCK),
        lti_1p3_passport=models.Lti1p3Passport.objects.create(
            lti_1p3_tool_keyset_url=f"{TOOL}/lti/keys"
        ),
        lti_1p3_oidc_url=f"{TOOL}/lti/login",
        lti_1p3_launch_url=f"{TOOL}/lti/launch",
        lti_advantage_deep_linking_enabled=True,
        lti_advantage_deep_linking_launch_url=f"{TOOL}/lti/launch",
        lti_advantage_enable_nrps=True,
        lti_advantage_ags_mode="programmatic",
    )

    def launch_of(user, role):
        return data.Lti1p3LaunchData(
            user, role, configuration.config_id, BLOCK, name=user.title(), context_id=COURSE
        )

    def course_page(request, user, role):
        item = models.LtiDlContentItem.objects.first()
        address = api.get_lti_1p3_launch_start_url(
            launch_of(user, role), not item, item and item.pk
        )
        return HttpResponse(f'<iframe src="{address}" width="900" height="700"></iframe>')

    globals()["urlpatterns"] = [
        path("api/", include("lti_consumer.plugin.urls")),
        path("course/<user>/<role>", course_page),
        path(
            "details", lambda _: JsonResponse(api.get_lti_1p3_launch_info(launch_of("a", "staff")))
        ),
        path("grades", lambda _: JsonResponse(GRADES)),
    ]
    server = waitress.create_server(get_wsgi_application(), host="127.0.0.1", port=int(PORT))
    print("ready", flush=True)
    server.run()


main()
