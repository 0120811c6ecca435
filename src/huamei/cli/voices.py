"""`huamei voices`: what a voice offers."""

import argparse

import huamei


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--voice", metavar="DIR|HUB_ID", help="default: the bundled voice")


def run(args: argparse.Namespace) -> None:
    voice = huamei.load(args.voice, threads=1)
    info = voice.info
    rows = {
        "voice": info.name,
        "licence": info.licence,
        "sample rate": f"{voice.rate} Hz",
        "languages": ", ".join(info.languages),
        "styles": ", ".join(info.styles) or "none",
        "prosodies": ", ".join(info.prosodies) or "none",
    }
    for label, value in rows.items():
        print(f"{label + ':':13}{value}")
    print("speakers:")
    width = max(map(len, info.speakers))
    for name, speaker in info.speakers.items():
        default = " (default)" if name == info.default_speaker else ""
        print(f"  {name:{width}}  {speaker.description}{default}")
        if speaker.prosody:
            sources = ", ".join(f"{lang} {source}" for lang, source in speaker.prosody.items())
            print(f"  {'':{width}}  prosody: {sources}")
