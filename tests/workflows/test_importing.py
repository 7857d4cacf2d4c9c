import json
import shutil

import numpy as np
import openpyxl
import pytest

from benchgui.domain import Cancelled, Motor
from benchgui.formats import inspect
from benchgui.project import Project
from benchgui.workflows.importing import ImportPlan, batch, find_files, import_each, import_files
from benchgui.workflows.importing.preview import motor_near
from tests.formats.files import SAMPLES, written


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "campaign"
    for label, names in {"healthy": ["run.csv", "run.cfg"], "転子 Ø": ["run.mat"]}.items():
        (folder / label).mkdir(parents=True)
        for name in names:
            written(folder / label, name)
    for litter in ("notes.md", "healthy/~$run.xlsx", "healthy/._run.csv"):
        (folder / litter).write_text("not a recording")
    (folder / "motor.yaml").write_text("poles: 4\n")
    return folder


def sessions_of(path):
    with Project.open_to_read(path) as project:
        return project.sessions()


def test_a_folder_is_labelled_by_its_sub_folders(folder, tmp_path, cli):
    result = cli("import", tmp_path / "a.bench", folder, "--load", 40, "--motor", folder / "motor.yaml")
    assert result.exit_code == 0
    descriptions = [session.description for session in sessions_of(tmp_path / "a.bench")]
    assert [description.label for description in descriptions] == ["healthy", "healthy", "転子 Ø"]
    assert {(description.load_percent, description.motor.poles) for description in descriptions} == {(40, 4)}


def test_a_nameplate_beside_the_files_is_mentioned_and_not_used(folder, tmp_path, cli):
    *_, hint = cli("import", tmp_path / "a.bench", folder).stderr.splitlines()
    assert hint.startswith(f"{folder / 'motor.yaml'} was not used")
    assert {session.description.motor for session in sessions_of(tmp_path / "a.bench")} == {Motor()}


@pytest.mark.parametrize(
    ("option", "label"),
    [("--label-from=file", "brb_07"), ("--label-from=prefix", "brb"), ("--label==1+1", "=1+1")],
)
def test_labels(tmp_path, cli, option, label):
    cli("import", tmp_path / "a.bench", written(tmp_path, "run.csv").rename(tmp_path / "brb_07.csv"), option)
    assert sessions_of(tmp_path / "a.bench")[0].description.label == label


def test_samples_are_kept_as_recorded_beside_their_factors(tmp_path, cli):
    cli("import", tmp_path / "a.bench", written(tmp_path, "run.wav"), "--channels", "-,ia", "--scale", "1,20")
    with Project.open_to_read(tmp_path / "a.bench") as project:
        np.testing.assert_array_equal(project.read_raw(1), SAMPLES[1:])
        np.testing.assert_array_equal(project.read(1)["ia"], 20 * SAMPLES[1])


def test_a_second_import_is_noticed_under_any_name(tmp_path, cli):
    project, path = tmp_path / "a.bench", written(tmp_path, "run.csv")
    result = cli("import", project, path, shutil.copy(path, tmp_path / "copy.csv"))
    assert (result.exit_code, len(sessions_of(project))) == (0, 1)
    assert "copy.csv: already imported, as session 1" in result.stderr
    cli("import", project, path, "--again")
    assert len(sessions_of(project)) == 2


def test_a_batch_goes_on_after_refusals_and_they_alone_make_no_project(tmp_path, cli):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "nothing").mkdir()
    bad = [tmp_path / "nothing", tmp_path / "empty.csv", tmp_path / "missing.csv"]
    result = cli("import", tmp_path / "a.bench", *bad)
    assert (result.exit_code, list(tmp_path.glob("*bench*"))) == (1, [])
    assert all(path.name in line for path, line in zip(bad, result.stderr.splitlines(), strict=True))
    assert cli("import", tmp_path / "a.bench", *bad, written(tmp_path, "run.csv")).exit_code == 1
    assert len(sessions_of(tmp_path / "a.bench")) == 1


def test_a_cancel_keeps_the_files_that_were_finished(folder, tmp_path):
    def progress(fraction, activity):
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        list(import_each(tmp_path / "a.bench", find_files([folder]), ImportPlan(), progress))
    assert [session.sample_count for session in sessions_of(tmp_path / "a.bench")] == [200]


def test_an_interrupted_command_has_named_what_it_saved(folder, tmp_path, cli, monkeypatch):
    def add_one(project, *arguments, add=Project.add, **options):
        if project.sessions():
            raise KeyboardInterrupt
        return add(project, *arguments, **options)

    monkeypatch.setattr(Project, "add", add_one)
    monkeypatch.setattr(batch, "_GROUP_FILES", 1)
    result = cli("import", tmp_path / "a.bench", folder)
    assert result.exit_code == 1 and result.stdout.endswith(": session 1\n")
    assert [path.name for path in tmp_path.glob("a.bench*")] == ["a.bench"]


def test_files_come_in_the_order_of_their_numbers(tmp_path):
    for name in ("run10.csv", "Run2.csv", "run1.csv"):
        (tmp_path / name).touch()
    assert [path.stem for path in find_files([tmp_path])] == ["run1", "Run2", "run10"]


def test_the_nameplate_beside_the_files_is_offered_only_if_it_is_the_same_for_all(folder):
    assert motor_near(find_files([folder]))[0] == Motor(name="campaign", poles=4)
    (folder / "healthy" / "motor.yaml").write_text("poles: 2\n")
    assert motor_near(find_files([folder]))[0] is None


@pytest.mark.parametrize(
    "option", ["--load=999", "--channels=ia,ix", "--scale=a", "--rate=0", "--force-rate"]
)
def test_wrong_usage(tmp_path, cli, option):
    assert cli("import", tmp_path / "a.bench", written(tmp_path, "run.csv"), option).exit_code == 2


def test_inspect_shows_the_file_s_own_units_and_how_they_convert(tmp_path, cli):
    (tmp_path / "run.csv").write_text("ia (mA)\n300\n-300\n")
    found = json.loads(cli("inspect", tmp_path / "run.csv", "--json").stdout)
    assert (found["rate_hz"], found["samples"]) == (None, 2)
    assert list(found["channels"][0].values()) == ["ia", "mA", "ia", 300, "A", 0.001, 0]
    assert "give the rate (--rate HZ)" in cli("inspect", tmp_path / "run.csv").stdout


TABLE = [
    ["File name", "Label", "Load (%)", "Group", "load_w"],
    ["healthy\\run.csv", "HM", "37,5", "Monday", "300"],
    ["RUN.CFG", "HM", "high", "", "300"],
    ["run.mat", "=2BB", "75 %", "Tuesday", "600"],
]


def described(project):
    return [
        (d.label, d.load_percent, d.group) for d in (session.description for session in sessions_of(project))
    ]


@pytest.mark.parametrize("name", ["truth.csv", "what we ran.txt", "labels.xlsx"])
def test_labels_loads_and_groups_come_from_a_table_in_the_folder(folder, tmp_path, cli, name):
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in TABLE:
            book.active.append(row)
        book.active["B4"].data_type = "s"
        book.save(folder / name)
    else:
        (folder / name).write_text("Runs\n\n" + "\n".join(map(";".join, TABLE)), "utf-16")
    result = cli("import", tmp_path / "a.bench", folder)
    assert result.exit_code == 0 and "not percentages are left out: 'high'" in result.stderr
    assert described(tmp_path / "a.bench") == [
        ("HM", None, ""),
        ("HM", 37.5, "Monday"),
        ("=2BB", 75, "Tuesday"),
    ]


def test_a_table_is_found_above_the_files_can_stand_for_them_and_gives_way_to_options(folder, tmp_path, cli):
    (folder / "truth.csv").write_text("file,label,group\nhealthy/run.csv,HM,1\n")
    result = cli("import", tmp_path / "a.bench", folder / "healthy", "--group", "2")
    assert described(tmp_path / "a.bench") == [("", None, "2"), ("HM", None, "2")]
    assert "Not in the table: run.cfg" in result.stderr
    cli("import", tmp_path / "b.bench", folder / "truth.csv", "--label-from", "file")
    assert described(tmp_path / "b.bench") == [("run", None, "1")]


def test_a_row_never_labels_another_file_of_the_same_name(folder, tmp_path, cli):
    written(folder, "run.csv")
    (folder / "truth.csv").write_text("file,label\nrun.csv,2BB\n")
    cli("import", tmp_path / "a.bench", folder / "healthy" / "run.csv")
    assert described(tmp_path / "a.bench") == [("", None, "")]


def test_a_table_that_contradicts_itself_is_refused(folder, tmp_path, cli):
    (tmp_path / "t.csv").write_text("file,label\nrun.mat,HM\nrun.mat,2BB\n")
    result = cli("import", tmp_path / "a.bench", folder, "--labels", tmp_path / "t.csv")
    assert result.exit_code == 1 and "row 3 says something else about 'run.mat'" in result.stderr


def test_the_functions_do_what_the_commands_do(folder, tmp_path, cli):
    outcomes = import_files(
        str(tmp_path / "a.bench"), [folder, tmp_path / "missing.csv"], group="1", scale=[2, 2]
    )
    assert [outcome.session and outcome.session.id for outcome in outcomes] == [1, 2, 3, None]
    cli("import", tmp_path / "b.bench", folder, "--group", "1", "--scale", "2,2")
    by_function, by_command = (sessions_of(tmp_path / name) for name in ("a.bench", "b.bench"))
    assert [(s.description, s.calibration) for s in by_function] == [
        (s.description, s.calibration) for s in by_command
    ]
    path = folder / "healthy" / "run.csv"
    assert inspect(path)["channels"] == json.loads(cli("inspect", path, "--json").stdout)["channels"]


@pytest.mark.parametrize("min_items", [100, 1], ids=["threads", "processes"])
def test_very_many_small_files_keep_their_order_refusals_and_twins(tmp_path, monkeypatch, min_items):
    monkeypatch.setattr("benchgui.workflows.batches.MIN_ITEMS_FOR_PROCESSES", min_items)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr(batch, "_GROUP_FILES", 2)
    paths = [tmp_path / f"{number}.csv" for number in range(12)]
    for number, path in enumerate(paths):
        path.write_text("words" if number == 5 else f"t (ms),ia\n0,{number % 11}\n1,0\n2,1\n")
    outcomes = import_files(tmp_path / "a.bench", paths)
    assert [outcome.session and outcome.session.id for outcome in outcomes] == [
        1,
        2,
        3,
        4,
        5,
        None,
        6,
        7,
        8,
        9,
        10,
        1,
    ]
    assert "5.csv: it holds no rows" in str(outcomes[5].refusal) and outcomes[11].known
    again = import_files(tmp_path / "a.bench", paths)
    assert [outcome.known for outcome in again] == [number != 5 for number in range(12)]


def test_a_folder_of_files_that_are_not_read_names_their_kind(tmp_path):
    (tmp_path / "run.mf4").write_bytes(b"MDF     4.10    ")
    (outcome,) = import_files(tmp_path / "a.bench", tmp_path)
    assert "only .mf4 files" in str(outcome.refusal)
