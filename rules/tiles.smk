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
        **job("tally_tiles", method=TILES.method),
    run:
        launch(locals())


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
        **job("tiles", method=settings.tiles.method),
    run:
        launch(locals())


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
        **job("tiles", most=settings.tiles.gallery),
    run:
        launch(locals())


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
        **job("tiles"),
    run:
        launch(locals())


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
        **job("tiles"),
    run:
        launch(locals())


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
        **job("tiles", runs=settings.tiles.runs),
    run:
        launch(locals())
