# Fixed effects only, through base R's glm.

fit_glm <- function(id, ...) {
  model <- describe_model(...)
  call <- model_call("glm", model)
  call$control <- quote(list(epsilon = 1e-10, maxit = 100))
  fit <- eval(call, list(cohorts = model$data), globalenv())
  if (!fit$converged) stop("glm did not converge in 100 iterations")
  models[[id]] <- list(fit = fit, pooling = model$pooling)
  c(
    coefficient_table(coef(fit), diag(vcov(fit, complete = FALSE))),
    list(deviance = fit$deviance, evaluations = as.double(fit$iter))
  )
}
