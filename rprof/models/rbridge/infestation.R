# One pathway's infestation models (Trouve and Robinson). Each element of the
# arguments is a distinct sample, and `weight` is how many consignments gave it.

# Equation 3 or 4. From its own start glm can run off and still report
# convergence, so it starts at the root of the score.
fit_rate <- function(infested, clean, offset, weight, start) {
  samples <- list2DF(list(k = infested * weight, m = clean * weight, exposure = offset))
  # Expected wherever a large sample is all but certain to fail.
  saturated <- "fitted probabilities numerically 0 or 1"
  fit <- withCallingHandlers(
    glm(cbind(k, m) ~ 1 + offset(exposure), binomial("cloglog"), samples, start = start),
    warning = function(w) if (grepl(saturated, conditionMessage(w))) invokeRestart("muffleWarning")
  )
  list(alpha = unname(coef(fit)), std_error = sqrt(drop(vcov(fit))))
}

# Equation 5, from `start`, which holds sigma and alpha.
fit_spread <- function(infested, clean, offset, weight, start) {
  samples <- list2DF(list(k = rep(infested, weight), m = rep(clean, weight)))
  samples$consignment <- factor(seq_len(nrow(samples)))
  control <- lme4::glmerControl(
    optimizer = finish_spread, nAGQ0initStep = FALSE, calc.derivs = FALSE, tolPwrss = 1e-10,
    boundary.tol = 0, check.response.not.const = "ignore", check.conv.singular = "ignore",
    check.rankX = "ignore", check.scaleX = "ignore"
  )
  fit <- lme4::glmer(
    cbind(k, m) ~ 1 + (1 | consignment), samples, binomial("cloglog"), control,
    start = list(theta = start[[1]], fixef = start[[2]]), nAGQ = 100L
  )
  list(alpha = unname(lme4::fixef(fit)), sigma = unname(lme4::getME(fit, "theta")))
}

# An optimiser for glmer: Newton steps on lme4's own deviance, which from a good
# start take a dozen evaluations at most.
finish_spread <- function(fn, par, lower, upper, control) {
  # The deviance is even in sigma, so 0 is an ordinary point and needs no bound.
  deviance <- function(par) fn(c(abs(par[[1]]), par[[2]]))
  finished <- function(par) {
    par[[1]] <- abs(par[[1]])
    list(par = par, fval = fn(par), conv = 0)
  }
  moved <- par
  for (attempt in 1:5) {
    newton <- newton_step(deviance, moved)
    if (is.null(newton)) break
    if (newton$gain < 1e-6) {
      return(finished(moved))
    }
    moved <- moved + newton$step
  }
  warning("Newton steps did not settle, so bobyqa finished the fit")
  finished(minqa::bobyqa(par, deviance, control = list(rhobeg = 0.05, rhoend = 1e-7))$par)
}

# The step to the minimum and the fall that it promises, or NULL if there is none.
newton_step <- function(f, par, h = 1e-3) {
  at <- function(i, j) f(par + h * c(i, j))
  centre <- at(0, 0)
  up <- c(at(1, 0), at(0, 1))
  down <- c(at(-1, 0), at(0, -1))
  bend <- up + down - 2 * centre
  twist <- (at(1, 1) + at(-1, -1) - 2 * centre - sum(bend)) / 2
  if (!isTRUE(bend[[1]] > 0 && prod(bend) > twist^2)) {
    return(NULL)
  }
  slope <- (up - down) / 2
  step <- -solve(matrix(c(bend[[1]], twist, twist, bend[[2]]), 2), slope)
  list(step = h * step, gain = -sum(slope * step) / 2)
}
