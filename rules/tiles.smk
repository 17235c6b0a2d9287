from genewinnow.pipeline.tiles import TileJobs

TILES = TileJobs(settings.tiles, settings.seed, OUT / "tiles")


wildcard_constraints:
    space=r"S\w+",


rule tally_tiles:
    output:
        counts=OUT / "tiles/{space}/parts/{task,shapes|mutations|false_passes}-{part}-of-{parts}.tsv",
    log:
        LOGS / "tiles/{space}/{task}-{part}-of-{parts}.log",
    threads: ENGINE_THREADS
    resources:
        **GPU,
        mem_mb=growing(2000),
        runtime=engine_minutes(settings, growing(60)),
    params:
        **given_to("tally_tiles", method=TILES.method),
    script:
        "../scripts/tally_tiles.py"


rule list_tile_shapes:
    input:
        shape_parts=TILES.shape_parts,
        mutation_parts=TILES.mutation_parts,
    output:
        shapes=OUT / "tiles/{space}/shapes.tsv",
        mutations=OUT / "tiles/{space}/mutations.tsv",
        summary=OUT / "tiles/{space}/summary.json",
    log:
        LOGS / "tiles/{space}/shapes.log",
    threads: 1
    resources:
        mem_mb=growing(500, per_input_mb=10),
        runtime=growing(15),
    params:
        **given_to("list_tile_shapes", method=settings.tiles.method),
    script:
        "../scripts/list_tile_shapes.py"


rule show_tile_shapes:
    input:
        shapes=OUT / "tiles/{space}/shapes.tsv",
    output:
        gallery=[
            shown(OUT / "tiles/{space}/gallery.png", "tiles_gallery", "Tile assembly"),
            OUT / "tiles/{space}/gallery.svg",
        ],
        sizes=multiext(str(OUT / "tiles/{space}/frequency_size"), ".png", ".svg"),
        similarity=OUT / "tiles/{space}/similarity.tsv",
    log:
        LOGS / "tiles/{space}/gallery.log",
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(15),
    params:
        **given_to("show_tile_shapes", most=settings.tiles.gallery),
    script:
        "../scripts/show_tile_shapes.py"


rule rank_tile_shapes:
    input:
        shapes=OUT / "tiles/{space}/shapes.tsv",
        smaller=TILES.smaller_shapes,
    output:
        table=OUT / "tiles/{space}/ranks.tsv",
        figure=multiext(str(OUT / "tiles/{space}/ranks"), ".png", ".svg"),
    log:
        LOGS / "tiles/{space}/ranks.log",
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        **given_to("rank_tile_shapes"),
    script:
        "../scripts/rank_tile_shapes.py"


rule plot_tile_robustness:
    input:
        shapes=OUT / "tiles/{space}/shapes.tsv",
    output:
        figure=multiext(str(OUT / "tiles/{space}/robustness"), ".png", ".svg"),
    log:
        LOGS / "tiles/{space}/robustness.log",
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        **given_to("plot_tile_robustness"),
    script:
        "../scripts/plot_tile_robustness.py"


rule plot_false_passes:
    input:
        parts=TILES.false_pass_parts,
    output:
        table=OUT / "tiles/{space}/false_passes.tsv",
        figure=[
            shown(OUT / "tiles/{space}/false_passes.png", "tiles_false_passes", "Tile assembly"),
            OUT / "tiles/{space}/false_passes.svg",
        ],
    log:
        LOGS / "tiles/{space}/false_passes.log",
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        **given_to("plot_false_passes", runs=settings.tiles.runs),
    script:
        "../scripts/plot_false_passes.py"
