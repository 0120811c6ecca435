#!/usr/bin/env bash
# Rebuild the bundled voice: run.sh SPEECH SENTENCES WORK
#
# SPEECH holds the corpora in card.md, in folders named zh-*, yue-* and en-*, and kokoro-styles/.
# SENTENCES holds pool.zh.txt and pool.en.txt, from Common Voice. Every step resumes.
set -euo pipefail
speech=$1 sentences=$2 work=$3 here=$(dirname "$0")

python "$here/teacher.py" "$sentences" "$speech/kokoro-styles" "$work/teacher"

corpora=("$speech"/{zh-synthetic,zh-common-voice,zh-aishell3,yue-*,en-*} "$work"/teacher/*-teacher)
languages=$(for corpus in "${corpora[@]}"; do basename "$corpus" | cut -d- -f1; done | paste -sd,)
huamei prepare "${corpora[@]}" --lang "$languages" -o "$work/data"

huamei train "$work/data" -o "$work/plain" --config "$here/train.yaml" --from scratch
huamei train "$work/data" -o "$work/sharp" --config "$here/sharpen.yaml" --from "$work/plain"
python "$here/publish.py" "$work/sharp" "$work/voice"
