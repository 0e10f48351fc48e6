"""Prints a checksum of every table and stored file of an installation, read through today's models."""

import hashlib
import json
import os
from pathlib import Path

from baremo.commands.environment import start_django


def plain(value):
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else repr(value)


def main():
    start_django(Path(os.environ["BAREMO_DATA_DIR"]), migrate=False)
    from django.apps import apps
    from django.core.files.storage import default_storage
    from django.db.models import FileField

    found = {}
    for model in apps.get_models(include_auto_created=True):
        rows = list(model._base_manager.order_by("pk").values())
        content = json.dumps(rows, default=plain, sort_keys=True).encode()
        found[model._meta.label] = [len(rows), hashlib.sha256(content).hexdigest()]
        for field in model._meta.fields:
            for name in filter(None, (row[field.name] for row in rows if isinstance(field, FileField))):
                with default_storage.open(name) as file:
                    found[name] = hashlib.sha256(file.read()).hexdigest()
    print(json.dumps(found))


if __name__ == "__main__":
    main()
