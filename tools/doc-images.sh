#!/usr/bin/env bash
# Redraws the pictures in docs/, with the commands that the docs give.
# It needs what `make tools` and `make bench` install, and ./vkann from `make view`.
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
vkann train som --label vowel --topology hex --grid 14x10 --clusters 5 -o clusters.bin "$data/vowels.csv"
vkann plot --model clusters.bin -o "$images/som-clusters.png"

vkann train som --grid 4x3 -o palette.bin "$images/coffee.png"
vkann classify --model palette.bin -o "$images/som-units.png" --redraw "$images/som-redrawn.png" "$images/coffee.png" >/dev/null

fashion=/usr/share/datasets/fashion-mnist
vkann train mlp --hidden 128 --epochs 20 --validation 0.1 -o m.bin --labels $fashion/train-labels-idx1-ubyte.gz $fashion/train-images-idx3-ubyte.gz
vkann plot --model m.bin -o "$images/mlp-loss.png"
cp $fashion/t10k-* .
vkann plot --model m.bin -o "$images/mlp-confusion.png" --labels t10k-labels-idx1-ubyte.gz t10k-images-idx3-ubyte.gz

go run -C "$images/../.." ./tools/pitch "$scratch"
vkann train mlp --features window --hidden 3 --activation sigmoid --loss mse --mask mask.png -o ball.bin train.jpg
vkann track --model ball.bin --marked . frames/5.jpg
convert 5.marked.png -quality 80 "$images/track-frame.jpg"
convert mask.png -background gray -flatten -strip "$images/track-mask.png"

go run -C "$images/../.." ./tools/scene "$scratch"
vkann train mlp --stack --exclude clouds.tif --mask areas.geojson --mask-field class --legend legend.csv -o land.bin B?.tif
vkann classify --model land.bin --exclude clouds.tif --sieve 8 -o map.tif B?.tif
vkann eval --model land.bin --exclude clouds.tif --sieve 8 --areas --mask points.geojson --mask-field class B?.tif
gdalbuildvrt -q -separate colour.vrt B5.tif B4.tif B3.tif
gdal_translate -q -ot Byte -scale 0 4200 -a_nodata none colour.vrt colour.png
gdal_translate -q -expand rgba map.tif map.png
convert colour.png -strip -quality 75 "$images/scene.jpg"
convert map.png -strip PNG8:"$images/scene-map.png"

go run -C "$images/../.." ./tools/blood "$scratch/samples"
vkann train som --clusters 10 -o cells.bin samples/
vkann plot --model cells.bin -o "$images/cells-tree.png"
vkann plot --model cells.bin --view tree --column CD3 --column CD4 --column CD8 --column CD19 -o "$images/cells-markers.png"
for view in medians abundances; do
    vkann plot --model cells.bin --view $view -o "$images/cells-$view.png" samples/
done

go run -C "$images/../.." ./tools/orchard "$scratch"
vkann tune mlp --label health --id tree --ignore yield --missing mean --test 0.25 \
    --try hidden=4/32 --try rate=0.001/0.01 -o health.bin trees.csv
vkann report --model health.bin --title "Tree health" -o health.html trees.csv
chromium --headless --no-sandbox --disable-gpu --hide-scrollbars --user-data-dir=browser --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' \
    --window-size=1100,1180 --screenshot=page.png health.html
convert page.png -strip +dither -colors 255 "$images/report.png"

xvfb-run -a -s '-screen 0 1280x800x24' bash -c "vkann view som --label vowel --topology hex --grid 14x10 '$data/vowels.csv' &
    xdotool search --sync --name 'vkann: trained' && xwd -root -silent | convert xwd:- -trim -strip -colors 255 '$images/view-som.png'; kill \$!"
