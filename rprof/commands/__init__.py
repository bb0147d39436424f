"""One folder for each command. command.py says what a folder holds."""
