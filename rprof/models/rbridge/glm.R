# Fixed effects only, through base R's glm.

fit_glm <- function(id, sparse, ...) {
  model <- describe_model(...)
  call <- model_call("glm", model)
  call$control <- quote(list(epsilon = 1e-10, maxit = 100))
  data <- list(cohorts = model$data)
  fit <- if (sparse) sparse_glm(call, data) else eval(call, data, globalenv())
  if (!fit$converged) stop("glm did not converge in 100 iterations")
  models[[id]] <- list(fit = fit, pooling = model$pooling)
  c(
    coefficient_table(coef(fit), diag(vcov(fit, complete = FALSE))),
    list(deviance = fit$deviance, evaluations = as.double(fit$iter))
  )
}

# What eval(call, data) would give, without glm's dense model matrix, which
# takes gigabytes at a large port. Its QR decomposition holds R, but not Q.
sparse_glm <- function(call, data) {
  frame <- eval(replace(call, "method", "model.frame"), data, globalenv())
  terms <- attr(frame, "terms")
  first_row <- model.matrix(terms, frame[1, ], call$contrasts)
  contrasts <- attr(first_row, "contrasts")
  xt <- transposed_model_matrix(frame[attr(terms, "term.labels")], call$contrasts)
  rownames(xt) <- colnames(first_row)
  control <- do.call(glm.control, eval(call$control))
  fit <- sparse_glm_fit(xt, frame[[1]], model.weights(frame), control)
  structure(class = c("glm", "lm"), c(fit, list(
    model = frame, call = call, formula = call$formula, terms = terms, data = data$cohorts,
    offset = NULL, control = control, method = "glm.fit", contrasts = contrasts,
    xlevels = .getXlevels(terms, frame)
  )))
}

transposed_model_matrix <- function(columns, contrasts) {
  blocks <- lapply(names(columns), function(name) {
    x <- columns[[name]]
    if (!is.factor(x)) {
      return(rbind(x))
    }
    coding <- if (is.null(contrasts[[name]])) contr.treatment(levels(x)) else contrasts[[name]]
    as(t(coding), "CsparseMatrix")[, as.integer(x), drop = FALSE]
  })
  blocks <- c(list(rbind(rep(1, nrow(columns)))), blocks)
  do.call(rbind, lapply(blocks, function(block) as(unname(block), "CsparseMatrix")))
}

# glm.fit's own iteration, start and stopping rule, on the normal equations.
sparse_glm_fit <- function(xt, y, prior, control) {
  family <- binomial()
  deviance_at <- function(mu) sum(family$dev.resids(y, mu, prior))
  # As in glm, a column that repeats earlier ones is the one to go.
  pivoting <- qr(cov2cor(as.matrix(Matrix::tcrossprod(xt))), tol = 1e-10)
  rank <- pivoting$rank
  kept <- seq_len(rank)
  labels <- rownames(xt)
  xt <- xt[pivoting$pivot, , drop = FALSE]
  beta <- numeric(nrow(xt))

  mu <- (prior * y + 0.5) / (prior + 1)
  eta <- family$linkfun(mu)
  deviance <- deviance_at(mu)
  for (iter in seq_len(control$maxit)) {
    slope <- family$mu.eta(eta)
    weights <- prior * slope^2 / family$variance(mu)
    weighted <- xt %*% Matrix::Diagonal(x = weights)
    information <- as.matrix(Matrix::tcrossprod(weighted, xt))
    root <- chol(information[kept, kept])
    right <- as.vector(weighted %*% (eta + (y - mu) / slope))[kept]
    beta[kept] <- backsolve(root, backsolve(root, right, transpose = TRUE))
    eta <- as.vector(Matrix::crossprod(xt, beta))
    mu <- family$linkinv(eta)
    previous <- deviance
    deviance <- deviance_at(mu)
    converged <- abs(deviance - previous) / (abs(deviance) + 0.1) < control$epsilon
    if (converged) break
  }

  r <- array(0, dim(information), dimnames(information))
  r[kept, ] <- backsolve(root, information[kept, , drop = FALSE], transpose = TRUE)
  r[lower.tri(r)] <- 0
  qr <- list(qr = r, rank = rank, qraux = 0 * beta, pivot = pivoting$pivot, tol = 1e-10)
  list(
    coefficients = setNames(replace(beta, -kept, NA)[order(pivoting$pivot)], labels),
    residuals = (y - mu) / family$mu.eta(eta), fitted.values = mu, R = r, rank = rank,
    qr = structure(qr, class = "qr"), family = family, linear.predictors = eta,
    deviance = deviance, aic = family$aic(y, 1, mu, prior, deviance) + 2 * rank,
    null.deviance = deviance_at(weighted.mean(y, prior)), iter = iter, weights = weights,
    prior.weights = prior, df.residual = length(y) - rank, df.null = length(y) - 1L, y = y,
    converged = converged, boundary = FALSE
  )
}
