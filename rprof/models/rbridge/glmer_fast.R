# The R half of the fast engine: glmer in the stages that ?lme4::modular describes,
# with the search's optimum in place of the optimiser.

# Stage 1 needs no parameter values, so it runs while Python searches for them.
build_glmer <- function(id, sample_rows, pattern_rows, rounded, bars, recycle, ...) {
  model <- describe_model(...)
  model$rounded <- rounded
  model$bars <- bars
  model$call <- model_call("glmer", model)

  # glFormula is slow on many rows, and needs only enough to show every level
  # and every combination of the fixed terms.
  parse <- model$call
  parse[[1]] <- quote(lme4::glFormula)
  sample <- model$data[sample_rows + 1L, ]
  parts <- eval(parse, list(cohorts = sample), globalenv())
  parts$fr <- extend_frame(parts$fr, model$data, pattern_rows + 1L)

  earlier <- if (!is.null(recycle)) models[[recycle]]
  rm(list = intersect(recycle, names(models)), envir = models)
  if (same_predictors(earlier, model)) {
    # Only the counts differ, so swap them in, as lme4's refit() does.
    model$parts <- replace(earlier$parts, "fr", list(parts$fr))
    model$devfun <- earlier$devfun
    environment(model$devfun)$resp$setResp(model$data[[1]])
    environment(model$devfun)$resp$setWeights(model$data[[2]])
  } else {
    model$parts <- extend_matrices(parts, model, pattern_rows + 1L)
    model$devfun <- deviance_function(model)
  }
  models[[id]] <- model
  NULL
}

same_predictors <- function(a, b) {
  !is.null(a$devfun) && identical(a$formula[[3]], b$formula[[3]]) &&
    identical(a$data[-(1:2)], b$data[-(1:2)]) && identical(a$pooling, b$pooling)
}

# These two turn glFormula's result on a sample into its result on all the rows.
extend_frame <- function(sample, data, pattern_rows) {
  frame <- c(data, list("(weights)" = data[[2]]))
  worked_out <- lapply(sample[setdiff(names(sample), names(frame))], `[`, pattern_rows)
  frame <- c(frame, worked_out)[names(sample)]
  rows <- .set_row_names(nrow(data))
  attributes(frame) <- replace(attributes(sample), "row.names", list(rows))
  frame
}

extend_matrices <- function(parts, model, pattern_rows) {
  rows <- nrow(model$data)
  design <- parts$X
  rownames(design) <- NULL
  parts$X <- design[pattern_rows, , drop = FALSE]
  for (name in setdiff(names(attributes(design)), c("dim", "dimnames"))) {
    attr(parts$X, name) <- attr(design, name)
  }

  terms <- parts$reTrms
  terms$flist[] <- lapply(model$groupings[names(terms$flist)], function(grouping) {
    groups <- eval(grouping, model$data, baseenv())
    if (is.name(grouping)) groups else droplevels(groups)
  })
  first_rows <- terms$Gp[seq_along(terms$flist)] - 1L
  entries <- do.call(rbind, terms$flist) + first_rows
  dim(entries) <- NULL
  terms$Zt <- new(
    "dgCMatrix",
    i = entries, p = length(first_rows) * 0:rows, x = rep(1, length(entries)),
    Dim = c(nrow(terms$Zt), rows), Dimnames = list(rownames(terms$Zt), NULL)
  )
  terms$Ztlist <- NULL
  parts$reTrms <- terms
  parts
}

# Making it runs the inner loop once; an infinite tolerance cuts that to a single step.
deviance_function <- function(model) {
  parts <- model$parts
  control <- lme4::glmerControl(tolPwrss = Inf, check.response.not.const = "ignore")
  # Given the frame, lme4 would spend longer naming the rows than fitting them.
  devfun <- lme4::mkGlmerDevfun(
    X = parts$X, reTrms = parts$reTrms, family = parts$family, nAGQ = 0L,
    control = control, y = model$data[[1]], weights = model$data[[2]]
  )
  lme4::updateGlmerDevfun(devfun, parts$reTrms)
}

# Stage 2: lme4 evaluates the model at the search's optimum, whose log-odds are `eta`.
evaluate_glmer <- function(id, sd, beta, eta) {
  model <- models[[id]]
  state <- environment(model$devfun)
  state$lp0 <- eta
  terms <- model$parts$reTrms
  par <- c(replace(sd, sd < zero_sd, 0)[match(names(terms$flist), model$random)], beta)
  objective <- objective_of(model$devfun, model$rounded)
  # Probing a term for pairs would take longer than the whole fit. The search's slope stands.
  probed <- which(!names(terms$flist) %in% names(model$withheld))
  improvable <- !is.null(probe_zeros(objective, par, probed))

  # One inner step is enough from the modes themselves, and eta_gap is its size.
  deviance <- inner_steps(model$devfun, par, tolerance = Inf)
  state$resp$setOffset(state$baseOffset)
  optimum <- list(par = par, fval = deviance, conv = 0L, feval = 1)
  fit <- lme4::mkMerMod(state, optimum, terms, model$parts$fr, model$call)
  checks <- list(
    deviance = if (model$rounded) deviance else unrounded_deviance(state),
    improvable = improvable,
    eta_gap = max(abs(state$resp$eta - eta))
  )
  c(keep_glmer(id, model, fit, model$bars), checks)
}
