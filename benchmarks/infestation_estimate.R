# Equations 3 to 5 with profile-likelihood intervals, as a plain loop over pathways.
# It leaves out the table of assumed sigmas and the figures, which rprof also makes.
#
#   Rscript infestation_estimate.R FILE [seconds]
#
# It starts no new pathway after that many seconds.

suppressMessages(library(lme4))
arguments <- c(commandArgs(TRUE), Inf)
records <- read.csv(arguments[[1]])
cloglog <- binomial("cloglog")
rate <- function(alpha) -expm1(-exp(alpha))
fall <- qchisq(0.95, 1)

mean_rate <- function(alpha, sigma) {
  integrate(function(z) rate(alpha + sigma * z) * dnorm(z), -10, 10, abs.tol = 0)$value
}

# Where a profile of the deviance has risen by `fall`, on each side of `best`.
limits <- function(profile, best, lowest, step, sides = c(-1, 1)) {
  sapply(sides, function(side) {
    excess <- function(distance) profile(best + side * abs(distance)) - lowest - fall
    found <- tryCatch(
      uniroot(excess, c(0, step), f.lower = -fall, extendInt = "upX", tol = 1e-3, maxiter = 30),
      error = function(e) list(root = NA)
    )
    best + side * found$root
  })
}

fit_rate <- function(name, k, n, exposure) {
  # From its default start, glm can run off.
  start <- log(sum(k) / sum(n * exp(exposure)))
  fit <- suppressWarnings(
    glm(cbind(k, n - k) ~ offset(exposure), cloglog, start = start, maxit = 200)
  )
  deviance <- function(alpha) -2 * sum(dbinom(k, n, rate(alpha + exposure), log = TRUE))
  alpha <- unname(coef(fit))
  ends <- limits(deviance, alpha, deviance(alpha), 0.5)
  setNames(rate(c(alpha, ends)), paste0(name, c("", "_lower", "_upper")))
}

fit_spread <- function(k, n) {
  samples <- data.frame(k, n, id = seq_along(k))
  fit <- suppressMessages(glmer(cbind(k, n - k) ~ (1 | id), samples, cloglog, nAGQ = 100))
  devfun <- getME(fit, "devfun")
  deviance <- function(alpha, sigma) tryCatch(devfun(c(sigma, alpha)), error = function(e) 1e10)
  alpha <- unname(fixef(fit))
  sigma <- unname(getME(fit, "theta"))
  lowest <- deviance(alpha, sigma)
  least <- function(f, range) optimize(f, range, tol = 0.01)$objective

  by_sigma <- function(s) {
    least(function(a) deviance(a, max(s, 0)), alpha + c(-3, 3) * (1 + abs(s - sigma)))
  }
  ratio <- by_sigma(0) - lowest
  spread <- c(
    if (ratio < fall) 0 else limits(by_sigma, sigma, lowest, sigma / 2, -1),
    limits(by_sigma, sigma, lowest, 0.5 + sigma / 2, 1)
  )
  by_median <- function(a) least(function(s) deviance(a, s), spread)
  by_mean <- function(log_mean) {
    alpha_for <- function(s) {
      gap <- function(a) log(mean_rate(a, s)) - log_mean
      uniroot(gap, log_mean + c(-1 - s^2 / 2, 1), extendInt = "upX")$root
    }
    least(function(s) deviance(alpha_for(s), s), spread)
  }
  mean <- mean_rate(alpha, sigma)
  values <- c(
    sigma, spread, rate(c(alpha, limits(by_median, alpha, lowest, 1))),
    mean, exp(limits(by_mean, log(mean), lowest, 1))
  )
  names <- outer(c("", "_lower", "_upper"), c("sigma", "p_median", "p_mean"), \(a, b) paste0(b, a))
  c(setNames(values, names), overdispersion_lr = ratio)
}

rows <- list()
for (pathway in split(records, records$pathway)) {
  if (proc.time()[["elapsed"]] > as.numeric(arguments[[2]])) break
  k <- pathway$infested
  n <- pathway$sampled
  values <- c(
    consignments = length(k),
    if (any(k > 0) && any(k == 0)) fit_rate("p_censored", as.numeric(k > 0), 1, log(n)),
    if (any(k > 0)) fit_rate("p_pooled", k, n, 0 * n),
    tryCatch(fit_spread(k, n), error = function(e) NULL)
  )
  rows[[length(rows) + 1]] <- data.frame(
    pathway = pathway$pathway[[1]], name = names(values), value = values
  )
}
write.csv(do.call(rbind, rows), "estimates_in_r.csv", row.names = FALSE)
