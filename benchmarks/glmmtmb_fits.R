# glmmTMB's time for the five fits alone, on the table that rprof generate wrote.

cohorts <- read.csv("output_data/full_train_data.csv", na.strings = "")
rates <- with(cohorts, list(
  list(svyscrn / svy, svy),
  list(szrscrn / screened, screened),
  list(lkgscrn / svyscrn, svyscrn),
  list(lkgexit / svyexit, svyexit),
  list(approach_rate, total)
))
invisible(loadNamespace("glmmTMB"))

seconds <- vapply(rates, function(pair) {
  data <- transform(cohorts, rate = pair[[1]], weight = pair[[2]])[pair[[2]] > 0, ]
  timing <- system.time(suppressWarnings(glmmTMB::glmmTMB(
    rate ~ gender + age + (1 | flt) + (1 | origin), data, binomial,
    weights = data$weight
  )))
  timing[["elapsed"]]
}, numeric(1))
cat("\n", sum(seconds), "\n")
