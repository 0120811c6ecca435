"""`huamei prepare`: recordings to the data that `huamei train` reads."""

import argparse
import shlex

from huamei.cli import tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # An option that is left out takes its default from `prepare` itself.
    parser.argument_default, add = argparse.SUPPRESS, parser.add_argument
    add("sources", nargs="+", metavar="RECORDINGS", help="folders, lists of recordings or audio")
    add("-o", "--out", required=True, metavar="DATA", help="a new folder, or one prepared before")
    add("--lang", metavar="L", help="zh, yue, en or auto (default); or a list, one for each source")
    add("--columns", metavar="LIST", help="what metadata.csv holds, such as id,speaker,text")
    add("--encoding", metavar="NAME", help="of the text files, such as gb18030 (default: utf-8)")
    add("--speaker", metavar="NAME", help="where the corpus names none (default: its folder)")
    add("--lexicon", metavar="FILE", help="your own readings: a word, a tab and its reading")
    add("--rate", type=int, metavar="HZ", help="16000, 22050 or 24000 (default)")
    add("--denoise", action="store_true", help="reduce steady background noise")
    add(
        "--augment",
        nargs="?",
        const="speed,noise",
        metavar="LIST",
        help="add changed copies: speed, noise or both",
    )
    add("--characters", action="store_true", help="characters and letters in place of phones")
    add(
        "--aligner",
        metavar="NAME",
        help="pretrained (default); or flat or ctc, to train one on this corpus",
    )
    add(
        "--max-misfit",
        type=float,
        metavar="X",
        help="leave out clips that fit their text worse (default: 1)",
    )
    add("--textgrids", metavar="FOLDER", help="take the times from these TextGrids")
    add("--export-textgrids", metavar="FOLDER", help="write the times here; no file is replaced")
    add("--workers", type=int, metavar="N", help="threads (default: one for each core, up to 8)")


def run(args: argparse.Namespace) -> None:
    from huamei.corpus import report
    from huamei.corpus.pipeline import prepare

    done = prepare(**{name: value for name, value in vars(args).items() if name != "run"})
    data = done.data
    for corpus in done.corpora:
        own = [clip for clip in data.clips if clip.corpus == corpus.name and not clip.augmented]
        speakers = sorted({clip.speaker for clip in own})
        said = ", ".join(speakers) if len(speakers) <= 3 else f"{len(speakers)} speakers"
        heard = f" in {report.spoken(own)} by {said}" if own else ""
        tell(f"{corpus.name}: read {corpus.how}")
        tell(f"{corpus.name}: {len(own)} clips, {report.length(own, data.settings)}{heard}")
        if corpus.left_out:
            tell(f"{corpus.name}: left out {report.causes([corpus])}")
    tell(f"the report is {done.report}")
    tell(f"next: huamei train {shlex.quote(str(data.path))} -o run --minutes 5")
