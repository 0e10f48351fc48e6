from jobs.handlers import handles

from .boards import make_board_analysis
from .keeping import keeping
from .runs import make_run_analysis
from .silver import make_silver

handles("analyse_run")(keeping(make_run_analysis))
handles("analyse_board")(keeping(make_board_analysis))
handles("make_silver")(keeping(make_silver))
