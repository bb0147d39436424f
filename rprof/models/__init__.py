"""One binomial model: its terms, fitting it, and predicting from it."""
