from pathlib import Path

from genewinnow.config.eddie import Eddie
from genewinnow.config.fujiyama import Fujiyama
from genewinnow.config.lgp import Lgp
from genewinnow.config.tiles import Tiles
from genewinnow.formats.folder import Folder
from genewinnow.pipeline.job import job
from genewinnow.report import papers
from genewinnow.report.target_page import write_page

SECTIONS = {"lgp": "Linear GP", "eddie": "EDDIE", "tiles": "Tile assembly", "fujiyama": "Genetic algorithm"}


@job
def studies_page(lgp: Lgp, eddie: Eddie, tiles: Tiles, fujiyama: Fujiyama, page: Path) -> None:
    run = Folder(page.parents[1])
    beside = {
        "lgp": papers.linear_gp(run, lgp),
        "eddie": papers.eddie(run, eddie),
        "tiles": papers.tiles(run, tiles),
        "fujiyama": papers.fujiyama(run, fujiyama),
    }
    settings = {"lgp": lgp, "eddie": eddie, "tiles": tiles, "fujiyama": fujiyama}
    write_page(
        run, "studies", "Three papers, run again", SECTIONS, page, simulated=False, beside=beside, **settings
    )
