"""The steps of `rprof run`: what each needs, what decides its outputs, and how to do it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rprof.commands.alerts import job as alerts
from rprof.commands.alerts.settings import AlertSettings
from rprof.commands.audit import job as audit
from rprof.commands.audit import summary as audit_summary
from rprof.commands.compare import job as compare
from rprof.commands.cutoff import job as cutoff
from rprof.commands.generate import job as generate
from rprof.commands.infestation import job as infestation
from rprof.commands.infestation.settings import InfestationSettings
from rprof.commands.report import job as report
from rprof.commands.rules import job as rules
from rprof.commands.run.outcomes import Step
from rprof.commands.study import job as study
from rprof.errors import InputError
from rprof.figures.artist import Artist
from rprof.profiling.algorithm import Progress
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.inputs import TRAINING, input_paths
from rprof.project.periods import folder_settings, last_generated, section_settings
from rprof.project.records import read_record
from rprof.project.saved_model import has_model, load_model
from rprof.settings.evaluation import EXPERIMENTS, CompareSettings, StudySettings
from rprof.settings.generate import Settings
from rprof.settings.planning import CutoffSettings, Policy

NO_CAPACITY = "no capacity is set. Give --screen-rate 0.1, or put it in rprof.toml"


class PortSteps:
    """Each step is looked at only when its turn comes, since those before it change the folder."""

    def __init__(self, folder: Path, parent: Path | None, options: Mapping[str, Any]) -> None:
        """`parent` is a folder of several ports, whose rprof.toml lies beneath this port's own."""
        self.folder = folder
        section = partial(section_settings, folder, options={}, parent=parent)
        self.settings = folder_settings(folder, options, parent=parent)
        if not self.settings.has_capacity:
            used = last_generated(folder)
            self.settings = folder_settings(folder, options, parent=parent, beneath=used)
        self.policy: Policy = section(Policy)
        self.load: CutoffSettings = section(CutoffSettings)
        if rate := options.get("screen_rate"):
            self.load = replace(self.load, screen_rate=(*self.load.screen_rate, rate))
        self.models: CompareSettings = section(CompareSettings)
        self.studies: StudySettings = section(StudySettings)
        self.alerting: AlertSettings = section(AlertSettings)
        self.pathways: InfestationSettings = section(InfestationSettings)
        self.profile: Profile | None = None
        self.generate_failed = False

    def __iter__(self) -> Iterator[Step]:
        yield self._generate()
        if has_model(self.folder) and not self.generate_failed:
            self.profile = load_model(self.folder, self.settings)
        yield from (step() for step in (self._cutoff, self._rules, self._compare, self._audit))
        yield from map(self._study, EXPERIMENTS)
        yield from (step() for step in (self._alerts, self._infestation, self._report))

    def _lacking(self, names: Sequence[Path], *, profile: bool = False) -> str | None:
        if profile and self.profile is None:
            return "generate failed" if self.generate_failed else "there is no profile"
        paths = input_paths(self.folder, names)
        missing = [path.name for path in paths if not path.exists()]
        return f"it needs {' and '.join(missing)}" if missing else None

    def _generate(self) -> Step:
        folder, settings = self.folder, self.settings

        def do(progress: Progress) -> str:
            result = generate.generate_folder(folder, settings, progress)
            return (
                f"screen {result.screened_share:.1%} to capture about {result.expected_capture:.0%}"
            )

        recipe = partial(generate.generate_recipe, folder, input_paths(folder, TRAINING), settings)
        unset = None if settings.has_capacity else NO_CAPACITY
        return Step("generate", recipe, do, self._lacking(TRAINING) or unset)

    def _cutoff(self) -> Step:
        profile: Any = self.profile
        how = self.folder, profile, self.load, self.policy

        def do(progress: Progress) -> str:
            with Artist("cutoff") as artist:
                rates = cutoff.cutoff_folder(*how, progress, artist).cutoffs
            return f"the load at {', '.join(rates['screen_rate'].map('{:.1%}'.format))}"

        obstacle = self._lacking([files.VOLUMES, files.SCHEDULE], profile=True)
        return Step("cutoff", partial(cutoff.cutoff_recipe, *how), do, obstacle)

    def _rules(self) -> Step:
        folder, policy = self.folder, self.policy
        profile: Any = self.profile

        def do(_: Progress) -> str:
            made, _changes = rules.write_rules(folder, profile, None, self.settings, policy)
            return f"{len(made.rules):,} rules"

        numbers = [term.name for term in profile.slopes if term.name != "age"] if profile else []
        unlistable = f"a static list cannot hold the number {numbers[0]}" if numbers else None
        recipe = partial(rules.rules_recipe, folder, profile, policy)
        return Step("rules", recipe, do, self._lacking([], profile=True) or unlistable)

    def _compare(self) -> Step:
        folder, chosen = self.folder, self.models
        others = [folder / name for name in chosen.other_port]

        def do(progress: Progress) -> str:
            result = compare.compare_folder(folder, self.settings, chosen, progress, None, others)
            refused = [name for name in result.candidates["model"] if name not in result.ranks]
            return "; ".join([f"{len(result.ranks)} models", *(f"{x} refused" for x in refused)])

        recipe = partial(compare.compare_recipe, folder, self.settings, chosen, None, others)
        return Step("compare", recipe, do, self._lacking(compare.INPUTS))

    def _audit(self) -> Step:
        folder, policy = self.folder, self.policy
        profile: Any = self.profile

        def do(progress: Progress) -> str:
            result = audit.audit_folder(folder, profile, self.settings, policy, progress)
            return audit_summary.outcome(result.groups)

        recipe = partial(
            audit.audit_recipe, folder, input_paths(folder, compare.INPUTS), profile, policy
        )
        return Step("audit", recipe, do, self._lacking(TRAINING, profile=True))

    def _study(self, experiment: str) -> Step:
        folder, needs = self.folder, study.INPUTS[experiment]
        how: tuple[Settings, StudySettings] = self.settings, self.studies

        def do(progress: Progress) -> str:
            runs = study.study_folder(folder, experiment, *how, progress).replicates
            failed = 0 if runs is None else (runs["status"] == "failed").sum()
            return "" if runs is None else f"{len(runs)} replicates, {failed} failed"

        obstacle = self._lacking(needs)
        if experiment not in self.studies.experiments:
            obstacle = "it is not among the experiments in rprof.toml"
        elif experiment == "uncertainty" and not self.settings.has_capacity:
            obstacle = NO_CAPACITY
        recipe = partial(study.study_recipe, folder, experiment, input_paths(folder, needs), *how)
        return Step(f"study {experiment}", recipe, do, obstacle)

    def _alerts(self) -> Step:
        folder, settings = self.folder, self.alerting
        try:
            paths = alerts.alert_inputs(folder)
        except InputError:  # cohort tables with no flights, which cannot stand in for the survey
            paths = None

        def do(progress: Progress) -> str:
            with Artist("alerts") as artist:
                result = alerts.alerts_folder(folder, settings, progress, artist)
            return "RETRAIN" if result.retrain else "no need to retrain is shown"

        obstacle = None if paths else self._lacking([files.TRAIN_SURVEY, files.TEST_SURVEY])
        return Step(
            "alerts", partial(alerts.alerts_recipe, folder, paths or (), settings), do, obstacle
        )

    def _infestation(self) -> Step:
        folder, settings = self.folder, self.pathways
        (source,) = input_paths(folder, [files.CONSIGNMENTS])

        def do(progress: Progress) -> str:
            result = infestation.estimate_folder(folder, source, settings, progress)
            return f"{len(result.pathways):,} pathways"

        recipe = partial(infestation.estimate_recipe, folder, source, settings)
        return Step("infestation estimate", recipe, do, self._lacking([files.CONSIGNMENTS]))

    def _report(self) -> Step:
        how = self.folder, self.profile, self.load, self.policy
        obstacle = "generate failed" if self.generate_failed else None
        if not (obstacle or self.profile or any(read_record(self.folder, x) for x in report.PARTS)):
            obstacle = "there is nothing to show"
        return Step(
            "report",
            partial(report.report_recipe, *how),
            lambda progress: str(report.report_folder(*how, progress)),
            obstacle,
        )
