# Control charts of the endpoint survey: chapter 7 and section 8.4 of Page et
# al. (2022), "Advanced Profiling", CEBRA project 190810.
#
# This is a reconstruction from the report, not the department's own script.
# Run it in the port's folder. Any setting below can be given as an argument:
#
#   Rscript update_alerts.R top=20 p_sigma=3

settings <- list(
  cusum_k = 0.25, # the CUSUM's slack, in standard deviations
  cusum_limit = 3, # its limits, likewise
  top = 50, # how many flights, and how many citizenships, get one
  p_sigma = 5, # the p chart's limits, in standard errors
  min_np = 5 # a p chart needs more finds a month than this
)

for (argument in commandArgs(trailingOnly = TRUE)) {
  name <- sub("=.*", "", argument)
  if (!name %in% names(settings)) stop("Unknown setting: ", argument)
  settings[[name]] <- as.numeric(sub(".*=", "", argument))
}
stopifnot(unlist(settings) >= 0, settings$top >= 1)

library(ggplot2)

# Inputs -----------------------------------------------------------------------

# Upper case without padding, so that "qf 008" is QF8.
tidy.code <- function(x, flight = FALSE) {
  spellings <- unique(x)
  codes <- toupper(trimws(gsub("\\s+", " ", sub("[. ]+$", "", spellings))))
  codes <- sub("^'('*[-=+@])", "\\1", codes)
  padded <- "^(?|([A-Z]{2,3}) ?|([A-Z][1-9]|[1-9][A-Z])(?: |(?=[0-9]{3})))0*([0-9]+[A-Z]?)$"
  if (flight) codes <- sub(padded, "\\1\\2", codes, perl = TRUE)
  codes[match(x, spellings)]
}

read.survey <- function(period) {
  files <- file.path("input_data", paste0(period, c("_survey.csv", "_data.csv")))
  file <- c(files[file.exists(files)], files)[1]
  # "NA" is a code (Namibia), not a missing value.
  rows <- read.csv(
    file,
    colClasses = "character", na.strings = character(), encoding = "UTF-8", check.names = FALSE
  )
  names(rows) <- tolower(sub("^\ufeff", "", names(rows)))
  column <- function(name) {
    if (!name %in% names(rows)) stop(file, " has no column named ", name)
    rows[[name]]
  }
  count <- function(name, ...) {
    if (!name %in% names(rows) && ...length()) return(count(..1) + count(..2))
    numbers <- suppressWarnings(as.numeric(column(name)))
    bad <- which(is.na(numbers) | numbers < 0)
    if (length(bad)) stop(file, ", row ", bad[1] + 1, ": ", name, " is not a count")
    numbers
  }
  if (length(unique(rows[["port"]])) > 1) stop(file, " has several ports.")
  data.frame(
    time = 12 * count("year") + count("month") - 1,
    flt = tidy.code(column("flt"), flight = TRUE),
    origin = tidy.code(column("origin")),
    svy = count("svy", "svyscrn", "svyexit"),
    svylkg = count("svylkg", "lkgscrn", "lkgexit")
  )
}

train <- read.survey("train")
test <- read.survey("test")
last.trained <- max(train$time[train$svy > 0])
if (min(test$time[test$svy > 0]) <= last.trained) {
  stop("The test months must all follow the training months.")
}
survey <- rbind(train, test)
time <- seq(min(survey$time[survey$svy > 0]), max(survey$time[survey$svy > 0]))
training <- time <= last.trained

# The charts' numbers ----------------------------------------------------------

rounding <- 1e-12 # a point that is on a limit, but for rounding, is inside it

# Equations 7.1 and 7.2. The sums carry over a month with no surveys.
cusum.chart <- function(series) {
  centre <- mean(series$rate[training], na.rm = TRUE)
  spread <- sd(series$rate[training], na.rm = TRUE)
  if (isTRUE(spread < rounding)) spread <- 0
  k <- settings$cusum_k * spread
  running <- function(bound, slack) {
    step <- function(total, x) if (is.na(x)) total else bound(0, total + x - centre + slack)
    if (is.na(slack)) NA_real_ else Reduce(step, series$rate, 0, accumulate = TRUE)[-1]
  }
  limit <- settings$cusum_limit * spread
  high <- running(max, -k)
  low <- running(min, k)
  red <- !is.na(series$rate) & pmax(high, -low) > limit + rounding
  data.frame(
    chart = "cusum", series, centre, lower = -limit, upper = limit,
    cusum_high = high, cusum_low = low, red = as.integer(red %in% TRUE)
  )
}

# Equations 7.3 and 7.4.
p.chart <- function(series) {
  used <- series[training & series$svy > 0, ]
  if (sum(used$svylkg) / nrow(used) <= settings$min_np) return(NULL)
  centre <- sum(used$svylkg) / sum(used$svy)
  reach <- settings$p_sigma * sqrt(centre * (1 - centre) / mean(used$svy))
  red <- abs(series$rate - centre) > reach + rounding
  data.frame(
    chart = "p", series, centre, lower = max(centre - reach, 0), upper = min(centre + reach, 1),
    cusum_high = NA_real_, cusum_low = NA_real_, red = as.integer(red %in% TRUE)
  )
}

charts.of <- function(characteristic) {
  cell <- list(survey[[characteristic]], factor(survey$time, time))
  svy <- tapply(survey$svy, cell, sum, default = 0)
  svylkg <- tapply(survey$svylkg, cell, sum, default = 0)
  if (any(svylkg > svy)) stop("There are more finds than surveys.")
  size <- rowSums(svy[, training, drop = FALSE])
  ranked <- head(order(-size, rownames(svy), method = "radix"), sum(size > 0))
  series <- lapply(ranked, function(i) {
    data.frame(
      characteristic,
      level = rownames(svy)[i], year = time %/% 12, month = time %% 12 + 1,
      period = ifelse(training, "train", "test"), svy = svy[i, ], svylkg = svylkg[i, ],
      rate = ifelse(svy[i, ] > 0, svylkg[i, ] / svy[i, ], NA), row.names = NULL
    )
  })
  do.call(rbind, c(lapply(head(series, settings$top), cusum.chart), lapply(series, p.chart)))
}

charts <- rbind(charts.of("flt"), charts.of("origin"))
charts <- charts[order(charts$chart), ]

# The sheets -------------------------------------------------------------------

across <- 5
per.page <- 10

# Each series has two panels: its chart, and beneath that its actuals.
draw.page <- function(rows, title) {
  levels <- unique(rows$level)
  place <- match(rows$level, levels) - 1
  rows$x <- rows$year + (rows$month - 1) / 12
  rows$panel <- 2 * across * (place %/% across) + place %% across + 1
  sums <- rows$chart[1] == "cusum"
  layer <- function(y, red, side, shift = 0) {
    data.frame(x = rows$x, y, red, side, panel = rows$panel + shift, shown = !is.na(rows$rate))
  }
  red <- rows$red == 1
  traces <- if (sums) {
    rbind(
      layer(rows$cusum_high, red & rows$cusum_high > rows$upper, "high"),
      layer(rows$cusum_low, red & rows$cusum_low < rows$lower, "low")
    )
  } else {
    layer(rows$rate, red, "rate")
  }
  traces <- traces[!is.na(traces$y), ]
  points <- rbind(traces, layer(rows$rate, red, "actual", across))
  limits <- rows[!duplicated(rows$level), ]
  strips <- character(2 * per.page)
  strips[limits$panel + across] <- paste(levels, "actuals")
  strips[limits$panel] <- paste0(
    levels,
    ifelse(is.na(limits$upper), ": one training month, no limits", ""),
    ifelse((limits$upper == limits$lower) %in% TRUE, ": no variation in training", "")
  )
  slot <- function(panel) factor(panel, seq_along(strips))
  means <- data.frame(centre = limits$centre, panel = limits$panel + across)
  divider <- data.frame(x = (last.trained + 0.5) / 12, panel = unique(points$panel))

  ggplot() +
    geom_rect(
      aes(xmin = -Inf, xmax = Inf, ymin = .data$lower, ymax = .data$upper),
      limits[!is.na(limits$upper), ],
      fill = "grey88"
    ) +
    geom_hline(aes(yintercept = .data$centre), means, linetype = "dashed", linewidth = 0.2) +
    geom_vline(aes(xintercept = .data$x), divider, colour = "blue", linewidth = 0.4) +
    geom_line(aes(.data$x, .data$y, group = .data$side), traces, linewidth = 0.2) +
    geom_point(aes(.data$x, .data$y, colour = .data$red), points[points$shown, ], size = 0.7) +
    scale_colour_manual(values = c("FALSE" = "black", "TRUE" = "red"), guide = "none") +
    scale_y_continuous(labels = function(y) sprintf("%g%%", 100 * y)) +
    facet_wrap(
      vars(slot(.data$panel)),
      ncol = across, scales = if (length(levels) < per.page) "free" else "free_y", drop = FALSE,
      labeller = as_labeller(setNames(strips, seq_along(strips)))
    ) +
    labs(
      title = title, x = NULL, y = NULL,
      caption = "Training ends at the blue line. Red points are outside the shaded limits."
    ) +
    theme_minimal(base_size = 8)
}

draw.sheet <- function(chart, title) {
  pdf(file.path("plots", paste0(chart, "controlcharts.pdf")), width = 11.69, height = 8.27)
  on.exit(dev.off())
  rows <- charts[charts$chart == chart, ]
  if (!nrow(rows)) {
    why <- paste("No flight or citizenship has more than", settings$min_np, "finds a month.")
    print(ggplot() + labs(title = title, subtitle = why) + theme_minimal())
  }
  for (part in split(rows, rows$characteristic)) {
    noun <- c(flt = "flight", origin = "citizenship")[[part$characteristic[1]]]
    pages <- split(part, (match(part$level, unique(part$level)) - 1) %/% per.page)
    for (page in pages) print(draw.page(page, paste(title, "by", noun)))
  }
}

# Outputs ----------------------------------------------------------------------

for (folder in c("output_data", "plots")) dir.create(folder, showWarnings = FALSE)
# These were made by rprof, with the charts that are about to be replaced.
unlink(c("output_data/alerts.csv", "output_data/records/alerts.json"))
draw.sheet("cusum", "CUSUM control charts")
draw.sheet("p", "p control charts")

# The apostrophe stops Excel from running a code as a formula.
charts$level <- sub("^('*[-=+@])", "'\\1", charts$level)
write.csv(
  data.frame(charts, settings, made_by = "R"), "output_data/control_charts.csv",
  row.names = FALSE, na = ""
)
cat("The charts are in plots/cusumcontrolcharts.pdf and plots/pcontrolcharts.pdf\n")
