# `make docs` gathers the pages in build/manual, laid out as in the checkout, so that one link serves both.
site_name: genewinnow
docs_dir: build/manual
site_dir: build/site
use_directory_urls: false
theme: {name: readthedocs, highlightjs: false}
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - README.md
  - Tasks: [docs/find.md, docs/defend.md, docs/share.md, docs/notebook.md]
  - Setting up: [docs/install.md, config/README.md, docs/clusters.md, docs/gpu.md, CHANGELOG.md]
  - Data: [docs/input.md, docs/matrices.md, docs/chips.md, docs/genes.md, docs/cohorts.md, docs/prior.md, docs/quality.md]
  - Methods: [docs/winnowing.md, docs/evaluation.md, docs/metrics.md, docs/evidence.md, docs/performance.md]
  - Questions: [docs/questions.md, docs/gene_lists.md, docs/treatment.md, docs/external.md, docs/association.md]
  - Outputs: [docs/results.md, docs/predict.md, docs/python.md]
  - Papers: [docs/paper.md, docs/split.md, docs/lgp.md, docs/eddie.md, docs/tiles.md]
  - Contributing: [docs/architecture.md, docs/development.md]
