"""Algorithm 1's own model: a binomial mixed model, fitted by lme4's glmer."""

from dataclasses import replace

from rprof.models.design import Design, build_design
from rprof.models.fast import engine as fast
from rprof.models.fast.laplace import whole
from rprof.models.fitted import FittedModel
from rprof.models.glm import fit_glm
from rprof.models.r_fit import RFit
from rprof.models.rate_model import Rate, RateModel
from rprof.models.rbridge.values import CONTRASTS, Call, Name, r_column

ALL_ROUND_TO_ZERO = (
    "glmer would round every cohort's count to 0, so this model is not rounded. "
    "The stock R script gives every cohort a rate near 0, in an order that means nothing."
)


class Glmer(RateModel):
    """fast/ reaches the same fit much sooner, so it goes first unless `optimizer` is "lme4"."""

    def fit(self, rate: Rate) -> FittedModel:
        design = build_design(rate.cohorts, rate.response, self.spec_for(rate), legacy=self.legacy)
        if not design.random:
            return fit_glm(design, rate).with_note("No random term is left, so glm fitted it.")
        if self.legacy and not whole(design.response.rate * design.response.weight).any():
            return replace(self, legacy=False).fit(rate).with_note(ALL_ROUND_TO_ZERO)
        if self.optimizer == "lme4":
            return self.by_glmer(design, rate)
        try:
            return fast.fit(design, rate, self)
        except fast.SearchError as doubt:
            note = f"lme4's own optimiser took over, because {doubt}."
        rate.progress(f"{design.response.title}: {note}")
        return self.by_glmer(design, rate).with_note(note)

    def by_glmer(self, design: Design, rate: Rate) -> FittedModel:
        """The call that rpy2 evaluates. Its control is in rbridge/glmer.R."""
        call = Call(
            "glmer",
            formula=design.formula,
            data=Name("cohorts"),
            family=Name("binomial"),
            weights=r_column(design.response.weight_name),
            contrasts=CONTRASTS,
            control=Call("tight_control", rounded=self.legacy),
        )
        r = RFit(design, rate.progress)
        values = r.call("fit_glmer", call=call, bars=self.error_bars, **design.for_r())
        return r.fitted("lme4 optimiser", values)
