from jobs.handlers import handles

from .intake import checking
from .scoring import baseline
from .scoring import evaluating as scoring

handles("score_upload", on_failure=scoring.fail_upload)(scoring.score_upload)
handles("rescore_run")(scoring.rescore_run)
handles("check_upload", on_failure=checking.fail_check)(checking.check_upload)
handles("make_baseline")(baseline.make_baseline)
