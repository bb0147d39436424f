# Reads a saved glmer or glm model as one effect for each level and slope.

import_model <- function(path) {
  saved <- new.env()
  load(path, saved)
  fits <- Filter(function(x) inherits(x, c("glmerMod", "glm")), as.list(saved))
  if ("glm.approach.rate" %in% names(fits)) fits <- fits["glm.approach.rate"]
  if (length(fits) != 1) stop("it must hold one glmer or glm model, or glm.approach.rate")
  fit <- fits[[1]]
  mixed <- inherits(fit, "glmerMod")
  bends <- setdiff(all.names(formula(fit)[[3]]), c(all.vars(formula(fit)), "+", "(", "|"))
  if (!is.null(saved$rprof.profile.id) && length(bends)) {
    stop("it is an adaptive model, which rprof reads from the profile.json that was saved with it")
  }
  frame <- droplevels(model.frame(fit))
  fixed <- fixed_terms(fit, frame, mixed)
  # Under na.exclude, the rows that were left out come back as NA.
  passengers <- as.double(na.omit(weights(fit, type = "prior")))
  by_level <- function(name) as.vector(tapply(passengers, frame[[name]], sum, default = 0))

  # Predictions give the effects, whatever contrasts the model was fitted with.
  reference <- frame[1, , drop = FALSE]
  numeric <- fixed[vapply(frame[fixed], is.numeric, logical(1))]
  reference[numeric] <- 0
  at <- function(name, values) {
    rows <- reference[rep(1, length(values)), , drop = FALSE]
    rows[[name]] <- values
    unname(if (mixed) predict(fit, rows, re.form = NA) else predict(fit, rows))
  }
  # Each level stays in its column's own type, which may be logical.
  values_of <- function(name) sort(unique(frame[[name]]))
  for (name in setdiff(fixed, numeric)) reference[[name]] <- values_of(name)[1]
  intercept <- at("(none)", 0)

  terms <- lapply(setNames(nm = fixed), function(name) {
    if (name %in% numeric) {
      return(list(slope = at(name, 1) - intercept, mean = weighted.mean(frame[[name]], passengers)))
    }
    levels <- as.character(values_of(name))
    pooled <- names(which(saved$pooling[[name]][levels] == "(pooled)"))
    effects <- at(name, values_of(name)) - intercept
    list(levels = levels, effects = effects, totals = by_level(name), pooled = pooled)
  })
  effects <- if (mixed) lme4::ranef(fit, condVar = FALSE)
  for (name in rev(names(effects))) {
    frame[[name]] <- fit@flist[[name]]
    terms <- c(setNames(list(list(
      levels = rownames(effects[[name]]), effects = effects[[name]][[1]], totals = by_level(name),
      sd = fit@theta[match(name, names(fit@cnms))]
    )), name), terms)
  }
  list(
    mixed = mixed, intercept = intercept, terms = terms,
    threshold = if (is.numeric(saved$threshold)) as.double(saved$threshold),
    log_odds = qlogis(as.vector(na.omit(fitted(fit)))), passengers = passengers
  )
}

fixed_terms <- function(fit, frame, mixed) {
  family <- family(fit)
  if (family$link != "logit") stop("its link is ", family$link, ", not logit")
  fixed <- gsub("`", "", attr(terms(fit), "term.labels"), fixed = TRUE)
  random <- if (mixed) names(fit@cnms)
  plain <- c(fixed, random) %in% intersect(all.vars(formula(fit)), names(frame))
  intercepts <- !mixed || all(vapply(fit@cnms, identical, logical(1), "(Intercept)"))
  once <- !anyDuplicated(c(fixed, random))
  if (!all(plain, intercepts, once, is.null(model.offset(frame)))) {
    stop("rprof takes only plain columns and (1 | column) terms, not ", deparse1(formula(fit)))
  }
  usable <- function(x) {
    is.null(dim(x)) && any(is.numeric(x), is.factor(x), is.character(x), is.logical(x))
  }
  for (name in fixed[!vapply(frame[fixed], usable, logical(1))]) {
    stop(name, " is a ", class(frame[[name]])[1], ", not a plain number or a category")
  }
  fixed
}
