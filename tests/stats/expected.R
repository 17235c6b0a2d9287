# Makes expected.tsv: Rscript expected.R > expected.tsv. The patients are those of survival_cohorts.known_to_r.
suppressMessages({library(survival); library(riskRegression)})
say <- function(name, values) cat(sprintf("%s\t%.12g\n", name, unlist(values)), sep = "")
cat("name\tvalue\n")

i <- 1:60
d <- data.frame(time = (i * 37) %% 23 + 1, event = as.numeric((i * 7) %% 5 < 3), age = 40 + (i * 11) %% 31,
                other = (i * 13) %% 17, w = 1 + (i %% 3 == 0), study = as.numeric(i %% 7 < 3),
                grade = factor(c("b", "a", "b", "c")[i %% 4 + 1], c("b", "a", "c")))
d$score <- (i * 5) %% 13 - d$time %/% 3
d$high <- as.numeric(d$score > 2)
d$risk <- plogis(d$score / 4 - 1)
years <- 10.5

c_index <- concordance(Surv(time, event) ~ score, d, reverse = TRUE)
C <- c_index$concordance
say("c_index", plogis(qlogis(C) + c(0, -1, 1) * qnorm(0.975) * sqrt(c_index$var) / (C * (1 - C))))
say("c_index_error", sqrt(c_index$var))
both <- concordance(coxph(Surv(time, event) ~ score, d, init = 1, iter.max = 0),
                    coxph(Surv(time, event) ~ other, d, init = 1, iter.max = 0))
say("paired_error", sqrt(c(1, -1) %*% both$var %*% c(1, -1)))

ratios <- function(fit) t(exp(cbind(coef(fit), confint.default(fit))))
groups <- coxph(Surv(time, event) ~ high, d)
say("hazard_ratio", ratios(groups))
say("proportional_hazards_p", cox.zph(groups)$table[1, "p"])
say("logrank_p", survdiff(Surv(time, event) ~ high, d)$pvalue)
say("adjusted_hazard_ratio", ratios(coxph(Surv(time, event) ~ high + age + other, d))[, 1])

for (name in c("cox", "stratified")) {
  strata <- if (name == "cox") "" else "+ strata(study)"
  fit <- coxph(as.formula(paste("Surv(time, event) ~ scale(score) + scale(age) + grade", strata)), d)
  say(paste0(name, "_ratios"), ratios(fit))
  say(paste0(name, "_p"), summary(fit)$coefficients[, 5])
  say(paste0(name, "_zph"), cox.zph(fit)$table[c(1, 2, 3, 3, 4), "p"])
  say(paste0(name, "_alone"), ratios(coxph(as.formula(paste("Surv(time, event) ~ scale(score)", strata)), d)))
}
classes <- glm(time <= years ~ scale(score) + scale(age) + grade, binomial, d, epsilon = 1e-14)
say("logistic_ratios", ratios(classes)[, -1])

say("weighted_survival", summary(survfit(Surv(time, event) ~ high, d, weights = w), years)$surv)
many <- d[rep(i, d$w), ]
many$y <- as.numeric(many$time <= years & many$event == 1)
many$known <- drop(rttright(Surv(time, event) ~ 1, many, times = years))
many$known <- many$known / mean(many$known)
say("brier", mean(many$known * (many$y - many$risk)^2))
say("calibration_slope", coef(glm(y ~ qlogis(risk), quasibinomial, many, weights = known))[2])
say("observed_over_expected", sum(many$known * many$y) / sum(many$risk))
say("auc", concordance(y ~ score, many[many$known > 0, ], weights = known)$concordance)

curves <- survfit(Surv(time, event) ~ high, d, conf.type = "log-log")
say("at_risk", summary(curves, seq(0, 20, 5))$n.risk)
say("high_risk_curve", summary(curves[2], 10)[c("surv", "lower", "upper")])
say("median_years", median(survfit(Surv(time, event) ~ 1, d)))
say("median_follow_up", median(survfit(Surv(time, 1 - event) ~ 1, d)))
say("age_quartiles", quantile(d$age, c(0.5, 0.25, 0.75)))

scored <- Score(list(m = d$risk), Hist(time, event) ~ 1, d, times = years, metrics = "auc", plots = "roc",
                null.model = FALSE, se.fit = FALSE)
say("roc_area", scored$AUC$score$AUC)
say("roc_false_positive_rate", scored$ROC$plotframe$FPR)
say("roc_sensitivity", scored$ROC$plotframe$TPR)

# Vickers and others' net benefit for censored data, from the Kaplan-Meier estimate of those treated
benefit <- function(threshold, treated) {
  free <- summary(survfit(Surv(time, event) ~ 1, d[treated, ]), years)$surv
  mean(treated) * (1 - free - free * threshold / (1 - threshold))
}
say("net_benefit", sapply(c(0.1, 0.3, 0.55), function(threshold) benefit(threshold, d$risk >= threshold)))
say("net_benefit_of_all", sapply(c(0.1, 0.3, 0.55), benefit, treated = i > 0))

say("wilson", c(0.7, prop.test(7, 10, correct = FALSE)$conf.int))
