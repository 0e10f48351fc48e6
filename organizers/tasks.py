from jobs.handlers import handles

from .corpus import importing

handles("import_corpus", on_failure=importing.fail_import)(importing.import_corpus)
