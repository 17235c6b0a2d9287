# For study.py: reads the cohort in this folder, says so, and runs five folds of cv.glmnet on so many cores.
suppressMessages({
  library(glmnet)
  library(survival)
})
genes <- t(as.matrix(read.csv("expression.csv", row.names = 1)))
outcome <- with(read.csv("clinical.csv"), Surv(time, event))
cat("ready\n")
flush(stdout())

set.seed(1)
home <- sample(rep_len(1:5, nrow(genes)))
tested <- function(fold) {
  test <- home == fold
  fit <- cv.glmnet(genes[!test, ], outcome[!test], family = "cox", alpha = 0.5, nfolds = 5)
  Cindex(predict(fit, genes[test, ], s = "lambda.min"), outcome[test])
}
found <- parallel::mclapply(1:5, tested, mc.cores = as.integer(commandArgs(TRUE)[1]), mc.preschedule = FALSE)
message(sprintf("C-index %.3f", mean(vapply(found, identity, 0))))
