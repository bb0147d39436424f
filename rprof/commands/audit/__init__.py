from rprof.command import EVIDENCE, Command
from rprof.options import CAPACITY_NOTE, CAPACITY_OPTIONS
from rprof.project import files
from rprof.settings.reading import ReadingSettings


class Audit(Command):
    """Check that each group is screened no more than its evidence supports.

    Also shows predicted against surveyed rates, and what each characteristic adds.

    \b
      rprof audit
    """

    name = "audit"
    heading = EVIDENCE
    settings = (ReadingSettings,)
    section = "score"
    extras = CAPACITY_OPTIONS
    epilog = CAPACITY_NOTE
    needs = files.TRAINING
    may_read = (files.TEST_DATA,)
    applies_profile = draws = is_step = expected_in_report = True
    python = ("audit",)
    saves = "Audit"
    in_report = "The audit"


COMMANDS = [Audit()]
