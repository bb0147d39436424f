"""Where things are in a port's folder."""

from pathlib import Path

from rprof.errors import InputError, listed

SETTINGS = Path("rprof.toml")
POLICY = Path("policy.csv")
RAW = Path("raw_data")

TRAIN_DATA = Path("input_data/train_data.csv")
CHANNEL_VOLUMES = Path("input_data/MAPS_totals.csv")
TEST_DATA = Path("input_data/test_data.csv")
VOLUMES = Path("input_data/vol_data.csv")
SCHEDULE = Path("input_data/sad_all.csv")
ROSTER = Path("input_data/roster.csv")
AIRPORTS = Path("input_data/airports_countries.csv")
TRAIN_SURVEY = Path("input_data/train_survey.csv")
TEST_SURVEY = Path("input_data/test_survey.csv")
MONTHLY_SURVEY = Path("input_data/monthly_survey.csv")
MONTHLY_DATA = Path("input_data/monthly_data.csv")
MONTHLY_CHANNELS = Path("input_data/monthly_channels.csv")
TEST_MONTHLY = Path("input_data/test_monthly.csv")
TEST_BY_CHANNEL = Path("input_data/test_by_channel.csv")
PERIODS = Path("input_data/periods.json")
CONSIGNMENTS = Path("input_data/consignments.csv")
ARRIVALS = Path("input_data/consignment_arrivals.csv")
TRUTH = Path("input_data/simulated_truth.csv")

TRAINING = (TRAIN_DATA, CHANNEL_VOLUMES)
# The option that names a file to read in place of a usual one.
OPTION_FOR = {
    TRAIN_DATA: "train_data",
    CHANNEL_VOLUMES: "channel_volumes",
    TEST_DATA: "test_data",
    MONTHLY_DATA: "monthly_data",
    MONTHLY_CHANNELS: "monthly_channels",
    TRAIN_SURVEY: "train_survey",
    TEST_SURVEY: "test_survey",
    VOLUMES: "volumes",
    SCHEDULE: "schedules",
    AIRPORTS: "airports",
    ROSTER: "roster",
    ARRIVALS: "arrivals",
}
OTHER_FORMS = (".xlsx", ".parquet", ".csv.gz", ".tsv", ".txt")

OUTPUTS = Path("output_data")
FULL_TRAIN_DATA = Path("output_data/full_train_data.csv")
PROFILES = Path("output_data/profiles.csv")
FIXED_EFFECTS = Path("output_data/fixed_effects.csv")
RANDOM_EFFECTS = Path("output_data/random_effects.csv")
RUN_RECORD = Path("output_data/run.json")
CUTOFFS = Path("output_data/cutoffs.csv")
SCREENING_LOAD = Path("output_data/screening_load.csv")
FLIGHT_LOAD = Path("output_data/flight_load.csv")
POLICY_EFFECTS = Path("output_data/policy_effects.csv")
ROSTER_PLAN = Path("output_data/roster_plan.csv")
RULES = Path("output_data/screening_rules.csv")
LEVELS = Path("output_data/screening_levels.csv")
RULE_CHANGES = Path("output_data/rule_changes.csv")
COMPARISON = Path("output_data/model_comparison.csv")
GAIN_CURVES = Path("output_data/gain_curves.csv")
CANDIDATES = Path("output_data/model_candidates.csv")
PROFILE_COMPARISON = Path("output_data/profile_comparison.csv")
REVIEW = Path("output_data/review.csv")
REVIEW_MONTHS = Path("output_data/review_months.csv")
REVIEW_PORTS = Path("output_data/review_ports.csv")
ADHERENCE = Path("output_data/adherence.csv")
BLIND_SPOTS = Path("output_data/blind_spots.csv")
SURVEY_PLAN = Path("output_data/survey_plan.csv")
CHANNEL_EFFECTIVENESS = Path("output_data/channel_effectiveness.csv")
AUDIT_GROUPS = Path("output_data/audit_groups.csv")
AUDIT_CALIBRATION = Path("output_data/audit_calibration.csv")
AUDIT_CHARACTERISTICS = Path("output_data/audit_characteristics.csv")
ALERTS = Path("output_data/alerts.csv")
CONTROL_CHARTS = Path("output_data/control_charts.csv")
INFESTATION = Path("output_data/infestation.csv")
R_SETTINGS = Path("output_data/r_settings.csv")
R_COMPARE_SETTINGS = Path("output_data/r_compare_settings.csv")
R_TEST_SCORES = Path("output_data/r_test_scores.csv")
RECORDS = Path("output_data/records")
REPORT = Path("report.html")

PROFILE = Path("models/profile.json")
PLAN = Path("models/roster.json")
HISTORY = Path("models/history")
HISTORY_LOG = Path("models/history/log.csv")
DISMISSALS = Path("models/history/dismissals.csv")
R_MODEL = Path("models/glm_approach_rate.Rdata")

PLOTS = Path("plots")
SCREENING_PLOT = Path("plots/randomeffects_screeningmod.pdf")
SURVEY_BIAS_PLOT = Path("plots/survey_bias.pdf")
COMPARISON_PLOT = Path("plots/model_effectiveness.jpg")
LOAD_PLOT = Path("plots/screening_load.pdf")
FINAL_PLOT = Path("plots/randomeffects_apprmod.pdf")


def study_table(experiment: str, part: str = "") -> Path:
    return OUTPUTS / f"study_{experiment.replace('-', '_')}{part}.csv"


def find_input(path: Path) -> Path:
    """`path`, or failing that the same table saved in one other form."""
    others = [other for suffix in OTHER_FORMS if (other := path.with_suffix(suffix)).is_file()]
    # Found so that the reader can say how to save them.
    others = others or [old for x in (".xls", ".xlsb") if (old := path.with_suffix(x)).is_file()]
    if path.exists() or not others:
        return path
    if len(others) > 1:
        raise InputError(f"{listed(others)} could each stand for {path.name}. Keep one.")
    return others[0]


def is_usual(place: Path) -> bool:
    """Whether a path, from a port's folder, is one that rprof gives a meaning to."""
    usual = {str(x).lower() for x in globals().values() if isinstance(x, Path)}
    return str(place).lower() in usual or place.parts[0].lower() in (RAW.name, PROFILE.parent.name)
