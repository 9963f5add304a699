"""The `.swb` snapshot, which docs/snapshot.md describes."""

from semantic_db import progress
from semantic_db.files.formats import Reading, Writing
from semantic_db.files.snapshot.container import opened, write_container
from semantic_db.files.snapshot.learning import learn
from semantic_db.files.snapshot.manifest import describe, images_in


def read(reading: Reading) -> None:
    # Whatever can fail comes before the first rule is learned.
    with opened(reading.name, reading.file) as (contexts, arrays):
        images = images_in(reading.name, contexts, arrays)
    machine = reading.machine
    for image in images:
        if image.name is not None:
            machine.knowledge.switch(image.name)
        learn(machine.context, image)
        for op in image.operators_of_plain_labels():
            machine.warn_if_reserved(op)


def write(writing: Writing) -> None:
    from semantic_db.files.snapshot.capture import capture

    images = []
    for context in writing.contexts:
        with progress.task(f"indexing {context.name}"):
            images.append(capture(context, writing.ops))
    write_container(writing.file, *describe(images))
