#!/usr/bin/env bash
# Cantonese by transfer from Mandarin, against Cantonese alone: see docs/models.md.
set -euo pipefail
usage="usage: [MINUTES=30] [CANTONESE_MINUTES=30] run.sh MANDARIN_RECORDINGS CANTONESE_RECORDINGS OUT"
mandarin=${1:?$usage} cantonese=${2:?$usage} out=${3:?$usage} here=$(dirname "$0")
minutes=${MINUTES:-30}
adapting=${CANTONESE_MINUTES:-$minutes}

huamei prepare "$mandarin" -o "$out/zh" --lang zh
huamei prepare "$cantonese" -o "$out/yue" --lang yue

huamei train "$out/zh" -o "$out/mandarin" --config tacotron2 --minutes "$minutes"
huamei train "$out/zh" -o "$out/mandarin-wavernn" --config wavernn --minutes "$minutes"
huamei train "$out/yue" -o "$out/transfer" --config "$here/adapt.yaml" --minutes "$adapting" \
    --from "$out/mandarin" --freeze encoder
huamei train "$out/yue" -o "$out/alone" --config tacotron2 --minutes "$adapting"
huamei train "$out/yue" -o "$out/wavernn" --config wavernn --minutes "$adapting" \
    --from "$out/mandarin-wavernn"

for run in transfer alone; do
    huamei export "$out/$run" -o "$out/voices/$run" --vocoder "$out/wavernn"
    huamei evaluate --voice "$out/voices/$run" --lang yue -o "$out/reports/$run" \
        -f "$here/../../benchmarks/data/everyday.yue.txt"
done
