import os
import shutil
from pathlib import Path


def before_each_disk_step(patch, hook):
    def hooked(real):
        def step(*arguments, **options):
            hook()
            return real(*arguments, **options)

        return step

    for owner, name in [(os, "fsync"), (os, "link"), (Path, "replace"), (Path, "unlink"), (shutil, "rmtree")]:
        patch.setattr(owner, name, hooked(getattr(owner, name)))
