# From Python's description of a model to a data frame, formula and contrasts.
# Users' text is only ever data or a symbol here. Nothing is parsed.

# `columns` starts with the response and the weights. `groups` gives, for each
# fixed factor, the group that each of its levels is fitted in. `random` gives
# each random term's grouping, and `withheld` the levels of it whose effects are hidden.
describe_model <- function(columns, formula, random, withheld, groups) {
  # The names that read.csv would give, so that predict() works on such a table.
  safe <- setNames(make.names(names(columns), unique = TRUE), names(columns))
  data <- list2DF(setNames(columns, safe))
  names(groups) <- safe[names(groups)]
  factors <- data[names(groups)]
  joined <- vapply(groups, anyDuplicated, integer(1)) > 0
  model <- list(
    data = data,
    symbols = lapply(safe, as.name),
    contrasts = if (any(joined)) Map(shared_contrasts, factors, groups)[joined],
    pooling = Map(function(x, g) setNames(as.character(g), levels(x)), factors, groups)
  )
  groupings <- lapply(random, filled_in, model)
  labels <- vapply(groupings, deparse1, character(1))
  model$groupings <- setNames(groupings, labels)
  model$random <- unname(labels)
  model$withheld <- setNames(withheld, labels[names(withheld)])
  # A saved model carries its formula's environment, so that must be the global one.
  model$formula <- eval(filled_in(formula, model), globalenv())
  model
}

# Python marks the places for columns and contrasts in a call as bquote() expects.
filled_in <- function(call, model) {
  places <- list(column = function(name) model$symbols[[name]], contrasts = model$contrasts)
  do.call(bquote, list(call, places))
}

# Levels of one group share a column, so predict() still takes the original codes.
shared_contrasts <- function(x, group) {
  contrasts <- contr.treatment(levels(group))[as.integer(group), , drop = FALSE]
  rownames(contrasts) <- levels(x)
  contrasts
}

# The call that an R user would have typed, for summary() and update().
model_call <- function(fitter, model) {
  call <- call(
    fitter,
    formula = model$formula, data = quote(cohorts), family = quote(binomial),
    weights = model$symbols[[2]]
  )
  call$contrasts <- model$contrasts
  call
}

# One estimate for each column that Python expects, with NaN for a redundant one.
coefficient_table <- function(estimate, variance) {
  std_error <- replace(estimate, !is.na(estimate), sqrt(variance))
  list(
    estimate = replace(unname(estimate), is.na(estimate), NaN),
    std_error = replace(unname(std_error), is.na(estimate), NaN)
  )
}
