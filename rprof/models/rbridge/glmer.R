# The plain engine: glmer, converged tightly. Parameters are lme4's: the
# standard deviations in its order of terms, then the fixed effects.

zero_sd <- 1e-4
inner_tolerance <- 1e-11

# `call` is the call to glmer in models/glmer.py.
fit_glmer <- function(id, call, bars, ...) {
  model <- describe_model(...)
  call <- filled_in(call, model)
  call$formula <- model$formula
  fit <- eval(call, list(cohorts = model$data), environment(fit_glmer))
  c(keep_glmer(id, model, fit, bars), list(deviance = fit@devcomp$cmp[["dev"]]))
}

# glmer rounds fractional counts in its deviance. Unless `rounded`, this undoes that.
tight_control <- function(rounded) {
  lme4::glmerControl(
    optimizer = function(fn, par, lower, control, ...) minimise(fn, par, lower, rounded),
    tolPwrss = Inf, # objective_of() sets its own
    calc.derivs = FALSE, use.last.params = TRUE, boundary.tol = 0,
    check.response.not.const = "ignore"
  )
}

# glmer calls this twice: for the standard deviations alone, and then for everything.
minimise <- function(devfun, par, lower, rounded) {
  objective <- objective_of(devfun, rounded)
  sds <- seq_along(environment(devfun)$pp$theta)
  if (length(par) == length(sds)) {
    return(scaled_bobyqa(objective, devfun, par, step = 0.2))
  }
  evaluations <- 0
  for (step in c(0.02, rep(0.005, length(sds)))) {
    found <- scaled_bobyqa(objective, devfun, par, step)
    evaluations <- evaluations + found$feval
    best <- replace(found$par, which(found$par[sds] < zero_sd), 0)
    par <- probe_zeros(objective, best, sds)
    if (is.null(par)) {
      return(list(par = best, fval = objective(best), conv = 0L, feval = evaluations))
    }
  }
  stop("lme4's optimiser keeps stopping at a standard deviation of zero")
}

# The optimiser that glmerControl("bobyqa") names. It stops short on badly scaled
# terms such as age, so the fixed effects are whitened first. The ridge keeps
# the steps finite for a coefficient that is running off to infinity.
scaled_bobyqa <- function(objective, devfun, par, step) {
  objective(par)
  predictors <- environment(devfun)$pp
  fixed <- seq_along(par) > length(predictors$theta)
  root <- diag(length(par))
  if (any(fixed)) {
    root[fixed, fixed] <- chol(crossprod(predictors$RX()) / 100 + diag(0.1, sum(fixed)))
  }
  found <- minqa::bobyqa(
    drop(root %*% par), function(z) objective(backsolve(root, z)),
    lower = ifelse(fixed, -Inf, 0),
    control = list(rhobeg = step, rhoend = 2e-7, maxfun = 1e5)
  )
  if (found$ierr == 1) stop("lme4's optimiser did not converge: ", found$msg)
  par <- backsolve(root, found$par)
  list(par = par, fval = objective(par), conv = 0L, feval = found$feval)
}

objective_of <- function(devfun, rounded) {
  function(par) {
    state <- environment(devfun)
    tryCatch(inner_steps(devfun, par, inner_tolerance), error = function(e) {
      # That tolerance is out of reach on huge counts, and any is when the model fits exactly.
      exact <- isTRUE(abs(state$resp$resDev() + state$pp$sqrL(1)) < 1e-3)
      if (!exact) inner_steps(devfun, par, lme4::glmerControl()$tolPwrss)
    })
    # lme4 takes its log-determinant from the weights before the last inner step,
    # which shifts the optimum a little. One more step from the modes removes that.
    usual_start <- state$lp0
    on.exit(state$lp0 <- usual_start)
    state$lp0 <- state$resp$eta + 0
    deviance <- inner_steps(devfun, par, tolerance = Inf)
    if (rounded) deviance else unrounded_deviance(state)
  }
}

# lme4's deviance, with its inner loop run to `tolerance`. Inf means a single step.
inner_steps <- function(devfun, par, tolerance) {
  state <- environment(devfun)
  state$tolPwrss <- tolerance
  devfun(par)
}

unrounded_deviance <- function(state) state$pp$ldL2() + state$pp$sqrL(1) + state$resp$resDev()

# The slope in a standard deviation always vanishes at zero, so look above it.
# Returns a better point, or NULL.
probe_zeros <- function(objective, par, sds) {
  zeros <- sds[par[sds] == 0]
  if (!length(zeros)) {
    return(NULL)
  }
  trials <- expand.grid(term = zeros, sd = c(0.01, 0.1, 0.5))
  points <- Map(replace, list(par), trials$term, trials$sd)
  gains <- objective(par) - vapply(points, objective, numeric(1))
  if (max(gains) > 1e-6) points[[which.max(gains)]]
}

# Holds the fit for saving, and returns everything that Python takes from it.
keep_glmer <- function(id, model, fit, bars) {
  # update(), refit() and bootMer() must find all that they need in a plain R.
  fit@call <- model_call("glmer", model)
  fit@optinfo[c("optimizer", "control")] <- list("bobyqa", list())
  fit@devcomp$cmp[["tolPwrss"]] <- lme4::glmerControl()$tolPwrss
  # Scripts look in the model frame for the plain columns, such as the age behind a curve.
  for (name in setdiff(all.vars(model$formula[[3]]), names(fit@frame))) {
    fit@frame[[name]] <- model$data[[name]]
  }
  models[[id]] <- model

  # lme4 reorders the terms, so take them by name.
  effects <- lme4::ranef(fit, condVar = FALSE)[model$random]
  variances <- lapply(model$random, function(name) {
    wanted <- bars && !name %in% names(model$withheld)
    if (wanted) mode_variances(fit, name) else effects[[name]] * NaN
  })
  models[[id]]$fit <- withhold(fit, model$withheld)
  c(
    coefficient_table(lme4::fixef(fit, add.dropped = TRUE), diag(fit@pp$unsc())),
    list(
      sd = fit@theta[match(model$random, names(fit@flist))],
      modes = unlist(effects, use.names = FALSE),
      mode_variances = unlist(variances, use.names = FALSE),
      singular = lme4::isSingular(fit, zero_sd),
      evaluations = fit@optinfo$feval
    )
  )
}

# A term's places among all the random effects.
places_of <- function(fit, name) {
  term <- match(name, names(fit@cnms))
  seq(fit@Gp[term] + 1L, fit@Gp[term + 1L])
}

# ranef()'s conditional variances, for one term. With pairs, all at once take gigabytes.
mode_variances <- function(fit, name) {
  places <- places_of(fit, name)
  root <- lme4::getME(fit, "L")
  columns <- lme4::getME(fit, "Lambda")[, places, drop = FALSE]
  half <- Matrix::solve(root, Matrix::solve(root, columns, system = "P"), system = "L")
  Matrix::colSums(half^2)
}

# Sets some effects to 0, so that ranef(), predict() and fitted() agree with the profile.
withhold <- function(fit, withheld) {
  places <- unlist(Map(function(name, x) places_of(fit, name)[x + 1L], names(withheld), withheld))
  if (length(places)) {
    lost <- replace(0 * fit@u, places, fit@pp$b(1)[places])
    eta <- fit@resp$eta - as.vector(Matrix::crossprod(fit@pp$Zt, lost))
    fit@u[places] <- 0
    fit@pp$setDelu(fit@u - fit@pp$u0)
    fit@resp$updateMu(eta - fit@resp$offset)
  }
  fit
}
