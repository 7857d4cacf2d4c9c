import io
import re
from collections import Counter
from html.parser import HTMLParser

import numpy as np
import psutil
import pytest
from msgspec.structs import replace
from pypdf import PdfReader

from benchgui.domain import BenchError, Cancelled, Recording, __version__, no_progress
from benchgui.project import Project
from benchgui.reports import ReportRequest, write_report
from benchgui.reports.contents import describe_report, session_table, summary
from benchgui.reports.document import Callout, Document, Figures, Heading, Paragraph, TextTable, Together
from benchgui.reports.html import html_bytes
from benchgui.reports.pdf import report_pdf
from benchgui.simulation import Faults
from benchgui.workflows.demo import build_demo
from benchgui.workflows.diagnosing import diagnose_sessions
from tests.diagnosis_project import AWKWARD, BROKEN, GAPPY, add_take, fill, take
from tests.making import add_session


@pytest.fixture(scope="module")
def project_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("reports") / "bench ø.bench"
    with Project.open(path, create=True) as project:
        fill(project)
    return path


def described(path, **request):
    with Project.open_to_read(path) as project:
        return describe_report(project, ReportRequest(**request))


@pytest.fixture(scope="module")
def document(project_path):
    return described(project_path)


def blocks(parent, kind):
    for block in parent.blocks:
        if isinstance(block, Together):
            yield from blocks(block, kind)
        elif isinstance(block, kind):
            yield block


def chapters(document):
    return [heading.text for heading in blocks(document, Heading) if heading.level == 1]


def table_of(document, first_heading):
    return next(table for table in blocks(document, TextTable) if table.headings[:1] == [first_heading])


def page_texts(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.attributes = "", [], []
        self.feed(html.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.text += text


def test_a_campaigns_report_has_every_chapter_and_evidence_for_each_label(tmp_path):
    path = tmp_path / "demo.bench"
    build_demo(
        path,
        seconds=6,
        rate_hz=2000,
        labels=("HM", "2BB", "SS_2_B"),
        loads_percent=(60, 80),
        healthy_repeats=2,
    )
    document = described(path, most_in_detail=5)
    assert chapters(document) == [
        *("Summary", "Evidence", "Measurements", "Trends", "Embeddings", "Validation"),
        *("Motor and bench", "Settings and version", "Sessions"),
    ]
    verdicts = [callout.text for callout in blocks(document, Callout)]
    assert verdicts[0] == "Of 12 sessions: 8 with a fault, 4 healthy."
    assert [text.split()[0] for text in verdicts[2:]] == ["Found", "Found", "Healthy:"]
    assert all(plot.simulated for figures in blocks(document, Figures) for plot in figures.plots)
    assert "Embeddings" not in chapters(described(path, studies=False))


def test_the_pdf_has_real_text_and_vector_plots_and_marks_every_page(qapp, document):
    pdf = report_pdf(document, no_progress)
    pages = page_texts(pdf)
    assert all("Simulated data" in text and f"of {len(pages)}" in text for text in pages)
    for words in ("<b>x</b> =1+1 ../a", "<i>2BB</i>", "a & b", "Frequency (Hz)", "has gaps", __version__):
        assert words in " ".join(pages)
    assert (
        sum(len(page.images) for page in PdfReader(io.BytesIO(pdf)).pages) <= 2
    )  # The spectrogram and its scale.


def test_the_web_page_needs_no_other_file_and_keeps_text_as_text(qapp, document):
    page = Page(html_bytes(document, no_progress))
    assert AWKWARD in page.text and "a & b\n<script>" in page.text
    assert not {"b", "i", "script", "link", "img"} & set(page.tags)
    assert page.tags.count("svg") == sum(len(figures.plots) for figures in blocks(document, Figures))
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))
    targets = [value for name, value in page.attributes if name in ("href", "xlink:href", "src", "clip-path")]
    assert all(target.startswith("data:") or re.search(r"#([^)]+)", target)[1] in ids for target in targets)


def test_a_report_on_one_session_gives_every_zone(project_path):
    document = described(project_path, session_ids=(BROKEN,))
    assert document.title == f"Motor test report: {AWKWARD}"
    assert [row[0] for row in table_of(document, "Zone").rows][:2] == ["Rotor", "Load"]
    assert len(table_of(described(project_path, session_ids=(GAPPY,)), "Zone").rows) == 1


def test_the_virtual_benchs_state_is_given_in_words(tmp_path):
    path = build_demo(tmp_path / "one.bench", seconds=1, labels=["2BB"], loads_percent=[60], repeats=1)
    set_up = next(
        row[1] for table in blocks(described(path), TextTable) for row in table.rows if row[0] == "Set-up"
    )
    assert "load_percent 60, faults (broken_bars 2)" in set_up and "{" not in set_up


def test_the_command_in_a_report_names_its_sessions(project_path):
    document = described(project_path, session_ids=(5, 1, 2, 3), most_in_detail=0, session_table=False)
    settings = list(blocks(document, TextTable))[-1]
    command = 'benchgui report "bench ø.bench" report.pdf --sessions 1-3,5 --evidence 0 --no-session-table'
    assert dict(settings.rows)["Command"] == command


def test_a_session_with_nothing_to_show_has_no_empty_chapter(tmp_path):
    recording = Recording.from_arrays(1000, aux=np.zeros(1000))
    with Project.open(tmp_path / "aux.bench", create=True) as project:
        add_take(project, recording)
    assert "Evidence" not in chapters(described(tmp_path / "aux.bench"))


def test_sessions_that_cannot_be_judged_still_make_a_report(qapp, tmp_path):
    with Project.open(tmp_path / "noise.bench", create=True) as project:
        for _ in range(7):
            add_session(project)
    assert "7 inconclusive" in page_texts(report_pdf(described(tmp_path / "noise.bench"), no_progress))[0]


def copies(project_path, number, count, label):
    with Project.open_to_read(project_path) as project:
        (result,) = diagnose_sessions(project, [project.session(number)])
    about = result.session.description
    return [
        result._replace(
            session=replace(result.session, id=each, description=replace(about, label=label(each)))
        )
        for each in range(count)
    ]


def test_thousands_of_sessions_are_counted_rather_than_listed(project_path):
    results = copies(project_path, BROKEN, 3000, lambda number: str(number % 500))
    *_, table, note = session_table.chapter(results)
    assert len(table.rows) == 200 and "300 more rows" in note.text
    assert (
        max(len(block.rows) for block in summary.chapter(results, ()) if isinstance(block, TextTable)) == 16
    )


def test_like_sessions_share_a_row(project_path):
    _, table = session_table.chapter(copies(project_path, BROKEN, 40, lambda number: "AB"[number >= 30]))
    assert [(row[0], row[1], row[-1]) for row in table.rows] == [
        ("30 sessions", "A", "0-29"),
        ("10 sessions", "B", "30-39"),
    ]


def test_a_lone_faults_evidence_comes_first_and_a_short_report_has_two_pages(qapp, tmp_path):
    with Project.open(tmp_path / "lone.bench", create=True) as project:
        for number in range(8):
            add_take(project, take(faults=Faults(broken_bars=2 * (number == 6))), name=f"Take {number}")
    document = described(tmp_path / "lone.bench", studies=False)
    after = document.blocks[document.blocks.index(Heading("Evidence")) + 1]
    assert after.blocks[0].text == "Take 6"
    assert "Sidebands" in " ".join(page_texts(report_pdf(document, no_progress))[:2])
    one = described(tmp_path / "lone.bench", session_ids=(7,), fine_zones=False, settings=False, bench=False)
    assert len(page_texts(report_pdf(one, no_progress))) == 2


def test_long_tables_and_texts_flow_over_pages_and_lose_nothing(qapp):
    table = TextTable(
        (("Number", 1), ("Text", 3)), [(f"row{number}.", "word " * (number % 40)) for number in range(200)]
    )
    lines = Paragraph("\n".join(f"line{number}." for number in range(100)))
    pages = page_texts(
        report_pdf(Document("T", "", "", [Heading("One"), table, Together([lines])]), no_progress)
    )
    assert re.findall(r"(?:row|line)(\d+)\.", " ".join(pages)) == [*map(str, [*range(200), *range(100)])]
    assert all("Number" in text for text in pages if "row" in text)


def test_a_narrow_column_widens_for_its_longest_word(qapp):
    table = TextTable((("Label", 1), ("Text", 20)), [("Healthy_Rotor_After_Rewinding", "word " * 60)])
    assert (
        "Healthy_Rotor_After_Rewinding"
        in page_texts(report_pdf(Document("T", "", "", [table]), no_progress))[0]
    )


@pytest.mark.parametrize("name", ["out.pdf", "out.html"])
def test_a_report_carries_the_labs_name_the_customer_and_a_line_to_sign(cli, project_path, tmp_path, name):
    logo = tmp_path / "logo.svg"
    logo.write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="10"><script>x()</script>'
        '<rect width="30" height="10" fill="red"/></svg>'
    )
    words = {"--lab": "<b>Drives</b> lab", "--customer": "Pumps & Co", "--serial-number": "SN-0042"}
    words["--conclusion"] = "Replace the rotor."
    options = [*sum(words.items(), ()), "--logo", logo, "--where", "name:sound", "--evidence", 0]
    result = cli("report", project_path, tmp_path / name, *options, "--no-bench", "--no-settings")
    assert result.exit_code == 0, result.stderr
    written = (tmp_path / name).read_bytes()
    text = page_texts(written)[0] if name == "out.pdf" else Page(written).text
    assert all(each in text for each in (*words.values(), "Signature", "1 of 6 sessions"))
    assert "Motor and bench" not in text
    if name == "out.pdf":
        assert len(PdfReader(io.BytesIO(written)).pages[0].images) == 1
    else:
        assert "img" in Page(written).tags and not {"b", "script"} & set(Page(written).tags)


@pytest.mark.parametrize("name", ["out.pdf", "転子.HTML"])
def test_the_command_needs_no_screen_and_does_not_overwrite_unasked(
    cli, project_path, tmp_path, monkeypatch, name
):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("QT_QPA_PLATFORM")
    path = tmp_path / name
    path.write_bytes(b"mine")
    refused = cli("report", project_path, path)
    assert (refused.exit_code, path.read_bytes()) == (1, b"mine")
    assert "exists already" in refused.stderr
    with Project.open(project_path):  # As while the window has it.
        assert cli("report", project_path, path, "--overwrite", "--sessions", "1-2,4").exit_code == 0
    text = page_texts(path.read_bytes())[0] if name == "out.pdf" else Page(path.read_bytes()).text
    assert "Of 3 sessions: 1 with a fault, 1 healthy, 1 inconclusive." in text
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("project", "name", "options", "cause"),
    [
        (None, "out.docx", (), "must end in .pdf or .html"),
        (None, "nowhere/out.pdf", (), "cannot be written"),
        (None, "out.pdf", ("--sessions", "99"), "there is no session 99"),
        (None, "out.pdf", ("--logo", __file__, "--sessions", "1"), "not a PNG, JPEG or SVG"),
        (None, "out.pdf", ("--where", "label:none"), "no session matches"),
        ("missing.bench", "out.pdf", (), "missing.bench"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_file(cli, project_path, tmp_path, project, name, options, cause):
    result = cli("report", tmp_path / project if project else project_path, tmp_path / name, *options)
    assert result.exit_code == 1
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("text", ["", "a", "3-1", "1-999999999"])
def test_bad_session_numbers_are_wrong_usage(cli, project_path, text):
    assert cli("report", project_path, "out.pdf", "--sessions", text).exit_code == 2


def drawing_processes():
    return [
        child
        for child in psutil.Process().children()
        if child.status() != "zombie" and "serve(" in " ".join(child.cmdline())
    ]


def test_cancelling_ends_the_process_and_keeps_the_old_file(project_path, tmp_path):
    def cancel(fraction, activity):
        if drawing_processes():
            raise Cancelled

    path = tmp_path / "out.pdf"
    path.write_bytes(b"mine")
    with pytest.raises(Cancelled):
        write_report(project_path, path, overwrite=True, progress=cancel)
    assert (list(tmp_path.iterdir()), path.read_bytes(), drawing_processes()) == ([path], b"mine", [])


def test_a_process_that_dies_is_a_clear_error(project_path, tmp_path):
    with pytest.raises(BenchError, match="could not be drawn"):
        write_report(
            project_path,
            tmp_path / "out.pdf",
            progress=lambda *_: [each.kill() for each in drawing_processes()],
        )
    assert not list(tmp_path.iterdir())


def test_a_report_reads_a_session_once_for_its_verdict_figures_and_curves(tmp_path, monkeypatch):
    path = build_demo(tmp_path / "demo.bench", seconds=2, rate_hz=2000, repeats=1, healthy_repeats=1)
    reads, read = Counter(), Project.read
    monkeypatch.setattr(
        Project,
        "read",
        lambda self, session, *a, **k: (
            reads.update([(session.id, session.description.is_reference)]) or read(self, session, *a, **k)
        ),
    )
    headings = [each.text for each in blocks(described(path, most_in_detail=0), Heading)]
    assert {"Load test", "Embeddings", "Validation"} <= set(headings)
    described(path, most_in_detail=0)
    assert {(is_reference, count) for (_, is_reference), count in reads.items()} == {(False, 1), (True, 1)}
