"""The calls to one course on a platform, each with the quirks that it must allow for."""

import math
from datetime import datetime, timezone
from typing import Any

from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem
from pylti1p3.names_roles import NamesRolesProvisioningService

from grader.server.lti.people import User, role_of
from grader.server.lti.platforms import Connector
from grader.server.lti.records import Place

CANVAS = "https://canvas.instructure.com/lti/submission"


def whole_maximum(points: float) -> int:
    """Open edX refuses a fraction, so such an assignment is marked out of 100."""
    return int(points) if points == int(points) else 100


class Services:
    def __init__(self, connector: Connector, place: Place) -> None:
        self._connector, self._place = connector, place
        # Moodle wants each scope by its name, so we ask for all that the launch has offered.
        endpoint: Any = {"scope": list(place.scopes), "lineitems": place.columns_url}
        self._grades = AssignmentsGradesService(connector, endpoint)

    def students(self) -> list[User]:
        endpoint: Any = {"context_memberships_url": self._place.members_url}
        members: list[Any] = NamesRolesProvisioningService(self._connector, endpoint).get_members()
        fields = ("user_id", "name", "email", "lis_person_sourcedid")
        return [
            User(*(str(one.get(field) or "") for field in fields))
            for one in members
            if one.get("status", "Active") == "Active" and role_of(one["roles"]) == "student"
        ]

    def column_for(self, link: str, assignment: str, points: float) -> str:
        wanted = LineItem().set_label(assignment).set_tag(assignment).set_resource_link_id(link)
        wanted.set_score_maximum(whole_maximum(points))
        return self._grades.find_or_create_lineitem(wanted).get_id() or ""

    def send(
        self, url: str, user: str, mark: tuple[float, float], stamp: int, handed_in: datetime | None
    ) -> None:
        maximum = whole_maximum(mark[1])
        score = round(mark[0] * maximum / mark[1], 4)
        grade = Grade().set_user_id(user).set_score_given(score).set_score_maximum(maximum)
        grade.set_timestamp(_written(stamp))
        grade.set_activity_progress("Completed")
        grade.set_grading_progress("FullyGraded")  # Moodle drops any other
        # Without the time, a mark that is sent after the deadline would make the work look late.
        extra: dict[str, Any] = {}
        if handed_in:
            extra["submission"] = {"submittedAt": _written(min(stamp, handed_in.timestamp()))}
        if self._place.is_canvas:
            extra[CANVAS] = {"new_submission": False, "prioritize_non_tool_grade": True}
        column = LineItem().set_id(url)
        try:
            self._grades.put_grade(grade.set_extra_claims(extra), column)
        except LtiServiceException as error:
            # A refusal of its time may mean that an earlier try arrived, whose answer was lost.
            may_be_there = error.response.status_code in (400, 409)
            if not (may_be_there and self._holds(column, user, score / maximum)):
                raise

    def _holds(self, column: LineItem, user: str, share: float) -> bool:
        results = self._grades.get_grades(column) if self._grades.can_read_grades() else ()
        for result in (one for one in results if one.get("userId") == user):
            score, maximum = result.get("resultScore"), result.get("resultMaximum") or 1
            return score is not None and math.isclose(score / maximum, share, abs_tol=1e-4)
        return False


def _written(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat(timespec="milliseconds")
