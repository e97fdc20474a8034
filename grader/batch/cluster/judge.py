"""A judge on a machine of the cluster. It is a new process, so it has none of Dask's connections.

It is sent a briefing, and answers with what is wrong with this machine, if anything. Only then
does it take submissions.
"""

import os
import tempfile
from multiprocessing.connection import Connection
from pathlib import Path

from msgspec import msgpack

from grader.batch import marking, pool
from grader.batch.cluster.briefing import Briefing, findings, versions
from grader.course.course import load_course
from grader.engine import Judge
from grader.errors import GraderError
from grader.sandbox.canary import require_confinement
from grader.sandbox.interruptions import MachineFault
from grader.sandbox.launcher import Launcher


def main() -> None:
    pipe = Connection(os.dup(0))
    secrets, sent = pipe.recv()
    briefing = msgpack.decode(sent, type=Briefing)
    with Launcher(secrets, briefing.preload) as launcher:
        try:
            judge = _proved_judge(briefing, launcher)
        except (GraderError, MachineFault, OSError) as fault:
            pipe.send(str(fault))
            return
        del sent, briefing  # the course's data may be large
        pipe.send("")
        pool.serve(judge, marking.mark, pipe)


def _proved_judge(briefing: Briefing, launcher: Launcher) -> Judge:
    for name, version in versions(briefing.packages).items():
        if version != (wanted := briefing.versions[name]):
            raise GraderError(
                f"It has {name} {version or 'not installed'}, and this machine has "
                f"{wanted or 'none'}. Install the same on both."
            )
    # In the launcher's folder, which the fork server removes should this process be killed.
    root = Path(tempfile.mkdtemp(dir=launcher.policy.base))
    briefing.write_course(root)
    require_confinement(launcher, root / "solutions")
    course = load_course(root)
    exercises = [one for one in course.exercises if one.name in briefing.findings]
    judge = Judge(course, exercises, launcher)
    for name, found in findings(judge).items():
        if found != briefing.findings[name]:
            raise GraderError(
                f"The checks of {name} come out otherwise there. Do they read a file from "
                "outside the folders exercises and solutions? Only those are sent."
            )
    return judge


if __name__ == "__main__":
    main()
