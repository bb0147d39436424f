# Passenger risk profiles for one port: Algorithm 1 of Page et al. (2022),
# "Advanced Profiling", CEBRA project 190810.
#
# This is a reconstruction from the report, not the department's own script.
# Run it in the port's folder. Any setting below can also be given on the
# command line:
#
#   Rscript profile_generation.R n.pax.toscreen=2250 legacy=TRUE

# Settings ---------------------------------------------------------------------

n.pax.toscreen <- 2250 # passengers a day
n.years.in.training.data <- 3
screen.rate <- NA # a share of passengers, to use in place of n.pax.toscreen

# TRUE follows the report to the letter: glmer rounds fractional counts, and
# raking is plain proportional fitting.
legacy <- FALSE

# "stock" is glmer's default controls, which only legacy mode can use. "tight"
# converges much further. "auto" is stock in legacy mode, and tight otherwise.
convergence <- "auto"

metric <- "approach_rate" # or "hit_rate" or "ncr"
found <- "fitted" # or "observed": which count of finds step 8 uses
model <- "glmer" # or "glm" or "linked"
other.channel <- "ignore" # or "screened" or "exit"

fixed.terms <- c("gender", "age")
random.terms <- c("flt", "origin")
numeric.terms <- "age" # the fixed terms that are numbers, not categories

setting.names <- c(
  "n.pax.toscreen", "n.years.in.training.data", "screen.rate", "legacy",
  "convergence", "metric", "found", "model", "other.channel",
  "fixed.terms", "random.terms", "numeric.terms"
)
for (argument in commandArgs(trailingOnly = TRUE)) {
  name <- sub("=.*", "", argument)
  if (!name %in% setting.names) stop("Unknown setting: ", argument)
  words <- strsplit(sub("^[^=]*=", "", argument), ",")[[1]]
  assign(name, if (length(words)) type.convert(words, as.is = TRUE))
}
if (convergence == "auto") convergence <- if (legacy) "stock" else "tight"
stopifnot(
  convergence == "tight" || (convergence == "stock" && legacy),
  metric %in% c("approach_rate", "hit_rate", "ncr"),
  found %in% c("fitted", "observed"),
  model %in% c("glmer", "glm", "linked"),
  other.channel %in% c("ignore", "screened", "exit")
)

library(lme4)
options(contrasts = c("contr.treatment", "contr.poly"))

characteristics <- c(random.terms, fixed.terms)
categories <- setdiff(characteristics, numeric.terms)
counts <- c("total", "szrscrn", "svyscrn", "lkgscrn", "svyexit", "lkgexit")
min.events <- 5

# Codes ------------------------------------------------------------------------

# "qf 008" becomes "QF8" and "Female" becomes "F". Levels sort the same way in
# every locale, so the baseline does not depend on the machine.
as.code <- function(x, name) {
  x <- factor(x)
  codes <- toupper(trimws(gsub("\\s+", " ", sub("[. ]+$", "", levels(x)))))
  codes <- sub("^'('*[-=+@])", "\\1", codes)
  if (name == "flt") {
    codes <- sub("^([A-Z]{2,3}) ?0*([0-9]+[A-Z]?)$", "\\1\\2", codes)
    codes <- sub(
      "^([A-Z][1-9]|[1-9][A-Z])(?: |(?=[0-9]{3}))0*([0-9]+[A-Z]?)$",
      "\\1\\2", codes,
      perl = TRUE
    )
  }
  if (name == "gender") codes <- sub("^(F)EMALE$|^(M)ALE$", "\\1\\2", codes)
  factor(codes[x], levels = sort(unique(codes), method = "radix"))
}

# Models -----------------------------------------------------------------------

# bobyqa, as an optimiser for glmer, with two changes. Unless rounding is TRUE it
# minimises the Laplace deviance without rounding the counts. And it steps
# through the fixed effects in proportion to their standard errors: with age in
# years beside an intercept, it would otherwise stop short.
scaled.bobyqa <- function(fn, par, lower, upper, control, rounding) {
  state <- environment(fn)
  deviance <- function(par) {
    rounded <- tryCatch(fn(par), error = function(e) {
      # A relative tolerance is out of reach when the model fits exactly.
      if (abs(state$resp$resDev()) > 1e-3) stop(e)
      state$tolPwrss <- Inf
      fn(par)
    })
    unrounded <- state$pp$ldL2() + state$pp$sqrL(1) + state$resp$resDev()
    if (rounding) rounded else unrounded
  }
  scale <- diag(length(par))
  fixed <- lower == -Inf
  if (any(fixed)) {
    information <- crossprod(state$pp$RX()) / 100 + diag(0.1, sum(fixed))
    scale[fixed, fixed] <- solve(chol(information))
  }
  unscale <- function(z) drop(scale %*% z)
  fit <- minqa::bobyqa(
    solve(scale, par), function(z) deviance(unscale(z)), lower, upper, control
  )
  list(
    par = unscale(fit$par), fval = fit$fval, conv = fit$ierr, message = fit$msg
  )
}

glmer.control <- function(rounding) {
  if (rounding && convergence == "stock") {
    return(glmerControl())
  }
  glmerControl(
    optimizer = function(fn, par, lower, upper, control, ...) {
      scaled.bobyqa(fn, par, lower, upper, control, rounding)
    },
    tolPwrss = 1e-11,
    optCtrl = list(rhobeg = 0.02, rhoend = 2e-7, maxfun = 1e5),
    calc.derivs = FALSE
  )
}

# For each level of x, the level that stands for it in one model.
group.levels <- function(x, successes, trials, pool) {
  hits <- tapply(successes, x, sum, default = 0)
  size <- tapply(trials, x, sum, default = 0)
  group <- setNames(levels(x), levels(x))
  is.thin <- function(members) {
    fewest <- min(sum(hits[members]), sum(size[members] - hits[members]))
    fewest < min.events - 1e-9
  }
  if (legacy && !pool) {
    return(replace(group, size == 0, names(which.max(size))))
  }
  thin <- vapply(seq_along(group), is.thin, logical(1))
  if (pool && !is.thin(thin)) {
    return(replace(group, thin, "(pooled)"))
  }
  largest <- which.max(size)
  thin[largest] <- TRUE
  if (is.thin(thin) && !all(thin)) {
    largest <- which.max(ifelse(thin, -1, size))
  }
  replace(group, thin, names(largest))
}

# The levels of a group share one column of the model matrix.
as.contrasts <- function(groups) {
  ordered <- union(intersect(names(groups), groups), groups)
  outer(groups, setNames(nm = ordered[-1]), "==") + 0
}

# Fits rate ~ characteristics, prints the fit, and predicts every cohort.
# A bounded fit is never rounded, and every category in it is a random term.
fit.rate <- function(title, cohorts, rate, weight, bounded = FALSE) {
  cat("\n====", title, "====\n")
  characteristics <- c(characteristics, intersect("ncr.effects", names(cohorts)))
  used <- weight > 0
  cohorts$rate <- ifelse(used, rate, 0)
  cohorts$weight <- weight

  random <- if (bounded) categories else if (model != "glm") random.terms
  fixed <- setdiff(characteristics, random)
  pooling <- sapply(intersect(fixed, categories), function(name) {
    group.levels(
      cohorts[[name]], cohorts$rate * weight, weight, name %in% random.terms
    )
  }, simplify = FALSE)
  training <- droplevels(cohorts[used, c(characteristics, "rate", "weight")])

  # A level with no rows here is predicted as another member of its group.
  contrasts <- list()
  for (name in names(pooling)) {
    groups <- pooling[[name]]
    present <- groups[levels(training[[name]])]
    stand.in <- names(present)[match(groups, present)]
    cohorts[[name]] <- stand.in[cohorts[[name]]]
    contrasts[[name]] <- as.contrasts(present)
  }

  values <- replace(as.list(training), names(pooling), pooling)
  varying <- names(Filter(function(x) length(unique(x)) > 1, values))
  contrasts <- if (any(names(contrasts) %in% varying)) {
    contrasts[names(contrasts) %in% varying]
  }
  for (name in setdiff(characteristics, varying)) {
    cat(name, "has one level here, and is left out.\n")
  }
  random <- intersect(random, varying)
  terms <- c("1", intersect(fixed, varying), sprintf("(1 | %s)", random))
  formula <- reformulate(terms, "rate", env = globalenv())

  # Fractional counts are intended, so R's warning about them is silenced.
  fit <- withCallingHandlers(
    if (length(random)) {
      glmer(
        formula, training, binomial, glmer.control(legacy && !bounded),
        weights = weight, contrasts = contrasts
      )
    } else {
      glm(
        formula, binomial, training, weight,
        contrasts = contrasts, control = list(epsilon = 1e-10, maxit = 100)
      )
    },
    warning = function(w) {
      if (grepl("non-integer", conditionMessage(w))) {
        invokeRestart("muffleWarning")
      }
    }
  )
  printCoefmat(coef(summary(fit)))
  if (length(random)) print(VarCorr(fit))

  log.odds <- unname(predict(fit, cohorts, allow.new.levels = TRUE))
  list(
    fit = fit, pooling = pooling, log.odds = log.odds, rate = plogis(log.odds)
  )
}

# How often one cohort's surveys came through different channels, and would by chance.
channel.mixing <- function(cohorts) {
  repeated <- cohorts[cohorts$svy > 1, ]
  mixed <- sum(repeated$svyscrn * repeated$svyexit / (repeated$svy - 1))
  by.chance <- sum(repeated$svyscrn) * sum(repeated$svyexit) / max(sum(repeated$svy), 1)
  list(mixed = mixed, by.chance = by.chance)
}

# `share` seeds step 4, and `seen` is how far a cohort's finds are a record of
# its screening. Where officers follow a profile exactly, the usual model has no
# optimum. Counting 3% of the surveys in the other channel gives it one, and
# squaring the odds takes the 3% back out.
fit.screening <- function(cohorts) {
  rate <- cohorts$svyscrn / cohorts$svy
  smaller <- min(sum(cohorts$svyscrn), sum(cohorts$svyexit))
  mixing <- channel.mixing(cohorts)
  if (smaller >= min.events && mixing$mixed <= 0.1 * mixing$by.chance) {
    fit <- fit.rate("Screening, bounded", cohorts, 0.03 + 0.94 * rate, cohorts$svy, bounded = TRUE)
    misplaced <- sum(ifelse(fit$log.odds > 0, cohorts$svyexit, cohorts$svyscrn))
    if (mixing$by.chance >= 10 || misplaced < 0.25 * smaller) {
      cat("Cohorts were screened all or nothing, so this fit is used.\n")
      share <- plogis(2 * fit$log.odds)
      return(c(fit, list(share = share, seen = share)))
    }
  }
  fit <- fit.rate("Screening", cohorts, rate, cohorts$svy)
  c(fit, list(share = fit$rate, seen = 1))
}

# Step 8's finds.
count.finds <- function(fitted, observed, seen) {
  if (found == "fitted") fitted else pmax(observed, (1 - seen) * fitted)
}

# A survey too thin for a model gives one rate for the whole channel.
leakage <- function(title, cohorts, finds, surveys) {
  if (sum(surveys) == 0) {
    return(NULL)
  }
  if (min(sum(finds), sum(surveys - finds)) < min.events) {
    cat("\n", title, ": too few finds or clean passengers; pooled.\n", sep = "")
    return(rep((sum(finds) + 0.5) / (sum(surveys) + 1), nrow(cohorts)))
  }
  fit.rate(title, cohorts, finds / surveys, surveys)$rate
}

plot.effects <- function(fit, path) {
  pdf(path, width = 8.27, height = 11.69)
  on.exit(dev.off())
  if (!inherits(fit, "merMod")) {
    plot.new()
    text(0.5, 0.5, "This model has no random effects.")
    return(invisible())
  }
  panels <- lattice::dotplot(ranef(fit), scales = list(y = list(cex = 0.4)))
  for (panel in panels) print(panel)
}

# Raking (Appendix B) ----------------------------------------------------------

# Scale to the channel totals, then to the cohort totals, until both hold.
rake.proportionally <- function(seed, total, finds, target) {
  screened <- seed
  exited <- total - seed
  for (iteration in seq_len(1e5)) {
    if (abs(sum(screened) - target) < 1e-10 * target) {
      return(pmax(screened, finds))
    }
    screened <- screened * target / sum(screened)
    exited <- exited * (sum(total) - target) / sum(exited)
    scale <- ifelse(total > 0, total / (screened + exited), 0)
    screened <- screened * scale
    exited <- exited * scale
  }
  stop("Raking did not converge.")
}

# One shift on the logit scale meets both margins and keeps screened >= finds.
rake.with.floor <- function(seed, total, finds, target) {
  log.odds <- qlogis(ifelse(total > 0, seed / total, 0))
  shifted <- function(shift) pmax(finds, total * plogis(log.odds + shift))
  gap <- function(shift) sum(shifted(shift)) - target
  shifted(uniroot(gap, c(-1, 1), extendInt = "upX", tol = 1e-14)$root)
}

# Step 1: sum the counts by cohort ---------------------------------------------

# "NA" is a code (Namibia), not a missing value.
read.input <- function(file) {
  table <- read.csv(
    file.path("input_data", file),
    colClasses = "character", na.strings = character(), encoding = "UTF-8", check.names = FALSE
  )
  setNames(table, make.names(sub("^\ufeff", "", names(table))))
}

rows <- read.input("train_data.csv")[c(characteristics, counts)]
rows[categories] <- Map(as.code, rows[categories], categories)
numbers <- setdiff(names(rows), categories)
rows[numbers] <- lapply(rows[numbers], as.numeric)
stopifnot(!anyNA(rows))

rows <- rows[do.call(order, unname(rows[characteristics])), ]
key <- do.call(paste, c(unname(rows[characteristics]), sep = "\r"))
cohorts <- cbind(
  rows[!duplicated(key), characteristics, drop = FALSE],
  rowsum(rows[counts], match(key, key))
)
rownames(cohorts) <- NULL
cohorts$svy <- cohorts$svyscrn + cohorts$svyexit
cohorts$svylkg <- cohorts$lkgscrn + cohorts$lkgexit

# Step 2: scale the channel volumes to the cohort volumes ----------------------

maps <- read.input("MAPS_totals.csv")
if (length(unique(maps$Airport)) > 1) stop("MAPS_totals.csv has several ports.")
channels <- c(
  xray = "screened", detectordogs = "screened", manual = "screened",
  exit = "exit", other = other.channel
)
side <- channels[gsub("[^a-z]", "", tolower(maps$Channel))]
if (anyNA(side)) stop("Unknown channel: ", maps$Channel[is.na(side)][1])
volume <- as.numeric(maps$Volume)
screened.share <- sum(volume[side == "screened"]) / sum(volume[side != "ignore"])
screened.volume <- sum(cohorts$total) * screened.share
stopifnot(sum(cohorts$szrscrn) <= screened.volume)

# Step 3: who was screened? ----------------------------------------------------

screening <- fit.screening(cohorts)
cohorts$p_screen <- screening$rate

# Steps 4 and 5: seed, then rake -----------------------------------------------

seed <- with(cohorts, pmax(total * screening$share, szrscrn))
rake <- if (legacy) rake.proportionally else rake.with.floor
cohorts$screened <- rake(seed, cohorts$total, cohorts$szrscrn, screened.volume)
cohorts$exited <- pmax(cohorts$total - cohorts$screened, 0)

# Step 6: non-compliance found by screening ------------------------------------

ncr <- with(
  cohorts,
  fit.rate("Non-compliance", cohorts, szrscrn / screened, screening$seen * screened)
)
cohorts$ncr <- ncr$rate

# Step 7: non-compliance that leaks through each channel -----------------------

# The linked model lets the survey borrow from step 6's random effects.
surveyed <- cohorts
if (model == "linked" && inherits(ncr$fit, "merMod")) {
  modes <- ranef(ncr$fit, condVar = FALSE)
  effects <- rowSums(vapply(names(modes), function(name) {
    effect <- modes[[name]][match(cohorts[[name]], rownames(modes[[name]])), 1]
    replace(effect, is.na(effect), 0)
  }, numeric(nrow(cohorts))))
  if (sd(effects) >= 0.01) surveyed$ncr.effects <- drop(scale(effects))
}

leak.screen <- with(
  cohorts,
  leakage("Leakage after screening", surveyed, lkgscrn, svyscrn)
)
leak.exit <- with(
  cohorts,
  leakage("Leakage at the exit", surveyed, lkgexit, svyexit)
)
cohorts$leak_screen <- if (is.null(leak.screen)) leak.exit else leak.screen
cohorts$leak_exit <- if (is.null(leak.exit)) leak.screen else leak.exit

# Step 8: the metrics (Appendix A) ---------------------------------------------

cohorts[c("approach_rate", "hit_rate")] <- with(cohorts, {
  finds <- count.finds(ncr * screened, szrscrn, screening$seen)
  missed <- leak_screen * (screened - finds)
  effectiveness <- ifelse(finds > 0, finds / (finds + missed), 0)
  per.passenger <- function(n) ifelse(total > 0, pmin(n / total, 1), 0)
  list(
    per.passenger(finds + leak_screen * screened + leak_exit * exited),
    per.passenger(finds + effectiveness * leak_exit * exited)
  )
})

# Step 9: the final model ------------------------------------------------------

final <- fit.rate("Final model", cohorts, cohorts[[metric]], cohorts$total)
cohorts$risk <- final$rate

# Step 10: rank by risk, and screen as far down as the capacity allows ---------

capacity <- if (is.na(screen.rate)) {
  n.pax.toscreen * 365 * n.years.in.training.data
} else {
  screen.rate * sum(cohorts$total)
}
ranking <- order(final$log.odds, decreasing = TRUE)
ranked <- final$log.odds[ranking]
ends.a.tie <- c(-diff(ranked) > 1e-9, TRUE)
passengers <- cumsum(cohorts$total[ranking])
fits <- ends.a.tie & passengers > 0 & passengers <= capacity * (1 + 1e-12)
if (!any(fits)) stop("The riskiest cohort alone exceeds the capacity.")
last <- max(which(fits))
threshold <- plogis(mean(c(ranked, -Inf)[last + 0:1]))
cohorts$screen <- as.integer(final$log.odds >= ranked[last])

# Outputs ----------------------------------------------------------------------

for (folder in c("output_data", "models", "plots")) {
  dir.create(folder, showWarnings = FALSE)
}

# These describe a model made by rprof, which the files below replace.
unlink(c(
  "models/profile.json", "output_data/run.json", "output_data/records/generate.json",
  "output_data/fixed_effects.csv", "output_data/random_effects.csv"
))

# The apostrophe stops Excel from running a code as a formula.
write.output <- function(table, file) {
  for (name in intersect(names(table), categories)) {
    levels(table[[name]]) <- sub("^('*[-=+@])", "'\\1", levels(table[[name]]))
  }
  write.csv(table, file.path("output_data", file), row.names = FALSE)
}

write.output(cohorts, "full_train_data.csv")
write.output(
  cohorts[ranking, c(characteristics, "total", "risk", "screen")],
  "profiles.csv"
)
settings <- vapply(mget(setting.names), paste, "", collapse = ",")
write.output(
  data.frame(setting = setting.names, value = settings),
  "r_settings.csv"
)

glm.approach.rate <- final$fit
pooling <- final$pooling
save(
  glm.approach.rate, pooling, threshold,
  file = "models/glm_approach_rate.Rdata"
)
plot.effects(screening$fit, "plots/randomeffects_screeningmod.pdf")
plot.effects(final$fit, "plots/randomeffects_apprmod.pdf")

cat(sprintf(
  "\nScreen %d of %d cohorts (risk above %.4g): %.1f%% of passengers.\n",
  last, nrow(cohorts), threshold, 100 * passengers[last] / sum(cohorts$total)
))
