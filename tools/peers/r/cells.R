# FlowSOM's steps with R's kohonen package: compensation, asinh, an online map of 10×10 for 10 epochs, and average linkage.
# It takes the folder of the benchmark's FCS files, the number of clusters, and the table to write.
library(kohonen)
arguments <- commandArgs(TRUE)

# This reads only what the benchmark writes: little-endian floats, and no escaped delimiter.
read_cells <- function(path) {
  input <- file(path, "rb")
  on.exit(close(input))
  text_end <- as.integer(substr(readChar(input, 58, useBytes = TRUE), 19, 26))
  fields <- strsplit(readChar(input, text_end - 57, useBytes = TRUE), "|", fixed = TRUE)[[1]][-1]
  keywords <- setNames(fields[c(FALSE, TRUE)], fields[c(TRUE, FALSE)])
  channels <- keywords[sprintf("$P%dN", seq_len(as.integer(keywords["$PAR"])))]
  values <- readBin(input, "double", length(channels) * as.integer(keywords["$TOT"]), size = 4, endian = "little")
  cells <- matrix(values, ncol = length(channels), byrow = TRUE, dimnames = list(NULL, channels))
  spillover <- strsplit(keywords["$SPILLOVER"], ",")[[1]]
  stains <- 1 + seq_len(as.integer(spillover[1]))
  asinh(cells[, spillover[stains]] %*% solve(matrix(as.numeric(spillover[-c(1, stains)]), length(stains), byrow = TRUE)) / 150)
}

paths <- list.files(arguments[1], full.names = TRUE)
samples <- lapply(paths, read_cells)
set.seed(1)
map <- som(do.call(rbind, samples), somgrid(10, 10, "rectangular"), rlen = 10, mode = "online")
clusters <- cutree(hclust(dist(getCodes(map)), "average"), as.integer(arguments[2]))
counts <- table(file = rep(paths, sapply(samples, nrow)), cluster = factor(clusters)[map$unit.classif])
write.csv(as.data.frame(counts, responseName = "rows"), arguments[3], row.names = FALSE)
