# What an R user would write to score a list: read, predict, write.

library(lme4)
load("models/glm_approach_rate.Rdata")
arrivals <- read.csv("arrivals.csv", na.strings = "")
arrivals$risk <- predict(glm.approach.rate, arrivals, type = "response", allow.new.levels = TRUE)
arrivals$screen <- as.integer(arrivals$risk > threshold)
write.csv(arrivals, "scored_in_r.csv", row.names = FALSE)
