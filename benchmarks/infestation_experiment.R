# The paper's experiment (section 2.4.1) as a plain loop over glm.
#
#   Rscript infestation_experiment.R [replicates]

replicates <- as.integer(c(commandArgs(TRUE), 1000)[[1]])
set.seed(1)
alpha <- c(-9.2, -8.1, -6.9, -5.8, -4.6, -3.5, -2.3, -1)
grid <- expand.grid(alpha = alpha, sigma = c(0, 0.5, 1, 2), p_censored = NA, std_error = NA)
n <- rep(600, 100)

for (i in seq_len(nrow(grid))) {
  estimate <- failures <- numeric(replicates)
  for (r in seq_len(replicates)) {
    p <- 1 - exp(-exp(rnorm(length(n), grid$alpha[[i]], grid$sigma[[i]])))
    failed <- rbinom(length(n), 1, 1 - (1 - p)^n)
    fit <- suppressWarnings(glm(failed ~ 1 + offset(log(n)), family = binomial("cloglog")))
    estimate[[r]] <- 1 - exp(-exp(coef(fit)))
    failures[[r]] <- sum(failed)
  }
  usable <- estimate[failures < length(n)]
  grid$p_censored[[i]] <- mean(usable)
  grid$std_error[[i]] <- sd(usable) / sqrt(length(usable))
}
write.csv(grid, "experiment_in_r.csv", row.names = FALSE)
