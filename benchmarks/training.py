"""Train for each budget and judge the result on everyday sentences. Use a quiet machine.

    python benchmarks/training.py DATA OUT --lang zh --minutes 1 5 15
    python benchmarks/training.py DATA OUT --lang zh en --minutes 15 --from scratch --speaker NAME

Runs are kept in OUT, so a second call only judges them.
"""

import argparse
from pathlib import Path

import huamei
from huamei.corpus.prepared import Prepared
from huamei.evaluation.voice import evaluate
from huamei.training.commands import train
from huamei.training.config import Budget
from huamei.training.run import Run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--lang", nargs="+", required=True)
    parser.add_argument("--minutes", nargs="+", type=float, required=True)
    parser.add_argument("--from", dest="start")
    parser.add_argument("--speaker")
    args = parser.parse_args()

    data = Prepared(args.data)
    print("| Minutes | Steps | Language | Error % | P.808 | Similarity | Unadapted | Real |")
    print("|---|---|---|---|---|---|---|---|")
    for minutes in args.minutes:
        run = Run(args.out / f"{minutes:g}")
        if not run.voice.exists():
            budget = Budget(minutes=minutes)
            train(args.data, run.folder, start=args.start, budget=budget, report=lambda _: None)
        voice, steps = huamei.load(run.voice), run.checkpoint()[0].step
        for lang in args.lang:
            lines = (Path(__file__).parent / "data" / f"everyday.{lang}.txt").read_text("utf-8")
            options = {"speaker": args.speaker}
            result = evaluate(voice, lines.splitlines(), lang, data=data, options=options)
            scores, (alike,) = result.scores[lang].summary(), result.similarity.values()
            print(
                f"| {minutes:g} | {steps} | {lang} | {100 * scores['error_rate']:.1f} "
                f"| {scores['p808']:.2f} | {alike.voice:.3f} | {alike.unadapted:.3f} "
                f"| {alike.real:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
