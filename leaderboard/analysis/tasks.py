from jobs.handlers import handles

from ..result_cache import caching
from .boards import make_board_analysis
from .runs import make_run_analysis
from .silver import make_silver

handles("analyse_run")(caching(make_run_analysis))
handles("analyse_board")(caching(make_board_analysis))
handles("make_silver")(caching(make_silver))
