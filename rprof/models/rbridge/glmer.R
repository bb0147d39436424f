# glmer, in the stages that ?lme4::modular describes. Parameters are lme4's:
# the standard deviations in its order of terms, then the fixed effects.

zero_sd <- 1e-4
inner_tolerance <- 1e-11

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
  parts$fr <- extend_frame(parts$fr, model$data)

  earlier <- if (!is.null(recycle)) models[[recycle]]
  rm(list = intersect(recycle, names(models)), envir = models)
  if (same_predictors(earlier, model)) {
    # Only the counts differ, so swap them in, as lme4's refit() does.
    model$parts <- replace(earlier$parts, "fr", list(parts$fr))
    model$devfun <- earlier$devfun
    environment(model$devfun)$resp$setResp(model$data[[1]])
    environment(model$devfun)$resp$setWeights(model$data[[2]])
  } else {
    model$parts <- extend_matrices(parts, model$data, pattern_rows + 1L)
    model$devfun <- lme4::updateGlmerDevfun(first_stage(model), model$parts$reTrms)
  }
  models[[id]] <- model
  NULL
}

same_predictors <- function(a, b) {
  !is.null(a$devfun) && identical(a$formula[[3]], b$formula[[3]]) &&
    identical(a$data[-(1:2)], b$data[-(1:2)]) && identical(a$pooling, b$pooling)
}

# These two turn glFormula's result on a sample into its result on all the rows.
extend_frame <- function(sample, data) {
  frame <- c(data, list("(weights)" = data[[2]]))[names(sample)]
  rows <- .set_row_names(nrow(data))
  attributes(frame) <- replace(attributes(sample), "row.names", list(rows))
  frame
}

extend_matrices <- function(parts, data, pattern_rows) {
  rows <- nrow(data)
  design <- parts$X
  rownames(design) <- NULL
  parts$X <- design[pattern_rows, , drop = FALSE]
  for (name in setdiff(names(attributes(design)), c("dim", "dimnames"))) {
    attr(parts$X, name) <- attr(design, name)
  }

  terms <- parts$reTrms
  terms$flist[] <- data[names(terms$flist)]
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

# The deviance in the standard deviations alone (nAGQ = 0). Making it runs the
# inner loop once; an infinite tolerance cuts that to a single step.
first_stage <- function(model) {
  parts <- model$parts
  # lme4 overwrites these in place.
  parts$reTrms$theta <- parts$reTrms$theta + 0
  parts$reTrms$Lambdat@x <- parts$reTrms$Lambdat@x + 0
  control <- lme4::glmerControl()
  control$tolPwrss <- Inf
  control$checkControl$check.response.not.const <- "ignore"
  # Given the frame, lme4 would spend longer naming the rows than fitting them.
  devfun <- lme4::mkGlmerDevfun(
    X = parts$X, reTrms = parts$reTrms, family = parts$family, nAGQ = 0L,
    control = control, y = model$data[[1]], weights = model$data[[2]]
  )
  environment(devfun)$tolPwrss <- inner_tolerance
  devfun
}

# lme4's own deviance rounds fractional counts; the same parts, summed, do not.
current_deviance <- function(model, rounded_deviance) {
  state <- environment(model$devfun)
  if (model$rounded) {
    return(rounded_deviance)
  }
  state$pp$ldL2() + state$pp$sqrL(1) + state$resp$resDev()
}

objective_of <- function(model) {
  function(par) {
    value <- converged_devfun(model, par)
    current_deviance(model, value)
  }
}

# lme4 takes its log-determinant from the weights before the last inner step,
# which shifts the optimum a little. One more step from the modes removes that.
converged_devfun <- function(model, par) {
  state <- environment(model$devfun)
  tryCatch(model$devfun(par), error = function(e) {
    # A relative tolerance is out of reach when the model fits its response exactly.
    if (!isTRUE(abs(state$resp$resDev() + state$pp$sqrL(1)) < 1e-3)) stop(e)
  })
  usual_start <- state$lp0
  on.exit(state$lp0 <- usual_start)
  state$lp0 <- state$resp$eta + 0
  one_step_devfun(model, par)
}

one_step_devfun <- function(model, par) {
  state <- environment(model$devfun)
  state$tolPwrss <- Inf
  on.exit(state$tolPwrss <- inner_tolerance)
  model$devfun(par)
}

# The slope in a standard deviation always vanishes at zero, so look above it.
# Returns a better point, or NULL.
probe_zeros <- function(model, par) {
  zeros <- which(par[seq_along(model$random)] == 0)
  if (!length(zeros)) {
    return(NULL)
  }
  objective <- objective_of(model)
  trials <- expand.grid(term = zeros, sd = c(0.01, 0.1, 0.5))
  points <- Map(replace, list(par), trials$term, trials$sd)
  gains <- objective(par) - vapply(points, objective, numeric(1))
  if (max(gains) > 1e-6) points[[which.max(gains)]]
}

snap_to_zero <- function(model, par) {
  replace(par, which(par[seq_along(model$random)] < zero_sd), 0)
}

# Python's starting values, as lme4's parameters. `eta` starts the inner loop.
adopt_start <- function(model, start) {
  assign("lp0", start$eta, envir = environment(model$devfun))
  c(start$sd[match(names(model$parts$reTrms$flist), model$random)], start$beta)
}

# Stage 2, the quick way: lme4 evaluates the model at the given optimum.
evaluate_glmer <- function(id, start) {
  model <- models[[id]]
  par <- snap_to_zero(model, adopt_start(model, start))
  improvable <- !is.null(probe_zeros(model, par))
  # One inner step is enough from the modes themselves, and eta_gap is its size.
  result <- finish_glmer(id, model, par, "rprof search", 1, one_step_devfun)
  eta <- environment(model$devfun)$resp$eta
  c(result, list(improvable = improvable, eta_gap = max(abs(eta - start$eta))))
}

# Stage 2, lme4's way: bobyqa, from `start` or from where glmer itself begins.
optimise_glmer <- function(id, start = NULL) {
  model <- models[[id]]
  if (is.null(start)) {
    model$devfun <- first_stage(model)
    sd <- bobyqa(model, rep(1, length(model$random)), step = 0.2)$par
    par <- c(sd, environment(model$devfun)$pp$beta(1))
    model$devfun <- lme4::updateGlmerDevfun(model$devfun, model$parts$reTrms)
  } else {
    par <- adopt_start(model, start)
  }
  step <- if (is.null(start)) 0.02 else 1e-4
  evaluations <- 0
  for (attempt in 0:length(model$random)) {
    found <- bobyqa(model, par, step)
    evaluations <- evaluations + found$feval
    best <- snap_to_zero(model, found$par)
    par <- probe_zeros(model, best)
    if (is.null(par)) {
      return(finish_glmer(id, model, best, "bobyqa", evaluations, converged_devfun))
    }
    step <- 0.005
  }
  stop("lme4's optimiser keeps stopping at a standard deviation of zero")
}

# The optimiser that glmerControl("bobyqa") names. It stops short on badly scaled
# terms such as age, so the fixed effects are whitened first. The ridge keeps
# the steps finite for a coefficient that is running off to infinity.
bobyqa <- function(model, par, step) {
  objective <- objective_of(model)
  objective(par)
  fixed <- seq_along(par) > length(model$random)
  root <- diag(length(par))
  if (any(fixed)) {
    information <- crossprod(environment(model$devfun)$pp$RX())
    root[fixed, fixed] <- chol(information / 100 + diag(0.1, sum(fixed)))
  }
  found <- minqa::bobyqa(
    drop(root %*% par), function(z) objective(backsolve(root, z)),
    lower = ifelse(fixed, -Inf, 0),
    control = list(rhobeg = step, rhoend = 2e-7, maxfun = 1e5)
  )
  if (found$ierr == 1) stop("lme4's optimiser did not converge: ", found$msg)
  objective(par <- backsolve(root, found$par))
  list(par = par, feval = found$feval)
}

# Stage 3: the glmerMod at `par`, and everything that Python takes from it.
finish_glmer <- function(id, model, par, optimizer, evaluations, devfun) {
  state <- environment(model$devfun)
  value <- devfun(model, par)
  state$resp$setOffset(state$baseOffset)
  optimum <- structure(
    list(par = par, fval = value, conv = 0L, feval = evaluations),
    optimizer = optimizer
  )
  fit <- lme4::mkMerMod(state, optimum, model$parts$reTrms, model$parts$fr, model$call)
  model$fit <- fit
  models[[id]] <- model

  # lme4 reorders the terms, so take them by name.
  effects <- lme4::ranef(fit, condVar = model$bars)[model$random]
  variances <- lapply(effects, function(x) if (model$bars) attr(x, "postVar") else x * NaN)
  c(
    coefficient_table(lme4::fixef(fit, add.dropped = TRUE), diag(fit@pp$unsc())),
    list(
      sd = fit@theta[match(model$random, names(fit@flist))],
      modes = unlist(effects, use.names = FALSE),
      mode_variances = unlist(variances, use.names = FALSE),
      singular = lme4::isSingular(fit, zero_sd),
      deviance = current_deviance(model, value),
      evaluations = evaluations
    )
  )
}
