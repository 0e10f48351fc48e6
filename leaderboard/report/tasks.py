from jobs.handlers import handles

from ..analysis.keeping import keeping
from .figures import draw_figure
from .measuring import count_gold, study_run

handles("count_gold")(keeping(count_gold))
handles("study_run")(keeping(study_run))
handles("draw_figure")(keeping(draw_figure))
