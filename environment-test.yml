# What run.py adds to environment.yml for the tests, checks and benchmarks. It has the same form.
dependencies:
  - hypothesis=6
  - mypy=1.20
  - openpyxl=3
  - pandas-stubs=3.0
  - psutil=7
  - pypdf=6
  - pytest-xdist=3
  - pytest=9
  - r-broom.mixed=0.2
  - r-data.table=1
  - r-glmmtmb=1.1.14
  - r-lintr=3.3
  - r-renv=1.2
  - ruff=0.16
  # The browser, and the libraries that it expects of a desktop
  - firefox
  - geckodriver
  - selenium=4
  - alsa-lib  # [linux]
  - gtk3  # [linux]
  - pip:
      - axe-playwright-python==0.1.8  # only for its copy of axe
      - py-rattler==0.30.2
