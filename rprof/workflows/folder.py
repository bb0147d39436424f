"""Where things are in a port's folder."""

from pathlib import Path

SETTINGS = Path("rprof.toml")

TRAIN_DATA = Path("input_data/train_data.csv")
CHANNEL_VOLUMES = Path("input_data/MAPS_totals.csv")
TRUTH = Path("input_data/simulated_truth.csv")

FULL_TRAIN_DATA = Path("output_data/full_train_data.csv")
PROFILES = Path("output_data/profiles.csv")
FIXED_EFFECTS = Path("output_data/fixed_effects.csv")
RANDOM_EFFECTS = Path("output_data/random_effects.csv")
RUN_RECORD = Path("output_data/run.json")
R_SETTINGS = Path("output_data/r_settings.csv")

PROFILE = Path("models/profile.json")
R_MODEL = Path("models/glm_approach_rate.Rdata")

SCREENING_PLOT = Path("plots/randomeffects_screeningmod.pdf")
FINAL_PLOT = Path("plots/randomeffects_apprmod.pdf")
