"""Control charts of the endpoint survey, and a verdict on whether to retrain."""
