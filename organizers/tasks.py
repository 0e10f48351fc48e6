from jobs.handlers import handles

from . import importing

handles("import_corpus", on_failure=importing.fail_import)(importing.import_corpus)
