"""From the raw extracts to the inputs of every other command."""
