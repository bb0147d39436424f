# The bridge's files are loaded together, and call one another.
for (file in Sys.glob("rprof/models/rbridge/*.R")) source(file)

folders <- c("r_scripts", "rprof", "benchmarks", ".ci")
files <- list.files(folders, "[.]R$", recursive = TRUE, full.names = TRUE)
lints <- do.call(c, lapply(files, lintr::lint))
for (lint in lints) print(lint)
cat("lintr:", length(lints), "problems in", length(files), "files\n")
quit(status = as.integer(length(lints) > 0))
