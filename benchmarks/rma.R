# The peer of chips.py's RMA: Rscript rma.R OUTPUT LAYOUT.rda FILE...
# Writes affy's expression as a table, and prints its seconds. affy has no threads.
suppressMessages(library(affy))
arguments <- commandArgs(TRUE)
seconds <- system.time({
  load(arguments[2])
  chips <- ReadAffy(filenames = arguments[-(1:2)], cdfname = sub("[.]rda$", "", basename(arguments[2])))
  values <- exprs(rma(chips, verbose = FALSE))
})
write.table(values, arguments[1], sep = "\t", quote = FALSE)
cat(seconds[["elapsed"]], "\n")
