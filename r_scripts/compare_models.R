# Which model catches most? Gain curves on test data, as in chapter 4 of Page et
# al. (2022), "Advanced Profiling", CEBRA project 190810.
#
# This is a reconstruction from the report, not the department's own script.
# It stands alone, so it repeats the model-fitting functions of
# profile_generation.R. To add a model, see "ADD YOUR MODEL HERE" below.
# Run it in the port's folder. Any setting can also be given on the command line:
#
#   Rscript compare_models.R models=glmer,survey legacy=TRUE

# Settings ---------------------------------------------------------------------

models <- c("glmer", "glm", "survey")
screen.rates <- c(0.05, 0.1, 0.2, 0.25, 0.4)

# These are as in profile_generation.R.
legacy <- FALSE
convergence <- "auto"
found <- "fitted"
other.channel <- "ignore"
fixed.terms <- c("gender", "age")
random.terms <- c("flt", "origin")
numeric.terms <- "age"

setting.names <- c(
  "models", "screen.rates", "legacy", "convergence", "found", "other.channel",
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
  models %in% c("glmer", "glm", "survey"),
  found %in% c("fitted", "observed"),
  other.channel %in% c("ignore", "screened", "exit")
)

library(lme4)
options(contrasts = c("contr.treatment", "contr.poly"))

characteristics <- c(random.terms, fixed.terms)
categories <- setdiff(characteristics, numeric.terms)
counts <- c("total", "szrscrn", "svyscrn", "lkgscrn", "svyexit", "lkgexit")
min.events <- 5
model <- models[1] # the one being fitted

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

# The data ---------------------------------------------------------------------

# "NA" is a code (Namibia), not a missing value.
read.input <- function(file) {
  table <- read.csv(
    file.path("input_data", file),
    colClasses = "character", na.strings = character(), encoding = "UTF-8", check.names = FALSE
  )
  setNames(table, make.names(sub("^\ufeff", "", names(table))))
}

read.cohorts <- function(file) {
  table <- read.input(file)
  rows <- table[c(characteristics, counts)]
  rows[categories] <- Map(as.code, rows[categories], categories)
  numbers <- setdiff(names(rows), categories)
  rows[numbers] <- lapply(rows[numbers], as.numeric)
  stopifnot(!anyNA(rows))
  rows <- rows[do.call(order, unname(rows[characteristics])), ]
  key <- do.call(paste, c(unname(rows[characteristics]), sep = "\r"))
  sums <- data.frame(
    rows[!duplicated(key), characteristics, drop = FALSE],
    rowsum(rows[counts], match(key, key)),
    row.names = NULL
  )
  sums$svy <- sums$svyscrn + sums$svyexit
  sums$svylkg <- sums$lkgscrn + sums$lkgexit
  structure(sums, months = unique(paste(table$year, table$month)))
}

train.data <- read.cohorts("train_data.csv")
test.data <- read.cohorts("test_data.csv")
shared.months <- intersect(attr(train.data, "months"), attr(test.data, "months"))
if (length(shared.months) || identical(train.data, test.data)) {
  stop("The training and test data overlap.")
}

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

# Algorithm 1, up to its final model -------------------------------------------

algorithm.1 <- function(cohorts) {
  total <- cohorts$total
  finds <- cohorts$szrscrn
  stopifnot(sum(finds) <= sum(total) * screened.share)
  screening <- fit.screening(cohorts)
  rake <- if (legacy) rake.proportionally else rake.with.floor
  seed <- pmax(total * screening$share, finds)
  screened <- rake(seed, total, finds, sum(total) * screened.share)
  ncr <- fit.rate("Non-compliance", cohorts, finds / screened, screening$seen * screened)$rate

  after <- leakage("Leakage after screening", cohorts, cohorts$lkgscrn, cohorts$svyscrn)
  exit <- leakage("Leakage at the exit", cohorts, cohorts$lkgexit, cohorts$svyexit)
  carriers <- count.finds(ncr * screened, finds, screening$seen) +
    (if (is.null(after)) exit else after) * screened +
    (if (is.null(exit)) after else exit) * pmax(total - screened, 0)
  fit.rate("Final model", cohorts, pmin(carriers / total, 1), total)
}

# Log-odds for the test data. An unseen level of a random term adds nothing. One
# of a fixed term takes the pool's effect, or else the passenger-weighted mean.
predict.test <- function(result) {
  frame <- model.frame(result$fit)
  log.odds <- function(rows) unname(predict(result$fit, rows, allow.new.levels = TRUE))
  rows <- test.data
  shift <- 0
  for (name in intersect(names(result$pooling), names(frame))) {
    fitted <- levels(frame[[name]])
    probe <- frame[rep(1, length(fitted)), ]
    probe[[name]] <- fitted
    groups <- result$pooling[[name]]
    effects <- (log.odds(probe) - log.odds(probe)[1])[match(groups, groups[fitted])]
    passengers <- tapply(train.data$total, train.data[[name]], sum)
    pool <- effects[groups == "(pooled)"]
    unseen <- if (length(pool)) pool[1] else weighted.mean(effects, passengers)
    known <- effects[match(rows[[name]], replace(names(groups), passengers == 0, NA))]
    shift <- shift + ifelse(is.na(known), unseen, known)
    rows[[name]] <- fitted[1]
  }
  log.odds(rows) + shift
}

# The models -------------------------------------------------------------------

for (model in models) {
  test.data[[model]] <- predict.test(
    if (model == "survey") {
      with(train.data, fit.rate("Survey", train.data, svylkg / svy, svy))
    } else {
      algorithm.1(train.data)
    }
  )
}
compared <- models

# ADD YOUR MODEL HERE. Fit it to train.data alone. Put its scores in a column of
# test.data, with higher meaning riskier, and add that column's name to compared:
# nolint start: commented_code_linter.
#   fit <- glm(cbind(svylkg, svy - svylkg) ~ gender + age, binomial, train.data)
#   test.data$mine <- predict(fit, test.data)
#   compared <- c(compared, "mine")
# nolint end

# Gain curves ------------------------------------------------------------------

# The corners of the curve. Tied scores are taken together, in a straight line.
gain.curve <- function(score, finds, among) {
  sums <- rowsum(cbind(among, finds), rank(-score, ties.method = "min"))
  sums <- sums[rowSums(sums) > 0, , drop = FALSE]
  list(
    x = c(0, cumsum(sums[, 1])) / sum(among),
    y = c(0, cumsum(sums[, 2])) / sum(finds)
  )
}

area <- function(curve) {
  sum(diff(curve$x) * (head(curve$y, -1) + curve$y[-1]) / 2)
}

proxies <- list(interceptions = c("szrscrn", "total"), survey = c("svylkg", "svy"))
proxies <- Filter(function(columns) sum(test.data[[columns[1]]]) > 0, proxies)
if (!length(proxies)) stop("The test data has no finds.")
curves <- lapply(proxies, function(columns) {
  lapply(test.data[compared], gain.curve, test.data[[columns[1]]], test.data[[columns[2]]])
})

comparison <- do.call(rbind, lapply(names(curves), function(proxy) {
  do.call(rbind, Map(function(model, curve) {
    captured <- approx(curve$x, curve$y, screen.rates, ties = "ordered")$y
    data.frame(model, proxy, screen_rate = screen.rates, captured, auc = area(curve))
  }, compared, curves[[proxy]]))
}))

# Outputs ----------------------------------------------------------------------

for (folder in c("output_data", "plots")) dir.create(folder, showWarnings = FALSE)

# These describe a comparison made by rprof, which the files below replace.
unlink(file.path(
  "output_data",
  c("gain_curves.csv", "model_candidates.csv", "records/compare.json")
))

# The apostrophe stops Excel from running a code as a formula.
write.output <- function(table, file) {
  for (name in intersect(names(table), categories)) {
    levels(table[[name]]) <- sub("^('*[-=+@])", "'\\1", levels(table[[name]]))
  }
  write.csv(table, file.path("output_data", file), row.names = FALSE)
}

write.output(comparison, "model_comparison.csv")
# In full, since rounding would make or break ties.
scores <- lapply(test.data[compared], sprintf, fmt = "%.17g")
write.output(
  data.frame(test.data[characteristics], scores, check.names = FALSE),
  "r_test_scores.csv"
)
settings <- vapply(mget(setting.names), paste, "", collapse = ",")
write.output(
  data.frame(setting = setting.names, value = settings),
  "r_compare_settings.csv"
)

jpeg("plots/model_effectiveness.jpg", 10, 5, "in", quality = 92, res = 150)
par(mfrow = c(1, 2), las = 1)
colours <- palette.colors(length(compared), recycle = TRUE)
for (proxy in names(curves)) {
  plot(
    0:1, 0:1, "l",
    lty = 2, col = "grey", main = paste("By", proxy),
    xlab = "Share of passengers screened", ylab = "Share of non-compliance captured"
  )
  invisible(Map(lines, curves[[proxy]], col = colours, lwd = 1.5))
  legend("bottomright", compared, col = colours, lwd = 1.5, bty = "n")
}
invisible(dev.off())

cat("\n")
print(comparison, digits = 3, row.names = FALSE)
