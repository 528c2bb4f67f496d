# R's kohonen package on the two maps. It takes the folder of arrays and the workloads, and prints a line of
# workload, name and milliseconds for each. Its batch mode uses every core, and its online mode cannot.
library(kohonen)

load <- function(name, columns) {
  path <- file.path(commandArgs(TRUE)[1], paste0(name, ".f32"))
  matrix(readBin(path, "double", file.size(path) / 4, size = 4), ncol = columns, byrow = TRUE)
}

measure <- function(name, columns, mode, epochs) {
  rows <- load(paste0(name, "-rows"), columns)
  grid <- somgrid(40, 40, "rectangular", neighbourhood.fct = "gaussian")
  start <- load(paste0(name, "-start"), columns)
  seconds <- system.time(
    map <- som(rows, grid, rlen = epochs, alpha = c(0.5, 0.01), radius = c(10, 1), init = start, mode = mode)
  )[["elapsed"]]
  error <- mean(sqrt(rowSums((rows - getCodes(map)[map$unit.classif, ])^2)))
  stopifnot(abs(error / load(paste0(name, "-error"), 1)[1] - 1) < 0.2)
  cat(sprintf("som-%s\tR kohonen %s\t%f\n", name, packageVersion("kohonen"), 1000 * seconds))
}

if ("som-online" %in% commandArgs(TRUE)) measure("online", 40, "online", 1)
if ("som-batch" %in% commandArgs(TRUE)) measure("batch", 16, "pbatch", 10)
