"""Turn a run on all the corpora into the bundled voice.

    python recipes/voice/publish.py RUN src/huamei/voices/default

Only the rows in cast.yaml are kept. No volunteer's timbre is among them: volunteers teach sounds,
tones and rhythm, and the timbres that ship are synthetic.
"""

import argparse
from pathlib import Path

import yaml

from huamei.engine.manifest import Speaker
from huamei.models.families import Donors, build, transplant
from huamei.models.interface import Network, Schema
from huamei.training.export import write_voice
from huamei.training.run import open_source
from huamei.training.source import Billing

HERE = Path(__file__).parent


def for_a_cpu(trained: Network, schema: Schema, donors: Donors) -> Network:
    """Adaptation takes its critics and crops from the voice's config, so they go back to small."""
    settings = trained.config.model_dump(exclude={"crop"}) | {"critic": {}}
    network = build(type(trained.config)(**settings), schema)
    transplant(trained, network, donors)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("out", type=Path)
    parser.add_argument("--cast", type=Path, default=HERE / "cast.yaml")
    args = parser.parse_args()

    cast, source = yaml.safe_load(args.cast.read_bytes()), open_source(args.run)
    donors = {table: {name: row["from"] for name, row in cast[table].items()} for table in cast}
    trained = source.network("acoustic")
    schema = trained.schema.model_copy(update={table: tuple(cast[table]) for table in cast})
    acoustic, vocoder = for_a_cpu(trained, schema, donors), source.network("vocoder")
    vocoder = for_a_cpu(vocoder, Schema(audio=schema.audio), {})

    speakers = {
        name: Speaker(row, entry["prosody"], description=entry["description"])
        for row, (name, entry) in enumerate(cast["speakers"].items())
    }
    paces = {name: entry["pace"] for name, entry in cast["prosodies"].items()}
    card = (HERE / "card.md").read_text("utf-8")
    billing = Billing("huamei", "Apache-2.0", ["zh", "yue", "en"], speakers, card, paces)
    write_voice(acoustic, vocoder, billing, args.out)


if __name__ == "__main__":
    main()
