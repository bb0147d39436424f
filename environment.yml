# run.py builds this environment. It reads one plain "- spec" a line, so keep that form,
# with the pip list last. The test tools are in environment-test.yml.
name: rprof
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - hatchling
  - editables
  # R. Keep renv.lock in step: see docs/development.md.
  - r-base=4.5.3
  - r-lme4=2.0_6
  - r-matrix=1.7_5
  - r-minqa=1.2.8
  - r-reformulas=0.4.4
  - r-ggplot2=4
  # The package's own dependencies
  - charset-normalizer=3.5
  - click=8.5
  - jinja2=3.1
  - joblib=1
  - matplotlib-base=3.11
  - numpy=2.5
  - pandas=3.0
  - portalocker=3.2
  - pyarrow=25.0
  - pydantic=2.14
  - pycountry>=24
  - python-calamine=0
  - scikit-learn=1.9
  - scipy=1.18
  - threadpoolctl=3.7
  # rpy2, which conda-forge does not build for Windows
  - rpy2=3.6.8  # [unix]
  - cffi  # [win]
  - packaging  # [win]
  # Not on conda-forge. Nothing else is installed for these, so pin each exactly.
  - pip:
      - airportsdata==20261229
      - rpy2-rinterface==3.6.7  # [win]
