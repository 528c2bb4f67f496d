"""FCS files, from their paths."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vkann

# Three populations, by CD4 and CD8.
CENTRES = np.array([[5000, 0], [0, 5000], [0, 0]])
POPULATIONS = np.arange(300) % 3


def write_fcs(path, values, spillover=0.0, markers=("CD4", "CD8")):
    measured = values @ np.array([[1, spillover], [0, 1]])
    text = f"|$DATATYPE|F|$BYTEORD|1,2,3,4|$PAR|2|$TOT|{len(values)}|SPILL|2,FITC-A,PE-A,1,{spillover},0,1|"
    text += f"$P1N|FITC-A|$P1S|{markers[0]}|$P1B|32|$P2N|PE-A|$P2S|{markers[1]}|$P2B|32|"
    first = 58 + len(text)
    header = f"FCS3.0    {58:8}{first - 1:8}{first:8}{first + 4 * values.size - 1:8}{0:8}{0:8}"
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes((header + text).encode() + measured.astype("<f4").tobytes())


@pytest.fixture
def cells(scratch):
    values = CENTRES[POPULATIONS] + np.random.default_rng(0).normal(0, 40, (300, 2))
    write_fcs("samples/a.fcs", values[:100], 0.5)
    write_fcs("samples/b.fcs", values[100:], 0.25)
    return values


def test_a_study_gives_what_the_command_does(cells, command, device):
    som = vkann.SelfOrganizingMap(n_clusters=3, device=device)
    labels = som.fit_predict("samples")
    assert len(set(zip(labels, POPULATIONS, strict=True))) == len(set(labels)) == 3
    assert (som.grid_, list(som.feature_names_in_), hasattr(som, "labels_")) == ((10, 10), ["CD4", "CD8"], False)
    assert list(som.predict(pd.DataFrame(cells, columns=["CD4", "CD8"]))) == list(labels)

    command(f"train som --clusters 3 --device {device} -o want.bin samples")
    som.save("got.bin")
    assert Path("got.bin").read_bytes() == Path("want.bin").read_bytes()
    want = pd.read_csv(io.StringIO(command("summarize --model want.bin --by file samples")))
    pd.testing.assert_frame_equal(pd.DataFrame(som.summarize("samples")), want)
    assert list(som.summarize([Path("samples/a.fcs"), "samples/b.fcs"], by=None)["rows"]) == [100, 100, 100]

    command("classify --model want.bin -o want samples")
    written = vkann.load("want.bin").write_fcs("samples", "got")
    assert [path.read_bytes() for path in written] == [Path("want", name).read_bytes() for name in ("a.fcs", "b.fcs")]


def test_pictures(cells):
    som = vkann.SelfOrganizingMap(n_clusters=3).fit("samples")
    assert b"spanning tree" in som.plot(format="svg").data and b">5.0k<" in som.plot("medians", "samples", format="svg").data
    assert "<h2>Abundances</h2>" in som.report("samples").html and som.model_.evaluate("samples")["rows"] == 300


def test_the_parameters_of_reading(cells):
    with pytest.warns(vkann.VkannWarning, match="took 40 of 300 events.*sample='all'"):
        som = vkann.SelfOrganizingMap((1, 1), columns="CD8", compensate=False, sample=40, transforms="none").fit("samples")
    assert (som.model_.columns, list(som.hits_)) == (["CD8"], [40])
    mean = lambda model: model.summarize("samples/a.fcs")["mean:CD8"][0]
    assert mean(som) == pytest.approx((cells[:100] @ [0.5, 1]).mean())
    som.save("m.bin")
    assert mean(vkann.load("m.bin", compensate="own")) == pytest.approx(cells[:100, 1].mean())


def test_a_skipped_event_keeps_its_place(cells):
    som = vkann.SelfOrganizingMap(n_clusters=3, missing="skip").fit("samples")
    write_fcs("samples/c.fcs", np.array([[np.nan, 0], cells[1], [np.nan, 0]]), 0.1)
    with pytest.warns(vkann.VkannWarning, match="skipped 2 rows"):
        labels = som.predict("samples")
    assert list(labels[300:]) == [-1, labels[1], -1]


def test_mistakes_are_named_and_no_file_is_lost(cells):
    som = vkann.SelfOrganizingMap(n_clusters=3).fit("samples")
    write_fcs("other/c.fcs", cells, markers=("CD4", "CD19"))
    Path("t.csv").write_text("CD4,CD8\n1,2\n")
    som.write_fcs("samples", "out")
    for error, text, call in [
        (ValueError, "c.fcs: it has another panel.*allow='other-panel'", lambda: som.predict("other")),
        (ValueError, "t.csv: it is no FCS file", lambda: som.predict("t.csv")),
        (FileNotFoundError, "nowhere", lambda: som.predict("nowhere")),
        (FileExistsError, "force=True", lambda: som.write_fcs("samples", "out")),
        (ValueError, "a.fcs is an input", lambda: som.write_fcs("samples", "samples", force=True)),
        (TypeError, "want the path", lambda: som.summarize(cells)),
        (ValueError, "compensate is for FCS files", lambda: vkann.SelfOrganizingMap(compensate="no").fit(cells)),
    ]:
        with pytest.raises(error, match=text):
            call()
