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
  - A first run: [docs/install.md, docs/tutorial.md]
  - Your data: [docs/input.md, docs/matrices.md, docs/genes.md, docs/cohorts.md, docs/quality.md]
  - The results: [docs/report.md, docs/questions.md, docs/gene_lists.md, docs/treatment.md, docs/results.md]
  - Your model: [docs/predict.md, docs/external.md]
  - Clusters and GPUs: [docs/clusters.md, docs/gpu.md]
  - The papers: [docs/paper.md, docs/split.md, docs/lgp.md, docs/eddie.md, docs/tiles.md]
  - Methods: [docs/chips.md, docs/winnowing.md, docs/evaluation.md, docs/evidence.md, docs/metrics.md, docs/association.md]
  - Reference: [config/README.md, docs/python.md, docs/performance.md, CHANGELOG.md]
  - Contributing: [docs/architecture.md, docs/development.md]
