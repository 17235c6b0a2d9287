# Simulates counts, and stores DESeq2's numbers for them. Run it in this folder (made with DESeq2 1.38.3).
suppressMessages(library(DESeq2))
set.seed(1)
means <- 2^runif(1400, 0, 11)
counts <- matrix(rnbinom(1400 * 16, mu = outer(means, 2^runif(16, -1.5, 1.5)), size = 1 / (0.2 + 3 / means)), 1400,
                 dimnames = list(sprintf("ENSG%011d.3", 1:1400), sprintf("S%d", 1:16)))
write.csv(counts, gzfile("simulated_counts.csv.gz"), quote = FALSE)

as_dataset <- function(x) DESeqDataSetFromMatrix(x, data.frame(row.names = colnames(x)), ~1)
kept <- counts[rowSums(counts[, 1:12] >= 10) >= 2, ]
training <- estimateSizeFactors(as_dataset(kept[, 1:12]))
means <- exp(rowMeans(log(kept[, 1:12])))
# Given geometric means, DESeq2 scales the factors to a product of 1. That is undone, to keep the training scale.
factors <- estimateSizeFactorsForMatrix(kept, geoMeans = means)
factors <- factors * sizeFactors(training)[1] / factors[1]
shown <- seq(1, nrow(kept), 40)
numbers <- rbind(
  size_factor = factors,
  positive_counts = c(sizeFactors(estimateSizeFactors(
    as_dataset(kept[, 1:12] * (row(kept) %% 12 + 1 != col(kept))[, 1:12]), type = "poscounts")), rep(NA, 4)),
  cbind(assay(vst(training))[shown, ], matrix(NA, length(shown), 4))
)
write.csv(signif(numbers, 7), "deseq2.csv", quote = FALSE)
