#!/usr/bin/env bash
# Redraws the pictures in docs/, with the commands that the docs give.
set -euo pipefail
cd "$(dirname "$0")/.."
images=$PWD/docs/images data=$PWD/docs/data
export PATH=$PWD:$PATH VKANN_DEVICE=cpu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

vkann train fuzzyart --vigilance 0.7 -o coffee.bin "$images/coffee.png"
vkann classify --model coffee.bin -o "$images/coffee-classes.png" "$images/coffee.png" >/dev/null

vkann train som --label vowel --topology hex --grid 14x10 -o vowels.bin "$data/vowels.csv"
vkann eval --model vowels.bin "$data/vowels.csv" | sed -n 1,4p
for view in umatrix hits labels components; do
    vkann plot --model vowels.bin --view $view -o "$images/som-$view.png"
done
head -n 12 "$data/vowels.csv" >speaker1.csv
vkann plot --model vowels.bin --view trajectory -o "$images/som-trajectory.png" speaker1.csv

vkann train som --grid 4x3 -o palette.bin "$images/coffee.png"
vkann classify --model palette.bin -o "$images/som-units.png" --redraw "$images/som-redrawn.png" "$images/coffee.png" >/dev/null
