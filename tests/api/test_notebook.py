"""The example notebook runs in a real kernel."""

import nbformat
from nbclient import NotebookClient

from tests.support.sites import ROOT


def test_the_example_draws_each_result_and_saves_its_figure(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.outputs for cell in cells] == [[]] * len(cells)

    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in cells for output in cell.outputs]
    assert {output.output_type for output in outputs} == {"execute_result"}
    drawn = [output.data["text/html"] for output in outputs if "<svg" in output.data["text/html"]]
    answers = ["One burst of “harbour strike”", "3 of 3 topics", "5 stories", "10 bursting words"]
    assert [answer in html for answer, html in zip(answers, drawn, strict=True)] == [True] * 4
    assert (tmp_path / "topics.pdf").read_bytes().startswith(b"%PDF")
