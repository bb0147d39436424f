"""rprof.R and the saved model, in plain R."""

import os
import subprocess
import sys

import pytest
from helpers import ROOT, read, rscript, run

import rprof


def in_r(folder, code):
    """Run R that stops if a check fails."""
    run("r-scripts", "-C", folder, "--caller-only")
    (folder / "check.R").write_text(f'source("rprof.R")\n{code}', encoding="utf-8")
    return rscript("check.R", cwd=folder)


@pytest.fixture(autouse=True)
def utf8(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


def test_data_frames_go_in_and_come_out(folder, result):
    (folder / "input_data").rename(folder / "mine")
    (folder / "Nouméa's $port").mkdir()
    in_r(
        folder,
        """
        options(OutDec = ",")
        port <- "Nouméa's $port"
        train <- read.csv("mine/train_data.csv")
        cohorts <- rprof_generate(
          train, read.csv("mine/MAPS_totals.csv"), screen.rate = 0.1, years = 3, folder = port
        )
        model <- rprof_model(port)
        arrivals <- data.frame(
          flt = c("ZA101", " za 0101", NA, "=1+1"), origin = c("XAA", "xaa", NA, "NA"),
          gender = factor(c("F", "f", NA, "F")), age = c(30, 30, NA, 40),
          day = as.Date("2019-08-15"), note = c("a,\\"b\\"", "é\\nü", NA, "007")
        )
        arrivals$day[3] <- NA
        scored <- rprof_score(arrivals, folder = port)
        stopifnot(
          is(model, "glmerMod"),
          identical(scored[names(arrivals)], arrivals),
          identical(names(scored)[-(1:6)], c("risk", "screen", "unseen", "profile", "decided_by")),
          all.equal(scored$risk[1], unname(predict(model, arrivals[1, ], type = "response"))),
          scored$risk[2] == scored$risk[1],
          identical(is.na(scored$unseen), c(TRUE, TRUE, FALSE, FALSE)),
          length(list.files(tempdir())) == 0
        )
        options(OutDec = ".")
        write.csv(cohorts, "cohorts.csv")
        """,
    )
    expected = rprof.score(result, cohorts := read(folder / "cohorts.csv"))
    assert list(cohorts["risk"]) == pytest.approx(list(expected["risk"]), rel=1e-9)
    assert list(cohorts["screen"]) == list(expected["screen"])


@pytest.mark.xdist_group("demo")
def test_the_steps_use_the_current_folder(demo):
    in_r(
        demo,
        """
        cutoffs <- rprof_cutoff(screen_rate = c(0.15, 0.3), draft = FALSE)
        compared <- rprof_compare(model = "survey", resamples = 200)
        alerts <- rprof_alerts(test_survey = read.csv("input_data/test_survey.csv"))
        lanes <- expand.grid(weekday = c("Mon", "Thu"), hour = 0:23, capacity = 2)
        plan <- rprof_roster(lanes, draft = TRUE)
        stopifnot(
          all(plan$screened <= plan$capacity + 1e-9),
          sum(plan$screened) > 0,
          identical(cutoffs$screen_rate, c(0.15, 0.3)),
          setequal(compared$model, c("glmer", "survey")),
          is.logical(alerts$stopped),
          all.equal(alerts$ratio, read.csv("output_data/alerts.csv")$ratio)
        )
        """,
    )


def test_a_run_after_data_frames_returns_to_the_folders_files(folder):
    in_r(
        folder,
        """
        train <- read.csv("input_data/train_data.csv")
        fewer <- rprof_generate(train[train$age > 5, ], screen_rate = 0.1)
        written <- rprof_run(screen_rate = 0.1)$file
        stopifnot(
          nrow(fewer) < nrow(train),
          nrow(rprof_table("full_train_data")) == nrow(train),
          c("report.html", "models/profile.json") %in% written,
          !"input_data/train_data.csv" %in% written
        )
        """,
    )


def test_a_mistake_is_an_r_error_with_rprofs_message(folder):
    said = in_r(
        folder,
        """
        say <- function(call) cat(conditionMessage(tryCatch(call, error = identity)), "\\n--\\n")
        train <- read.csv("input_data/train_data.csv")
        train$total[2] <- -1
        say(rprof_generate(train, screen_rate = 0.1))
        say(rprof_cutoff(screen_rat = 0.1))
        say(rprof_model())
        """,
    )
    bad_row, bad_option, no_model, _ = said.split("--\n")
    assert bad_row.startswith("The data frame train_data has a problem")
    assert all(words in bad_row for words in ("row 3: total = '-1'", "take 1 off"))
    assert bad_option.startswith("No such option")
    assert "Run rprof_generate() first" in no_model


def test_text_stays_text(tmp_path):
    (tmp_path / "output_data").mkdir()
    (tmp_path / "output_data/t.csv").write_text(
        "gender,origin,agent,code,note,rate\nF,NA,007,3E45,'=é,1e-07\nF,,12,1,'tis,inf\n",
        encoding="utf-8-sig",
    )
    in_r(
        tmp_path,
        """
        stopifnot(identical(rprof_table("t"), data.frame(
          gender = "F", origin = c("NA", NA), agent = c("007", "12"), code = c("3E45", "1"),
          note = c("=é", "'tis"), rate = c(1e-7, Inf)
        )))
        """,
    )


def test_text_far_below_long_fractions_is_kept(tmp_path):
    (tmp_path / "output_data").mkdir()
    rows = "0.123456789012,0.5\n" * 150
    (tmp_path / "output_data/t.csv").write_text(f"note,rate\n{rows}none,\n")
    in_r(
        tmp_path,
        """
        table <- rprof_table("t")
        stopifnot(
          identical(table$note[150:151], c("0.123456789012", "none")),
          identical(table$rate[150:151], c(0.5, NA))
        )
        """,
    )


def test_arguments_become_options(tmp_path):
    code = """
        given <- list(
          legacy = FALSE, draft = FALSE, force = TRUE, pax.per.day = 1e5, drop = NULL,
          model = c("a", "b"), as_of = as.Date("2019-08-15")
        )
        cat(unlist(Map(.rprof_words, names(given), given)))
    """
    assert in_r(tmp_path, code) == (
        "--no-legacy --force --pax-per-day=100000 --model=a --model=b --as-of=2019-08-15"
    )


def test_off_the_path_it_finds_the_rprof_that_wrote_it(tmp_path):
    code = """
        Sys.setenv(PATH = "/usr/bin:/bin")
        stopifnot(Sys.which("rprof") == "")
        rprof_help("cutoff")
        .rprof_origin[1] <- "gone"
        cat(conditionMessage(tryCatch(rprof_help(), error = identity)))
    """
    said = in_r(tmp_path, code)
    assert "Usage: rprof cutoff" in said
    assert "rprof is not on PATH" in said


def test_the_caller_is_renewed_beside_the_departments_scripts(tmp_path):
    (tmp_path / "update_alerts.R").write_text("the department's own")
    (tmp_path / "rprof.R").write_bytes((ROOT / "r_scripts/rprof.R").read_bytes())
    assert "--caller-only" in run("r-scripts", "-C", tmp_path, status=1).stderr
    run("r-scripts", "-C", tmp_path, "--caller-only")
    assert ".rprof_origin <- c(" in (tmp_path / "rprof.R").read_text()
    (tmp_path / "rprof.R").write_text("my own")
    run("r-scripts", "-C", tmp_path, "--caller-only", status=1)


def test_lme4s_tools_work_on_the_saved_model(generated):
    in_r(
        generated,
        """
        library(lme4)
        model <- rprof_model()
        fixed <- subset(rprof_table("fixed_effects"), model == "risk")
        random <- subset(rprof_table("random_effects"), model == "risk")
        tidied <- broom.mixed::tidy(model)
        set.seed(1)
        cohorts <- "the user's own"
        plain <- glmer(
          approach_rate ~ gender + (1 | flt) + (1 | origin), rprof_table("full_train_data"),
          binomial, weights = total
        )
        stopifnot(
          all.equal(tidied$estimate[1:3], fixed$estimate),
          all.equal(tidied$std.error[1:3], fixed$std_error),
          setequal(names(VarCorr(model)), c("flt", "origin")),
          all.equal(sort(as.data.frame(ranef(model))$condval), sort(random$estimate)),
          !anyNA(confint(model, "age", method = "Wald")),
          is(refit(model), "glmerMod"),
          !anyNA(bootMer(model, fixef, nsim = 2)$t),
          all.equal(fixef(update(model, . ~ . - age)), fixef(plain), tolerance = 1e-4)
        )
        """,
    )


def test_a_projects_renv_library_is_used(tmp_path):
    """renv itself says where the library goes, and the port is a folder within the project."""
    variables = os.environ | {"RENV_PATHS_ROOT": str(tmp_path / "renv's own")}
    (port := tmp_path / "my project/SYD").mkdir(parents=True)
    code = """
        library <- renv::paths$library(project = getwd())
        dir.create(library, recursive = TRUE)
        stopifnot(file.copy(find.package("lme4"), library, recursive = TRUE, copy.date = TRUE))
        cat(library)
    """.replace("\n", " ; ").strip(" ;")
    library = subprocess.check_output(["Rscript", "-e", code], cwd=port.parent, env=variables)
    said = subprocess.check_output([sys.executable, "-m", "rprof", "doctor", "-C", port])
    assert b"from %s/lme4, because" % library in said
    assert b"is the project's renv library" in said
