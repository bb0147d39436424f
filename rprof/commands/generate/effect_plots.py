"""The two random-effects plots."""

from concurrent.futures import Future

from rprof.figures.artist import arrays_of, draw
from rprof.profiling.result import Generation
from rprof.project import files

PLOTS = {
    "p_screen": (files.SCREENING_PLOT, "Further right means more often screened in the past."),
    "risk": (
        files.FINAL_PLOT,
        "Further right means riskier. This model is fitted to estimates, "
        "so the bars understate the uncertainty.",
    ),
}


def start_plots(result: Generation) -> dict[str, Future[bytes]]:
    settings, drawings = result.settings, {}
    for column, (place, reading) in PLOTS.items():
        model = result.models[column]
        zero = "the average" if model.mixed else "the first level by name"
        caption = (
            f"Dots are estimates and bars are 95% intervals; 0 is {zero}. "
            f"Red is clearly above it, and blue clearly below.\n{reading}\n"
            f"The numbers are in {files.RANDOM_EFFECTS.as_posix()}."
        )
        effects = arrays_of(model.level_table(settings.random))
        drawings[place.name] = draw(
            "generate.figures.draw_random_effects", effects, model.title, caption
        )
    return drawings
