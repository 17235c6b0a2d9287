# Makes the tables beside it, with affy 1.76: Rscript rma.R REAL_DATA
suppressMessages(library(affy))
save <- function(values, file) write.table(round(values, 6), file, sep = "\t", quote = FALSE)

# Simulated chips of 30 x 24 cells. Probe set k has k %% 12 + 1 perfect matches, which follow on in the even
# rows, except that the last one starts on the last probe of the one before.
set.seed(1)
sizes <- 1:48 %% 12 + 1
cells <- which((0:719 %/% 30) %% 2 == 0)
ends <- cumsum(sizes) - (1:48 == 48)
layout <- new.env()
signal <- matrix(0, 720, 6, dimnames = list(NULL, paste0("S", 1:6)))
for (k in 1:48) {
  pm <- cells[ends[k] - sizes[k] + seq_len(sizes[k])]
  layout[[paste0(k, "_at")]] <- cbind(pm = pm, mm = pm + 30)
  signal[pm, ] <- 2^outer(rnorm(sizes[k], runif(1, 3, 11)), rnorm(6, 0, 0.7), "+")
}
noisy <- signal * 2^rnorm(720 * 6, 0, 0.3) + rnorm(720 * 6, 90, 15)
chips <- pmin(round(sweep(noisy, 2, runif(6, 0.6, 1.6), "*")), 6000) # ties, and saturation
batch <- new("AffyBatch", exprs = chips, cdfName = "layout", nrow = 24, ncol = 30)
write.table(chips, "simulated_chips.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
save(exprs(rma(batch, verbose = FALSE)), "simulated_rma.tsv")

data <- commandArgs(TRUE)[1]
load(file.path(data, "annotation/hgu133ahsentrezgcdf.rda"))
files <- Sys.glob(file.path(data, "chips/hgu133a/*.CEL.gz"))
real <- exprs(rma(ReadAffy(filenames = files, cdfname = "hgu133ahsentrezgcdf"), verbose = FALSE))
save(real[seq(1, nrow(real), 400), ], "hgu133a_rma.tsv")
