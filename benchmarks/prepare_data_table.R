# The joins that rprof prepare does, as a plain data.table script. It checks
# nothing, and makes no reconciliation, summaries or route changes.

library(data.table)
setDTthreads(0)

characteristics <- c("flt", "origin", "gender", "age")
keys <- c("port", characteristics, "year", "month")
counts <- c("total", "szrscrn", "svyscrn", "lkgscrn", "svyexit", "lkgexit")
raw <- function(name, ...) fread(file.path("raw_data", paste0(name, ".csv")), na.strings = "", ...)
starts <- 12L * c(2015L, 2018L, 2019L) + 7L
window_of <- function(year, month) findInterval(12L * year + month, starts)

# nolint start: object_usage_linter. These names are columns.
people <- function(table) {
  setnames(table, c("Port", "Flightnumber", "Citizenship", "Gender", "Age", "Year", "Month"), keys)
  table[, flt := sub("^(..) ?0*", "\\1", toupper(flt))]
  table[, `:=`(gender = substr(gender, 1, 1), age = suppressWarnings(as.integer(age)))]
  table[age %between% c(1, 100) & !is.na(origin) & window_of(year, month) %in% 1:2]
}
# nolint end

volumes <- raw("volumes")
setnames(volumes, c("year", "month", "port", "flt", "origin", "age", "gender", "total"))
volumes <- volumes[age %between% c(1, 100) & window_of(year, month) %between% c(1, 2)]
finds <- people(raw("interceptions"))[Risk == "High-Risk" & Declaration != "Declared"]
finds <- finds[flt %in% unique(volumes$flt), .(szrscrn = .N), by = keys]
survey <- people(raw("survey"))[, exit := as.integer(Channel == "Exit")]
survey[, `:=`(svyscrn = 1L - exit, lkgscrn = NC * (1L - exit), svyexit = exit, lkgexit = NC * exit)]
survey <- survey[, lapply(.SD, sum), by = keys, .SDcols = counts[3:6]]
channels <- raw("channels")[, Month := match(Month, month.abb)]

monthly <- rbindlist(list(volumes, finds, survey), fill = TRUE)
setnafill(monthly, fill = 0L, cols = counts)
monthly <- monthly[, lapply(.SD, sum), keyby = keys, .SDcols = counts]
monthly[, `:=`(svy = svyscrn + svyexit, svylkg = lkgscrn + lkgexit)]

for (code in unique(monthly$port)) {
  dir.create(folder <- file.path("other", code, "input_data"), FALSE, TRUE)
  write <- function(table, name) fwrite(table, file.path(folder, paste0(name, ".csv")))
  rows <- monthly[.(code), !"port"]
  write(rows, "monthly_data")
  window <- window_of(rows$year, rows$month)
  for (i in 1:2) {
    part <- rows[window == i]
    name <- c("train", "test")[i]
    sums <- part[, lapply(.SD, sum), by = characteristics, .SDcols = c(counts, "svy", "svylkg")]
    write(sums, paste0(name, "_data"))
    by <- c("year", "month", "flt", "origin")
    write(part[svy > 0, lapply(.SD, sum), by, .SDcols = svyscrn:svylkg], paste0(name, "_survey"))
  }
  write(part[total > 0, .(year, month, port = code, flt, origin, age, gender, total)], "vol_data")
  write(channels[Airport == code & window_of(Year, Month) == 1], "MAPS_totals")
  write(channels[Airport == code & window_of(Year, Month) %in% 1:2], "monthly_channels")
}
