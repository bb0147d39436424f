"""Starting the process that draws the control charts, before anything heavy is imported."""

from rprof.figures.artist import Artist


def chart_artist() -> Artist:
    return Artist("control_charts", "draw_sheets")
