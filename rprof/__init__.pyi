# For editors and type checkers, which cannot follow the names that load on first use.

from rprof import infestation as infestation
from rprof.api import load_profile as load_profile
from rprof.api import save as save
from rprof.commands.adopt.job import adopt as adopt
from rprof.commands.alerts.job import alerts as alerts
from rprof.commands.audit.job import audit as audit
from rprof.commands.compare.job import compare as compare
from rprof.commands.cutoff.job import cutoff as cutoff
from rprof.commands.dismiss.job import dismiss as dismiss
from rprof.commands.doctor.job import doctor as doctor
from rprof.commands.explain.job import explain as explain
from rprof.commands.generate.job import generate as generate
from rprof.commands.history.job import history as history
from rprof.commands.parity.job import folder_parity as folder_parity
from rprof.commands.parity.job import parity as parity
from rprof.commands.prepare.job import prepare as prepare
from rprof.commands.report.job import report as report
from rprof.commands.review.job import review as review
from rprof.commands.roster.job import roster as roster
from rprof.commands.rules.job import rule_changes as rule_changes
from rprof.commands.rules.job import rules as rules
from rprof.commands.run.job import run as run
from rprof.commands.score.job import score as score
from rprof.commands.simulate.job import simulate_extracts as simulate_extracts
from rprof.commands.study.job import study as study
from rprof.errors import FitError as FitError
from rprof.errors import InputError as InputError
from rprof.errors import OutputError as OutputError
from rprof.errors import RError as RError
from rprof.errors import RprofError as RprofError
from rprof.errors import SettingsError as SettingsError
from rprof.synthetic.port import simulate as simulate

__version__: str
