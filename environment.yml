# run.py builds this environment. It reads one plain "- spec" a line, so keep that form,
# with the pip list last.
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
  - rpy2=3.6.8
  - scikit-learn=1.9
  - scipy=1.18
  - threadpoolctl=3.7
  # Tests, checks and benchmarks
  - greenlet=3
  - hypothesis=6
  - mypy=1.20
  - pandas-stubs=3.0
  - openpyxl=3
  - psutil=7
  - pyee=13
  - pypdf=6
  - pytest=9
  - pytest-xdist=3
  - r-data.table=1
  - r-glmmtmb=1.1.14
  - r-lintr=3.3
  - r-renv=1.2
  - ruff=0.16
  # Not on conda-forge
  - pip:
      - airportsdata>=20250101
      - playwright>=1.50
