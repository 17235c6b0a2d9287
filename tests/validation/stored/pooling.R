# Writes pooling.tsv, with survival 3.5 and metafor 3.8. The patients are those of `known_to_r`, in four studies.
library(survival)
library(metafor)
i <- 1:60; time <- (i*37) %% 23 + 1; event <- (i*7) %% 5 < 3; study <- i %% 4
scores <- list(alike = (i*5) %% 13 - time %/% 3, unlike = (i*5) %% 13 - study^2 * time %/% 3)
rows <- lapply(names(scores), function(model) {
  score <- scores[[model]]
  fits <- lapply(0:3, function(s) concordance(Surv(time, event) ~ score, subset = study == s, reverse = TRUE))
  c_index <- sapply(fits, coef)
  error <- sqrt(sapply(fits, vcov)) / (c_index * (1 - c_index))
  fit <- rma(qlogis(c_index), sei = error, method = "REML", test = "adhoc", control = list(threshold = 1e-10))
  pooled <- predict(fit, transf = plogis)
  data.frame(
    model, cohort = c(0:3, "(pooled)"), c_index = c(c_index, pooled$pred),
    low = c(plogis(qlogis(c_index) - qnorm(0.975) * error), pooled$ci.lb),
    high = c(plogis(qlogis(c_index) + qnorm(0.975) * error), pooled$ci.ub),
    weight = c(weights(fit) / 100, NA), tau = c(rep(NA, 4), sqrt(fit$tau2)), i_squared = c(rep(NA, 4), fit$I2 / 100),
    new_low = c(rep(NA, 4), pooled$pi.lb), new_high = c(rep(NA, 4), pooled$pi.ub)
  )
})
write.table(format(do.call(rbind, rows), digits = 7, trim = TRUE, justify = "none"), "pooling.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
