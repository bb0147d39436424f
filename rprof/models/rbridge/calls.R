# The entry point for every call from Python, and the models that R holds for it.

models <- new.env()

# R defers warnings and rpy2 never sees them, so they travel with the result.
guarded <- function(name, arguments) {
  rm(list = intersect(arguments$.released, names(models)), envir = models)
  arguments$.released <- NULL
  outcome <- list(value = NULL, warnings = character(), error = character())
  keep_warning <- function(w) {
    # Fractional counts are intended.
    if (!grepl("non-integer", conditionMessage(w), fixed = TRUE)) {
      outcome$warnings <<- union(outcome$warnings, conditionMessage(w))
    }
    invokeRestart("muffleWarning")
  }
  tryCatch(
    outcome["value"] <- list(withCallingHandlers(
      suppressMessages(do.call(name, arguments, quote = TRUE, envir = environment(guarded))),
      warning = keep_warning
    )),
    error = function(e) outcome$error <<- conditionMessage(e)
  )
  outcome
}

start_up <- function() {
  library(methods)
  library(stats)
  # Its deviance functions look for their helpers on the search path.
  library(lme4)
  list(
    R = format(getRversion()),
    lme4 = unname(getNamespaceVersion("lme4")),
    Matrix = unname(getNamespaceVersion("Matrix")),
    home = R.home()
  )
}

collect <- function() {
  gc()
  NULL
}

copy_model <- function(id) serialize(models[[id]][c("fit", "pooling")], NULL)

restore_model <- function(id, copy) {
  models[[id]] <- unserialize(copy)
  NULL
}

save_model <- function(id, path, threshold, profile_id) {
  contents <- list(
    # First, so that Python can find it without R.
    rprof.profile.id = profile_id,
    glm.approach.rate = models[[id]]$fit,
    pooling = models[[id]]$pooling,
    threshold = threshold
  )
  # A disk that fills as the file closes raises only a warning.
  withCallingHandlers(
    save(
      list = names(contents), envir = list2env(contents), file = path,
      compress = FALSE
    ),
    warning = function(w) stop(conditionMessage(w))
  )
  NULL
}
