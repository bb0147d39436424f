# The screening load by weekday and hour: chapter 5 and section 8.2 of Page et
# al. (2022), "Advanced Profiling", CEBRA project 190810.
#
# This is a reconstruction from the report, not the department's own script.
# Run it in the port's folder, after profile_generation.R or rprof generate:
#
#   Rscript determine_cutoff.R screenrate=0.1,0.25

screenrate <- 0.1 # one share of passengers, or several

for (argument in commandArgs(trailingOnly = TRUE)) {
  if (!startsWith(argument, "screenrate=")) stop("Unknown setting: ", argument)
  screenrate <- as.numeric(strsplit(sub(".*=", "", argument), ",")[[1]])
}
stopifnot(screenrate > 0, screenrate <= 1)

library(lme4)

# Inputs -----------------------------------------------------------------------

# Names are in lower case. "NA" is a code (Namibia), not a missing value.
read.input <- function(file) {
  table <- read.csv(
    file.path("input_data", file),
    colClasses = "factor", na.strings = character(), encoding = "UTF-8", check.names = FALSE
  )
  setNames(table, tolower(make.names(sub("^\ufeff", "", names(table)))))
}
as.number <- function(x) suppressWarnings(as.numeric(levels(x)))[x]

# The spellings that profile_generation.R gives its levels.
as.code <- function(x, name = "") {
  x <- as.factor(x)
  codes <- toupper(trimws(gsub("\\s+", " ", sub("[. ]+$", "", levels(x)))))
  codes <- sub("^'('*[-=+@])", "\\1", codes)
  if (name == "flt") {
    carrier <- "^(?|([A-Z]{2,3}) ?|([A-Z][1-9]|[1-9][A-Z])(?: |(?=[0-9]{3})))"
    codes <- sub(paste0(carrier, "0*([0-9]+[A-Z]?)$"), "\\1\\2", codes, perl = TRUE)
  }
  if (name == "gender") codes <- sub("^(F)EMALE$|^(M)ALE$", "\\1\\2", codes)
  codes[x]
}

pooling <- NULL
load("models/glm_approach_rate.Rdata")
model <- glm.approach.rate
volumes <- read.input("vol_data.csv")
schedule <- read.input("sad_all.csv")

if (nlevels(volumes$port) > 1) stop("vol_data.csv has several ports.")
if (!is.null(schedule$port) && !is.null(volumes$port)) {
  schedule <- schedule[as.code(schedule$port) == as.code(volumes$port[1]), ]
}
names(volumes)[names(volumes) == "citizenship"] <- "origin"
flight <- as.code(volumes$flt, "flt")
month <- 12 * as.number(volumes$yr) + as.number(volumes$mth) - 1
passengers <- as.number(volumes$total)

# Risk -------------------------------------------------------------------------

# An unseen random level has no effect. An unseen fixed level scores as glm's
# pool, or else as the passenger-weighted mean of the seen levels.
predict.log.odds <- function(model, volumes) {
  training <- model.frame(model)
  variables <- all.vars(formula(model)[[3]])
  data <- data.frame(lapply(setNames(nm = variables), function(name) {
    column <- volumes[[tolower(name)]]
    if (is.numeric(training[[name]])) as.number(column) else as.code(column, name)
  }))
  log.odds <- function(rows) unname(predict(model, rows, allow.new.levels = TRUE))

  shift <- numeric(nrow(data))
  for (name in attr(terms(model), "term.labels")) {
    if (is.numeric(training[[name]])) next
    weight <- tapply(weights(model, "prior"), training[[name]], sum)
    probe <- training[rep(1, length(weight)), ]
    probe[[name]] <- names(weight)
    effect <- log.odds(probe) - log.odds(probe)[1]
    pooled <- which(pooling[[name]][names(weight)] == "(pooled)")
    typical <- if (length(pooled)) effect[pooled[1]] else weighted.mean(effect, weight)
    unseen <- !data[[name]] %in% names(weight)
    shift <- shift + unseen * typical
    data[[name]][unseen] <- names(weight)[1]
  }
  log.odds(data) + shift
}

log.odds <- predict.log.odds(model, volumes)
ranking <- order(log.odds, decreasing = TRUE)
ranked <- c(log.odds[ranking], -Inf)
running <- cumsum(passengers[ranking])
ends.a.tie <- -diff(ranked) > 1e-9 & running > 0

# Scheduled arrivals -----------------------------------------------------------

day.names <- c("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
calendar <- do.call(rbind, lapply(sort(unique(month)), function(m) {
  first <- as.Date(ISOdate(m %/% 12, m %% 12 + 1, 1))
  days <- seq(first, seq(first, by = "month", length.out = 2)[2] - 1, by = "day")
  data.frame(month = m, date = format(days), day = as.integer(format(days, "%u")))
}))

eta <- as.numeric(sub(":", "", schedule$eta))
number <- sub("^0+", "", schedule$flt)
services <- data.frame(
  flt = as.code(paste0(schedule$carr, number), "flt"),
  month = 12 * as.number(schedule$yr) + as.number(schedule$mth) - 1,
  airport = as.code(schedule$citizenship),
  hour = eta %/% 100 + (eta %% 100 >= 30),
  seats = if (is.null(schedule$seatsin)) NA else as.number(schedule$seatsin)
)
if (!is.null(schedule$date)) {
  services$date <- as.character(schedule$date)
} else if (!is.null(schedule$weekday)) {
  word <- tolower(schedule$weekday)
  by.name <- match(substr(sub("^[1-7]-", "", word), 1, 3), tolower(day.names))
  services$day <- ifelse(is.na(by.name), match(word, 1:7), by.name)
  if (anyNA(services$day)) stop("Not one weekday: ", word[is.na(services$day)][1])
}
has.weekdays <- any(c("date", "day") %in% names(services))
label <- function(day) {
  if (has.weekdays) paste0(day, "-", day.names[day]) else rep("average day", length(day))
}

# One row for each landing, with its share of that flight's month.
landings <- merge(services, calendar)
landings$weekday <- label(landings$day)
service <- paste(landings$flt, landings$month)
seats <- ifelse(landings$seats > 0, landings$seats, NA_real_)
seats <- ifelse(is.na(seats), ave(seats, service, FUN = function(x) mean(x, na.rm = TRUE)), seats)
seats[is.na(seats)] <- 1
days <- table(label(calendar$day))
share <- seats / ave(seats, service, FUN = sum) / as.vector(days[landings$weekday])

# The load at each rate --------------------------------------------------------

row.service <- paste(flight, month)
spread <- function(counts) {
  sums <- rowsum(counts, row.service)[, 1]
  share * ifelse(service %in% names(sums), sums[service], 0)
}
landings$passengers <- spread(passengers)

countries <- character()
if (file.exists("input_data/airports_countries.csv")) {
  airports <- read.input("airports_countries.csv")
  codes <- airports[[intersect(c("iata", "code", "airport"), names(airports))[1]]]
  countries <- setNames(as.character(airports$country), as.code(codes))
}

load.at <- function(rate) {
  fits <- ends.a.tie & running <= rate * sum(passengers) * (1 + 1e-12)
  if (!any(fits)) stop("The riskiest cohort alone exceeds a rate of ", rate)
  last <- max(which(fits))
  landings$screened <- spread(passengers * (log.odds >= ranked[last]))

  flights <- aggregate(cbind(passengers, screened) ~ weekday + hour + flt + airport, landings, sum)
  flights <- flights[flights$passengers > 0, ]
  flights$origin_country <- unname(countries[flights$airport])
  cell <- list(weekday = factor(flights$weekday, names(days)), hour = factor(flights$hour, 0:24))
  cells <- expand.grid(weekday = names(days), hour = 0:24)
  cells$passengers <- as.vector(tapply(flights$passengers, cell, sum, default = 0))
  cells$screened <- as.vector(tapply(flights$screened, cell, sum, default = 0))
  list(
    cutoffs = data.frame(
      screen_rate = rate,
      threshold = plogis(mean(ranked[last + 0:1])),
      screened_share = running[last] / sum(passengers),
      unscheduled_passengers = sum(passengers[!row.service %in% service]),
      made_by = "R"
    ),
    flight_load = cbind(screen_rate = rate, flights[order(-flights$screened), ]),
    screening_load = cbind(screen_rate = rate, cells)
  )
}
results <- do.call(Map, c(rbind, lapply(sort(unique(screenrate)), load.at)))

# Outputs ----------------------------------------------------------------------

# The apostrophe stops Excel from running a code as a formula.
as.inert <- function(x) sub("^('*[-=+@])", "'\\1", x)

dir.create("output_data", showWarnings = FALSE)
dir.create("plots", showWarnings = FALSE)
for (name in names(results)) {
  table <- rapply(results[[name]], as.inert, "character", how = "replace")
  write.csv(table, file.path("output_data", paste0(name, ".csv")), row.names = FALSE, na = "")
}

pdf("plots/screening_load.pdf", width = 1 + 4 * length(screenrate), height = 7)
print(lattice::levelplot(
  screened ~ weekday * hour | factor(screen_rate), results$screening_load,
  ylim = c(24.5, -0.5), xlab = NULL, layout = c(NA, 1),
  main = "Passengers to screen in each hour, by screening rate",
  col.regions = hcl.colors(150, "Oranges", rev = TRUE)[1:100], # light enough to read black on
  panel = function(x, y, z, subscripts, ...) {
    lattice::panel.levelplot(x, y, z, subscripts, ...)
    lattice::panel.text(x[subscripts], y[subscripts], round(z[subscripts]), cex = 0.7)
  }
))
invisible(dev.off())

if (!has.weekdays) cat("The schedule has no weekday or date, so there is one average day.\n")
print(results$cutoffs, row.names = FALSE)
