"""Settings, checked once, whether they come from options, rprof.toml or Python."""
