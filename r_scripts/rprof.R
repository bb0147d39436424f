# rprof, from R. `rprof r-scripts` replaces this file, so keep your own code in another.
#
# After source("rprof.R"), try rprof_generate(screen_rate = 0.1), then rprof_score(arrivals).
#
# Each function runs the command of its name in `folder`, and returns that command's main table.
# Other arguments are the command's options, which rprof_help("generate") lists:
#
#   pax_per_day = 2250          gives --pax-per-day 2250
#   model = c("glm", "gbm")     gives --model glm --model gbm
#   legacy = TRUE               gives --legacy
#   a data frame                stands in for a file
#
# suppressMessages() hides the summaries. All the statistics are done by the command.

rprof_generate <- function(train_data = NULL, channel_volumes = NULL, ..., folder = ".") {
  .rprof("generate", folder, train_data = train_data, channel_volumes = channel_volumes, ...)
  rprof_table("full_train_data", folder)
}

# Returns `passengers`, with risk, screen, unseen, profile and decided_by added.
rprof_score <- function(passengers, ..., folder = ".") {
  output <- tempfile("scores", fileext = ".csv")
  on.exit(unlink(output))
  if (!is.data.frame(passengers)) {
    .rprof("score", folder, passengers, output = output, ...)
    return(.rprof_read(output))
  }
  # With a number on each row, none is taken for a blank line and left out.
  numbered <- passengers
  numbered$rprof_row <- seq_len(nrow(passengers))
  .rprof("score", folder, numbered, output = output, ...)
  scores <- .rprof_read(output, after = "rprof_row")
  passengers[names(scores)] <- scores
  passengers
}

rprof_cutoff <- function(volumes = NULL, schedules = NULL, ..., folder = ".") {
  .rprof("cutoff", folder, volumes = volumes, schedules = schedules, ...)
  rprof_table("cutoffs", folder)
}

rprof_compare <- function(train_data = NULL, channel_volumes = NULL, test_data = NULL, ...,
                          folder = ".") {
  .rprof(
    "compare", folder,
    train_data = train_data, channel_volumes = channel_volumes, test_data = test_data, ...
  )
  rprof_table("model_comparison", folder)
}

rprof_alerts <- function(train_survey = NULL, test_survey = NULL, ..., folder = ".") {
  .rprof("alerts", folder, train_survey = train_survey, test_survey = test_survey, ...)
  rprof_table("alerts", folder)
}

rprof_roster <- function(roster = NULL, ..., folder = ".") {
  .rprof("roster", folder, roster = roster, ...)
  rprof_table("roster_plan", folder)
}

# Returns the files that it wrote. There are none if everything was up to date.
rprof_run <- function(..., folder = ".") {
  listing <- function() {
    file <- list.files(folder, recursive = TRUE)
    data.frame(file, written = file.mtime(file.path(folder, file)))
  }
  before <- listing()
  .rprof("run", folder, ...)
  after <- listing()
  earlier <- before$written[match(after$file, before$file)]
  invisible(data.frame(after[is.na(earlier) | earlier != after$written, ], row.names = NULL))
}

# The draft's final model: a glmerMod, or a glm under model = "glm".
rprof_model <- function(folder = ".") {
  path <- file.path(folder, "models", "glm_approach_rate.Rdata")
  if (!file.exists(path)) {
    stop("There is no model in ", dirname(path), ". Run rprof_generate() first.", call. = FALSE)
  }
  saved <- new.env()
  load(path, saved)
  model <- saved$glm.approach.rate
  if (isS4(model)) {
    loadNamespace("lme4")
    # update() looks for the table that the model's call names. The file holds it only once.
    cohorts <- data.frame(model@frame, check.names = FALSE)
    names(cohorts)[names(cohorts) == "(weights)"] <- as.character(model@call$weights)
    found <- list(cohorts = cohorts, glmer = lme4::glmer)
    environment(attr(model@frame, "formula")) <- list2env(found, parent = globalenv())
  }
  model
}

# Any table in output_data/, such as "fixed_effects".
rprof_table <- function(name, folder = ".") {
  outputs <- file.path(folder, "output_data")
  tables <- sub("[.]csv$", "", list.files(outputs, "[.]csv$"))
  if (!name %in% tables) {
    stop(outputs, " has no table ", name, ". It has: ", toString(tables), call. = FALSE)
  }
  .rprof_read(file.path(outputs, paste0(name, ".csv")))
}

# Any other command, such as rprof_command("adopt", by = "A. Analyst").
rprof_command <- function(command, ..., folder = ".") {
  .rprof(strsplit(command, " ", fixed = TRUE)[[1]], folder, ...)
}

rprof_help <- function(command = NULL) {
  writeLines(.rprof_call(c(command, "--help")))
}

# `rprof r-scripts` fills these in: the rprof that it was run from, and the flags with a --no- form.
.rprof_origin <- character()
.rprof_negatable <- character()

.rprof_program <- function() {
  on_path <- unname(Sys.which("rprof"))
  if (nzchar(on_path)) {
    return(on_path)
  }
  if (length(.rprof_origin) == 0 || !file.exists(.rprof_origin[1])) {
    stop(
      "rprof is not on PATH, or where it was when this file was written. ",
      "Run `rprof r-scripts --caller-only` in this folder.",
      call. = FALSE
    )
  }
  .rprof_origin
}

# The dots in the names keep R from matching an option to one of them.
.rprof <- function(.command, .folder, ...) {
  scratch <- tempfile("rprof")
  dir.create(scratch)
  scratch <- normalizePath(scratch)
  on.exit(unlink(scratch, recursive = TRUE))
  given <- list(...)
  labels <- if (is.null(names(given))) character(length(given)) else names(given)
  words <- unlist(Map(.rprof_words, labels, given, scratch), use.names = FALSE)
  said <- tryCatch(
    .rprof_call(c(.command, "--quiet", "-C", path.expand(.folder), words)),
    error = function(e) stop(.rprof_reworded(conditionMessage(e), scratch), call. = FALSE)
  )
  message(paste(said[!grepl("^The scores are in", said)], collapse = "\n"))
}

# A message about a temporary file is about the data frame that it was written from.
.rprof_reworded <- function(said, scratch) {
  for (file in list.files(scratch)) {
    path <- normalizePath(file.path(scratch, file))
    name <- paste("The data frame", sub("[.]csv$", "", file))
    if (grepl(path, said, fixed = TRUE)) {
      said <- gsub(path, name, said, fixed = TRUE)
      if (grepl("rows? [0-9]", said)) said <- paste0(said, "\nRow 1 is the names, so take 1 off.")
    }
  }
  said
}

# One argument, as the command line takes it.
.rprof_words <- function(name, value, scratch) {
  flag <- gsub("[._]", "-", name)
  if (is.data.frame(value)) {
    path <- file.path(scratch, paste0(if (nzchar(name)) name else "given", ".csv"))
    old <- options(scipen = 100)
    on.exit(options(old))
    utils::write.csv(value, path, row.names = FALSE, na = "", fileEncoding = "UTF-8")
    value <- path
  }
  if (anyNA(value)) stop("The argument ", name, " is NA.", call. = FALSE)
  if (length(value) == 0 || (isFALSE(value) && !chartr("-", "_", flag) %in% .rprof_negatable)) {
    return(NULL)
  }
  if (is.logical(value)) {
    return(paste0(if (value) "--" else "--no-", flag))
  }
  text <- if (is.numeric(value)) sprintf("%.15g", value) else path.expand(as.character(value))
  if (nzchar(name)) paste0("--", flag, "=", text) else text
}

# Returns what the command printed, or stops with its message.
.rprof_call <- function(words) {
  program <- .rprof_program()
  printed <- tempfile(c("out", "err"))
  # If rprof uses this R, it should find the packages that this session does.
  ours <- c(PYTHONIOENCODING = "utf-8", R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  theirs <- Sys.getenv(names(ours), NA, names = TRUE)
  on.exit({
    unlink(printed)
    Sys.unsetenv(names(ours))
    if (!all(is.na(theirs))) do.call(Sys.setenv, as.list(theirs[!is.na(theirs)]))
  })
  do.call(Sys.setenv, as.list(ours))
  status <- system2(program[1], shQuote(c(program[-1], words)), printed[1], printed[2])
  said <- lapply(printed, readLines, encoding = "UTF-8", warn = FALSE)
  if (status != 0) {
    lines <- unlist(said)
    lines <- lines[nzchar(lines) & !grepl("^(Usage: |Try 'rprof)", lines)]
    stop(paste(sub("^Error: ", "", lines), collapse = "\n"), call. = FALSE)
  }
  said[[1]]
}

# read.csv alone would take Namibia's NA for missing, and flight 008 or 3E45 for a number.
.rprof_read <- function(path, after = NULL) {
  read <- function(classes, ...) {
    table <- utils::read.csv(
      path,
      colClasses = classes, na.strings = "", check.names = FALSE, encoding = "UTF-8", ...
    )
    names(table) <- sub("^\ufeff", "", names(table))
    table
  }
  # Long fractions are not codes, and reading millions of them as text takes five times as long.
  top <- read("character", nrows = 100)
  fractions <- vapply(top, \(text) any(grepl("^[0-9]+[.][0-9]{9,}$", text)), NA)
  classes <- replace(rep("character", ncol(top)), seq_len(max(0, match(after, names(top)))), "NULL")
  table <- tryCatch(
    read(replace(classes, fractions & classes != "NULL", "numeric")),
    error = function(e) read(classes)
  )
  codes <- names(table) %in% c("flt", "origin", "level", "profile", "unseen")
  table[] <- Map(.rprof_typed, table, codes)
  table
}

.rprof_typed <- function(text, is_code) {
  if (is.numeric(text)) {
    return(text)
  }
  values <- unique(text)
  known <- values[!is.na(values)]
  number <- "^-?(inf|(0|[1-9][0-9]*)([.][0-9]+)?(e[-+][0-9]+)?)$"
  typed <- if (!is_code && all(known %in% c("True", "False"))) {
    as.logical(values)
  } else if (!is_code && all(grepl(number, known, perl = TRUE))) {
    as.numeric(values)
  } else {
    # rprof puts an apostrophe before text that Excel would take for a formula.
    sub("^'(?=['\\s]*[-=+@])", "", values, perl = TRUE)
  }
  typed[match(text, values)]
}
