from jobs.handlers import handles

from ..result_cache import caching
from .figures import draw_figure
from .measuring import count_gold, study_run

handles("count_gold")(caching(count_gold))
handles("study_run")(caching(study_run))
handles("draw_figure")(caching(draw_figure))
