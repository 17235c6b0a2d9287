# Makes comparable_patients.tsv and comparable.tsv: Rscript comparable.R
# Simulated patients with batches, late entry and competing events, and what R finds in them.
suppressMessages({library(survival); library(cmprsk); library(riskRegression); library(prodlim)})
set.seed(1)
n <- 150
d <- data.frame(sample = sprintf("p%03d", 1:n), score = round(rnorm(n), 2), age = round(rnorm(n), 2),
                batch = sample(c("a", "b", "c"), n, TRUE))
own <- rexp(n, 0.12 * exp(0.7 * d$score + 0.6 * (d$batch == "a")))
other <- rexp(n, 0.08 * exp(0.9 * d$age))
d$exact <- round(pmin(own, other, runif(n, 1, 14)), 5) + 0.01
d$time <- ceiling(4 * d$exact) / 4 # with ties
d$event <- as.numeric(abs(own + 0.01 - d$exact) < 1e-4)
d$competing <- as.numeric(abs(other + 0.01 - d$exact) < 1e-4)
d$entry <- floor(4 * d$exact * runif(n, 0, 0.9)) / 4 * (runif(n) < 0.7)
write.table(d, "comparable_patients.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
d$status <- d$event + 2 * d$competing
d$state <- factor(d$status)
d$high <- as.numeric(d$score > 0)
d$third <- findInterval(d$score, c(-0.5, 0.5))
d$risk <- plogis(d$score - 0.5)
years <- 4.1

sink("comparable.tsv")
say <- function(name, values) cat(sprintf("%s\t%.12g\n", name, unlist(values)), sep = "")
cat("name\tvalue\n")

late <- Surv(entry, time, event) ~ score + age + strata(batch)
fit <- coxph(late, d, ties = "breslow")
say("breslow", c(coef(fit), fit$loglik[2], solve(fit$var)))
say("residuals", head(residuals(fit), 10))
fit <- coxph(late, d)
say("efron", t(exp(cbind(coef(fit), confint.default(fit)))))
say("zph", cox.zph(fit)$table[, "p"])
found <- concordance(Surv(entry, time, event) ~ score + strata(batch), d, reverse = TRUE)
say("c_index", found$concordance)
say("c_index_across_batches", concordance(Surv(entry, time, event) ~ score, d, reverse = TRUE)$concordance)
say("logrank", survdiff(Surv(time, event) ~ third + strata(batch), d)$pvalue)
fit <- coxph(Surv(entry, exact, event) ~ factor(third) + strata(batch), d) # with no ties, its score test
say("logrank_late", summary(fit)$sctest["pvalue"])

curve <- survfit(Surv(entry, time, event) ~ 1, d, conf.type = "log-log")
say("late_survival", summary(curve, years)[c("surv", "lower", "upper")])
say("late_at_risk", summary(curve, c(1, 2, 4))$n.risk)
say("late_follow_up", median(survfit(Surv(entry, time, status == 0) ~ 1, d)))
say("late_incidence", summary(survfit(Surv(entry, time, state) ~ 1, d, id = sample), years)$pstate[1:2])
say("incidence", timepoints(cuminc(d$time, d$status), years)$est[1])
say("incidence_error", summary(survfit(Surv(time, state) ~ 1, d), years)$std.err[2])

scored <- Score(list(m = d$risk), Hist(time, status) ~ 1, d, times = years, null.model = FALSE, se.fit = FALSE)
say("auc", scored$AUC$score$AUC)
say("brier", scored$Brier$score$Brier)
grid <- seq(0, years, length.out = 51)
scored <- Score(list(m = outer(d$risk, grid / years)), Hist(time, status) ~ 1, d, times = grid, metrics = "brier",
                null.model = FALSE, se.fit = FALSE)$Brier$score$Brier
say("integrated_brier", mean(head(scored, -1) + tail(scored, -1)) / 2)
treated <- d$risk >= 0.3
risk <- timepoints(cuminc(d$time[treated], d$status[treated]), years)$est[1]
say("net_benefit", mean(treated) * (risk - (1 - risk) * 0.3 / 0.7))

new <- data.frame(score = c(-1, 0.2, 1.5), age = c(1.5, 0, -1))
fit <- coxph(Surv(entry, time, event) ~ score, d, ties = "breslow")
say("curve", summary(survfit(fit, new, conf.type = "log-log"), years)[c("surv", "lower", "upper")])
fit <- coxph(list(Surv(entry, time, state) ~ score, 1:3 ~ age), d, id = sample, ties = "breslow")
say("both_models", summary(survfit(fit, new), years)$pstate[1, , 1:2])
fit <- CSC(Hist(exact, status) ~ score, d, ties = "breslow")
found <- predict(fit, new, times = years, cause = 1, se = TRUE, product.limit = FALSE)
say("curve_incidence", found$absRisk)
say("curve_incidence_error", found$absRisk.se)
