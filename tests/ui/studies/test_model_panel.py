import numpy as np
import pytest
from PySide6.QtCore import Qt

from benchgui.domain import Description
from benchgui.models.settings import MODEL_METHODS, ModelSettings
from benchgui.plots.spec import Note
from benchgui.project import Project
from benchgui.ui.model import ModelAnswer, ModelPage
from benchgui.ui.widgets import dialogs
from benchgui.workflows import study
from benchgui.workflows.demo import build_demo
from tests.making import add_session
from tests.ui.studies.using import column_of, names_in, pick, plot_of, reopen, rows_of, type_in


@pytest.fixture
def page(campaign, show):
    return show(ModelPage(campaign))


@pytest.fixture
def answer(campaign, show):
    return show(ModelAnswer(campaign))


@pytest.fixture
def train(page, settle, wait):
    def trained(method="auto"):
        pick(page.choices.method, MODEL_METHODS[method])
        page.train.click()
        settle(page.workspace)
        wait(page)

    return trained


def test_without_a_model_both_say_how_to_get_one(page, answer, qtbot):
    assert "Train and save" in page.answers.hint and page.choices.settings.method == "auto"
    assert answer.open.text() == "Train…"
    with qtbot.waitSignal(answer.page_wanted):
        answer.open.click()


@pytest.mark.parametrize("method", MODEL_METHODS)
def test_every_method_trains_and_answers(page, campaign, train, method):
    campaign.select([1, 7, 13])
    train(method)
    assert study.saved_models(campaign.project)[MODEL_METHODS[method]].settings == ModelSettings(
        method=method
    )
    assert column_of(page.answers.table, "Trained on") == ["yes"] * 3
    assert column_of(page.answers.table, "Answer")[0] == "HM"
    assert names_in(plot_of(page.answers))[:3] == ["HM", "3BB", "SS_2_B"]


def test_the_answer_says_whether_the_session_was_trained_on(answer, campaign, train, wait):
    campaign.describe([18], excluded=True)
    train()
    campaign.select([17])
    assert answer.verdict.text() == "…"
    wait(answer)
    assert answer.verdict.text() == "SS_2_B" and "Trained on this session" in answer.caution.text()
    campaign.select([18])
    wait(answer)
    assert answer.verdict.text() == "SS_2_B" and "Trained on" not in answer.caution.text()
    assert "In validation" in answer.figures.text() + answer.caution.text()


def test_fusion_shows_its_distances_and_which_branch_decided(page, answer, train, wait):
    train("fusion")
    wait(answer)
    for name in ("D_PCA", "D_LDA", "decided by"):
        assert (
            f"{name} {column_of(page.answers.table, name[0].upper() + name[1:])[0]}" in answer.figures.text()
        )


def test_a_strange_session_gets_no_class_and_an_unusable_one_gets_its_reason(
    answer, campaign, train, settle, wait
):
    train()
    first, project = campaign.sessions[0], campaign.project
    raw = project.read_raw(first.id)
    swinging = raw * (1 + 0.5 * np.sin(2 * np.pi * 7 * np.arange(raw.shape[1]) / first.rate_hz))
    strange = project.add(swinging, first.rate_hz, first.calibration, Description(), first.provenance)
    noise = add_session(project)
    campaign.refresh(select=[strange.id])
    settle(campaign)
    wait(answer)
    assert answer.verdict.text() == study.UNLIKE_ANYTHING
    campaign.select([noise.id])
    wait(answer)
    assert answer.verdict.text() == "No answer" and "supply" in answer.figures.text()


def test_a_healthy_answer_without_load_comes_with_a_caution(page, answer, workspace, train, wait, tmp_path):
    options = {"labels": ("HM", "3BB"), "loads_percent": (0, 80), "repeats": 3, "healthy_repeats": 3}
    workspace.adopt(Project.open(build_demo(tmp_path / "idle.bench", seconds=4, rate_hz=2000, **options)))
    workspace.select([1])
    train()
    wait(answer)
    assert answer.verdict.text() == "HM"
    assert "load" in answer.caution.text() and "load" in page.answers.notice.text()
    workspace.select([4])
    wait(answer)
    assert answer.verdict.text() == "HM" and "load" not in answer.caution.text()


def test_a_model_goes_stale_and_is_retrained(page, answer, campaign, train, settle, wait, monkeypatch):
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    train()
    campaign.describe(range(1, 7), label="sound")
    settle(campaign)
    assert page.choice.currentText() == answer.choice.currentText() == "Automatic (stale)"
    assert "relabelled" in page.caution.text() and "relabelled" in answer.caution.text()
    page.retrain.click()
    settle(campaign)
    wait(answer)
    assert (page.choice.currentText(), answer.verdict.text()) == ("Automatic", "sound")


def test_retrain_asks_first_and_can_be_undone(page, campaign, train, settle, monkeypatch):
    def stored():
        settle(campaign)
        model = study.load_model(campaign.project, "Automatic")
        assert page.models.card == model.card
        return model.card, model.points.tolist()

    train()
    original, questions = stored(), []
    campaign.search("-label:3BB")
    monkeypatch.setattr(dialogs, "confirm", lambda _, question, action: questions.append(question))
    page.retrain.click()
    assert stored() == original and "18 sessions" in questions[0] and "12 sessions" in questions[0]
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    page.retrain.click()
    retrained = stored()
    assert retrained[0].labels == ("HM", "SS_2_B")
    page.delete.click()
    campaign.undo_stack.undo()
    assert stored() == retrained
    campaign.undo_stack.undo()
    assert stored() == original
    campaign.undo_stack.redo()
    assert stored() == retrained


def test_models_are_kept_side_by_side_and_replaced_or_deleted_only_when_agreed(
    page, campaign, train, settle, monkeypatch
):
    train("pca")
    train("pca")
    page.name.setText("<b>転子</b>")
    train("lda")
    reopen(campaign, settle)
    assert set(page.models.cards) == {"PCA", "PCA 2", "<b>転子</b>"}
    assert (page.choice.currentText(), page.choices.settings.method) == ("<b>転子</b>", "lda")
    monkeypatch.setattr(dialogs, "confirm", lambda *_: False)
    page.name.setText("PCA")
    train("lda")
    page.delete.click()
    settle(campaign)
    assert len(page.models.cards) == 3 and page.models.cards["PCA"].settings.method == "pca"
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    page.delete.click()
    settle(campaign)
    assert set(study.saved_models(campaign.project)) == {"PCA", "PCA 2"} and page.models.chosen == "PCA 2"


def test_a_model_goes_to_another_project_where_it_is_not_stale_and_is_scored(
    page, campaign, train, settle, wait, monkeypatch, tmp_path
):
    train()
    monkeypatch.setattr(dialogs, "choose_save_path", lambda *_: tmp_path / "rig.model")
    page.export_model.click()
    settle(campaign)
    options = {"labels": ("HM", "3BB", "SS_1_B"), "loads_percent": (70,), "repeats": 1, "healthy_repeats": 1}
    campaign.adopt(Project.open(build_demo(tmp_path / "b.bench", seconds=4, rate_hz=4000, seed=1, **options)))
    monkeypatch.setattr(dialogs, "choose_file", lambda *_: tmp_path / "rig.model")
    page.import_model.click()
    campaign.select([1, 2, 3])
    settle(campaign)
    wait(page)
    assert page.choice.currentText() == "rig" and "imported" in page.about.text()
    assert column_of(page.answers.table, "Answer") == ["HM", "3BB", study.UNLIKE_ANYTHING]
    assert "100 %, where guessing gives 33 % (2 labelled" in page.answers.score.text()
    monkeypatch.setattr(dialogs, "choose_save_path", lambda *_: tmp_path / "answers.csv")
    page.answers.export.click()
    settle(campaign)
    *known, unlike = rows_of(tmp_path / "answers.csv")
    assert [row["label"] for row in known] == ["HM", "3BB"] and "Load, at 1 " in unlike["reason"]


def test_all_methods_are_compared_under_the_split_that_is_picked(page, campaign, wait, settle, table_path):
    pick(page.choices.split, "Half and half")
    type_in(page.comparison.repeats, "2")
    page.pages.setCurrentWidget(page.comparison)
    wait(page)
    assert (
        "half of each label" in plot_of(page.comparison).caption
        and "2 repeats" in plot_of(page.comparison).caption
    )
    assert column_of(page.comparison.recalls, "Recognised") == ["Average", "Spread", "3BB", "HM", "SS_2_B"]
    assert column_of(page.comparison.recalls, "Automatic") == ["100.0 %", "± 0.0", *["100 %"] * 3]
    recalls = page.comparison.recalls
    assert "6 of 6 right" in recalls.model().index(2, 1).data(Qt.ItemDataRole.ToolTipRole)
    assert sum(map(recalls.columnWidth, range(7))) + recalls.columnWidth(1) < 730  # Its room at 1366 px.
    pick(page.comparison.method, "PCA")
    right = sum(round(6 * int(cell.removesuffix(" %")) / 100) for cell in column_of(recalls, "PCA")[2:])
    assert sum(map(int, column_of(page.comparison.mistakes, "Times"))) == 18 - right > 0
    page.comparison.export.click()
    settle(campaign)
    assert [row["method"] for row in rows_of(table_path)] == list(MODEL_METHODS)
    pick(page.choices.split, "By day")
    wait(page)
    assert "holding out days needs" in page.comparison.hint


def test_one_label_is_refused_with_what_is_needed(page, campaign, train, wait):
    campaign.search("label:HM")
    train()
    assert "at least two labels" in page.refusal.text() and page.train.isEnabled()
    page.pages.setCurrentWidget(page.validation)
    wait(page)
    assert "at least two labels" in page.validation.hint


def test_an_impossible_setting_stops_training(page):
    pick(page.choices.method, MODEL_METHODS["fusion"])
    type_in(page.choices.threshold, "-1")
    assert "zero or more" in page.choices.problem.text() and not page.train.isEnabled()
    pick(page.choices.method, MODEL_METHODS["auto"])
    assert page.train.isEnabled()


def test_a_read_only_project_refuses_to_train(page, campaign, train, settle):
    reopen(campaign, settle, Project.open_to_read)
    train()
    assert "reading only" in str(campaign.failures[0]) and not page.models.cards


def test_validation_shows_the_same_counts_as_the_api_and_its_split(page, campaign, wait, settle, table_path):
    pick(page.choices.method, "LDA")
    page.pages.setCurrentWidget(page.validation)
    type_in(page.validation.snr_db, "5")
    wait(page)
    expected = study.validate(campaign.project, campaign.sessions, ModelSettings(method="lda"), 5)
    plot, counts = plot_of(page.validation), np.zeros_like(expected.confusion)
    for note in (layer for layer in plot.layers if isinstance(layer, Note)):
        counts[int(note.y), int(note.x)] = int(note.text)
    assert (counts == expected.confusion).all()
    assert expected.split in plot.caption and "5 dB" in plot.caption
    assert page.validation.table.model().rowCount() == 18 - np.trace(counts) > 0
    page.validation.export.click()
    settle(campaign)
    assert tuple(row["predicted"] for row in rows_of(table_path)) == expected.predicted


def test_an_impossible_snr_can_be_corrected(page, wait):
    page.pages.setCurrentWidget(page.validation)
    type_in(page.validation.snr_db, "999")
    wait(page)
    assert "SNR must be" in page.validation.hint and page.validation.snr_db.isVisible()


def test_the_noise_experiment_takes_one_click(page, wait):
    page.pages.setCurrentWidget(page.noise)
    wait(page)
    plot = plot_of(page.noise)
    assert names_in(plot) == ["PCA", "LDA", "PCA + LDA fusion"]
    assert [text for _, text in plot.x.ticks] == ["clean", *map(str, range(40, 0, -5))]
    assert plot.layers[1].y.tolist() == [100 * share for share in page.noise.experiment.accuracy["pca"]]
    noisy = plot_of(page.noise, 2)
    pick(page.noise.shown_snr, "no noise")
    wait(page)
    clean = plot_of(page.noise, 2)
    assert (noisy.title, clean.title) == ("LDA, tested at 5 dB SNR", "LDA, tested as recorded")
    for before, after in zip(clean.layers, noisy.layers, strict=True):
        assert (before.x == after.x).all() != before.hollow


def test_one_answer_is_not_given_as_an_accuracy(page, campaign, train):
    campaign.describe([1], excluded=True)
    campaign.select([1])
    train("fpca")
    assert column_of(page.answers.table, "Trained on") == ["no"]
    assert page.answers.score.text() == ""
