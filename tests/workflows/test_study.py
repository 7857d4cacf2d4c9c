import dataclasses
import tracemalloc
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from benchgui.domain import Cancelled, Correction, Motor, ProjectError, Recording, Role, StudyError
from benchgui.formats.spreadsheet import write_table
from benchgui.models.settings import (
    EMBEDDING_METHODS,
    MODEL_METHODS,
    Diffusion,
    EmbeddingSettings,
    ModelSettings,
)
from benchgui.project import Project
from benchgui.signals.preprocessing import Recipe, Registration
from benchgui.workflows import study
from benchgui.workflows.demo import build_demo
from tests.studying import add, described, shuffled, take

LABELS = ("HM", "3BB", "SS_2_B")
AUTO = ModelSettings()
MEAN_CYCLE = ModelSettings(method="pca")


@cache
def takes():
    return [(LABELS[seed % 3], f"day {seed // 6}", take(LABELS[seed % 3], seed)) for seed in range(18)]


@pytest.fixture
def project(tmp_path):
    with Project.open(tmp_path / "study.bench", create=True) as project:
        for label, group, recording in takes():
            add(project, recording, label=label, group=group)
        yield project


@pytest.fixture
def reads(project, monkeypatch):
    """The id of each session whose samples are read."""
    ids, read = [], project.read
    monkeypatch.setattr(
        project, "read", lambda session, *span, **part: ids.append(session.id) or read(session, *span, **part)
    )
    return ids


def reverse_ia(project, session):
    calibration = replace(session.calibration, corrections=(Correction("reverse", (Role.IA,)),))
    project.recalibrate({session.id: calibration})


def test_the_presets_hold_table_2_and_all_of_them_run(project):
    presets = study.presets()
    assert presets["power-signature"].diffusion == Diffusion("laplacian", 38, 0.25)
    assert sum(preset.diffusion is not None for preset in presets.values()) == 6
    for preset in presets.values():
        found = study.curves(project, project.sessions()[:2], preset.recipe)
        assert np.isfinite(found.curves.values).all() and not found.skipped and found.simulated
        first = (found.curves.parts or [found.curves])[0]
        assert study.stages(project, found.sessions[0], preset.recipe)[-1].after.y_label == first.y_label


def test_recipes_are_kept_in_the_project(project):
    recipe = replace(study.default_recipe(), name="<b>転子</b>")
    study.save_recipe(project, recipe)
    assert study.find_recipe(project, recipe.name) == recipe
    study.delete_recipe(project, recipe.name)
    assert study.saved_recipes(project) == {}


def test_only_a_new_calibration_makes_a_session_be_read_again(project, reads):
    sessions = project.sessions()
    study.validate(project, sessions, MEAN_CYCLE)
    assert sorted(reads) == [session.id for session in sessions]
    reads.clear()
    study.validate(project, shuffled(sessions, 0), ModelSettings(method="lda", n_components=3))
    study.curves(project, sessions[3:], replace(study.presets()["mean-cycle"].recipe, name="renamed"))
    assert reads == []
    before = study.curves(project, sessions, Recipe(length_s=0.1)).curves.values
    reads.clear()
    reverse_ia(project, sessions[4])
    after = study.curves(project, sessions, Recipe(length_s=0.1)).curves.values
    assert reads == [sessions[4].id]
    assert (after[4] == -before[4]).all()


def test_samples_are_not_kept(project):
    study.curves(project, project.sessions()[:1], Recipe(length_s=0.02))
    tracemalloc.start()
    study.curves(project, project.sessions(), Recipe(length_s=0.02))
    kept_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept_bytes < takes()[0][2].samples.nbytes


@pytest.mark.parametrize("edit", ["calibration", "nameplate", "speed", "recipe", "span"])
def test_each_edit_that_changes_a_curve_voids_the_one_that_was_kept(project, reads, edit):
    session, recipe = project.sessions()[1], study.default_recipe()
    before = study.curves(project, [session], recipe)
    reads.clear()
    again = study.curves(project, [described(session, label="x", notes="y", group="z")], recipe)
    assert not reads and (again.curves.values == before.curves.values).all()
    if edit == "calibration":
        reverse_ia(project, session)
    session = {
        "nameplate": described(session, motor=Motor(rated_power_kw=5.5, poles=4)),
        "speed": described(session, speed_rpm=1480),
        "span": session.part(1, 4),
    }.get(edit, session)
    if edit == "recipe":
        recipe = replace(recipe.parts[0], registration=Registration(width=0.2))
    study.curves(project, [session], recipe)
    assert reads == [session.id]


def test_sessions_of_other_rates_and_lengths_are_studied_together(project):
    for seed, label in enumerate(LABELS, 100):
        add(project, take(label, seed, 7.3, 2500.0), label=label, group="other bench")
    validation = study.validate(project, project.sessions(), AUTO)
    assert (len(validation.sessions), validation.accuracy) == (21, 1)
    assert validation.split == "4 groups held out whole, one at a time"
    assert all(len(pair.fdm.points) == 21 for pair in study.six_views(project, project.sessions()))


def test_sessions_that_cannot_be_used_are_named_and_the_rest_go_on(project):
    add(project, Recording.from_arrays(1000, ia=np.zeros(4000)), name="flat", label="HM")
    add(project, take("HM", 50, seconds=0.2), name="stub", label="HM")
    add(project, take("HM", 51, roles=["ia"]), name="one probe", label="HM")
    add(project, take("HM", 52), name="bare")
    add(project, take("1BB", 53), name="alone", label="1BB")
    add(project, take("HM", 54), name="set aside", label="HM", excluded=True)
    validation = study.validate(project, project.sessions(), AUTO)
    reasons = {flagged.session.title: flagged.reason for flagged in validation.skipped}
    expected = {
        "flat": "no supply",
        "stub": "200 ms",
        "one probe": "two currents",
        "bare": "no label",
        "alone": "only",
    }
    assert reasons.keys() == expected.keys()
    assert all(words in reasons[name] for name, words in expected.items())
    assert (len(validation.sessions), validation.accuracy) == (18, 1)


def test_a_family_that_many_sessions_lack_is_dropped_and_not_the_sessions(project):
    for seed in range(60, 66):
        add(project, take(LABELS[seed % 3], seed, roles=["ia"]), label=LABELS[seed % 3])
    validation = study.validate(project, project.sessions(), AUTO)
    assert not validation.skipped
    assert validation.views == ("Rotor", "Load", "Air gap", "spectral features", "modulation features")
    assert "power features: not used, since 6 sessions cannot give it" in validation.remarks


def test_what_a_study_needs_is_said(project):
    sessions = project.sessions()
    unreferenced = [described(session, reference=False) for session in sessions]
    for chosen, settings, words in [
        ([], AUTO, "no sessions"),
        ([described(sessions[0], excluded=True)], AUTO, "excluded"),
        (sessions[::3], AUTO, "two labels, but all are labelled HM"),
        (sessions[:3], AUTO, "two separate recordings each"),
        (sessions, ModelSettings(recipe=Recipe(signal="speed")), "and 17 more: it has no channel"),
        (unreferenced, ModelSettings(method="two-stage"), "healthy references"),
    ]:
        with pytest.raises(StudyError, match=words):
            study.validate(project, chosen, settings)
    with pytest.raises(StudyError, match="at least 3 sessions"):
        study.embed_curves(study.curves(project, sessions[:2], Recipe()), EmbeddingSettings())
    with pytest.raises(StudyError, match="two different labels"):
        study.embed_curves(study.curves(project, sessions[::3], Recipe()), EmbeddingSettings(method="lda"))


@pytest.mark.parametrize("method", [method for method in MODEL_METHODS if method != "two-stage"])
def test_the_smallest_study_can_be_scored(project, method):
    sessions = [project.sessions()[row] for row in (0, 2, 3, 5)]
    assert study.validate(project, sessions, ModelSettings(method=method)).confusion.sum() == 4


@pytest.mark.filterwarnings("error")
def test_a_session_whose_signals_drop_to_zero_is_cut_and_named(project):
    recording = take("HM", 99)
    samples = recording.samples * (np.arange(recording.samples.shape[1]) < 2000)
    add(project, Recording(recording.rate_hz, recording.channels, samples), label="HM", group="day 0")
    validation = study.validate(project, project.sessions(), AUTO)
    assert validation.accuracy == 1 and "Session 19: " in validation.remarks[-1]
    assert "s is used" in validation.remarks[-1]


@pytest.mark.filterwarnings("error")
def test_a_disconnected_graph_is_a_remark_and_no_warning(project):
    settings = ModelSettings(method="fdm", diffusion=Diffusion(sigma=0.001))
    assert "disconnected" in study.validate(project, project.sessions(), settings).remarks[0]


@pytest.mark.parametrize("kind", ["copy", "overlap", "same file"])
def test_copies_and_pieces_cannot_vouch_for_each_other(tmp_path, kind):
    """The labels mean nothing, so only a session's twin could give its label away."""
    with Project.open(tmp_path / "twins.bench", create=True) as project:
        for seed in range(16):
            whole = take("HM", seed, load_percent=20.0 + 5 * seed, roles=["ia"])
            spans = {"copy": [(0, 4), (0, 4)], "overlap": [(0, 3.5), (0.5, 4)], "same file": [(0, 2), (2, 4)]}
            for span in spans[kind]:
                add(
                    project, whole.span(*span), str(seed) if kind == "same file" else "", label="ab"[seed % 2]
                )
        validation = study.validate(project, project.sessions(), MEAN_CYCLE)
    assert validation.accuracy < 0.6
    assert "copies and pieces" in validation.split


@pytest.mark.parametrize("method", MODEL_METHODS)
def test_a_tested_sessions_label_plays_no_part_in_its_prediction(project, method):
    sessions = [described(s, reference=s.description.is_reference) for s in project.sessions()]
    settings = ModelSettings(method=method)
    first, second = (
        study.validate(project, s, settings) for s in (sessions, shuffled(sessions[:6], 1) + sessions[6:])
    )
    assert first.details[:6] == second.details[:6] and first.predicted[:6] == second.predicted[:6]


def test_the_noise_experiment_gives_the_figures_of_validation(project):
    experiment = study.noise_experiment(project, project.sessions(), AUTO, (None, 5.0))
    for method, scores in experiment.accuracy.items():
        runs = [
            study.validate(project, project.sessions(), ModelSettings(method=method), snr)
            for snr in (None, 5)
        ]
        assert scores == pytest.approx([run.balanced_accuracy for run in runs])
    clean, noisy = (np.median([figures["D_LDA"] for figures in run.details]) for run in runs)
    assert noisy > 1.3 * clean


def test_a_wrong_probe_factor_is_a_suspected_outlier(project):
    recording = take("HM", 70)
    odd = add(project, Recording(1000, recording.channels, 10 * recording.samples), label="HM")
    found = study.suspected_outliers(
        study.curves(project, project.sessions(), study.presets()["mean-cycle"].recipe)
    )
    assert found[0].session.id == odd.id


def test_a_wrong_label_is_suspected_with_the_one_that_would_fit(project):
    sessions = project.sessions()
    sessions[2] = described(sessions[2], label="HM")
    first, *_ = study.suspected_outliers(study.curves(project, sessions, study.default_recipe()))
    assert first.session == sessions[2] and first.reason.endswith("it looks like SS_2_B")


@pytest.mark.parametrize("method", EMBEDDING_METHODS)
def test_each_embedding_sets_the_oscillating_load_apart(project, method, tmp_path):
    curve_set = study.curves(project, project.sessions(), study.default_recipe())
    embedding = study.embed_curves(curve_set, EmbeddingSettings(method=method, n_components=50))
    plane = embedding.points[:, :2]
    distances = np.linalg.norm(plane[:, None] - plane, axis=2) + np.diag(np.full(18, np.inf))
    assert (distances[2::3].argmin(axis=1) % 3 == 2).all()
    assert len(embedding.axis_labels) == len(embedding.strengths) == embedding.points.shape[1]
    write_table(tmp_path / "points.csv", embedding.to_table().columns())


def test_a_sweep_shows_the_maps_that_its_settings_give(project):
    curve_set = study.curves(project, project.sessions(), study.default_recipe())
    sweep = study.sweep(curve_set, Diffusion("laplacian"))
    cell = sweep.embeddings[1][3]
    assert cell.settings.diffusion == Diffusion("laplacian", sweep.sigmas[3], 0.5)
    np.testing.assert_allclose(cell.points, study.embed_curves(curve_set, cell.settings).points)
    assert "disconnected" in sweep.embeddings[0][0].remarks[0] and not cell.remarks


def test_without_voltages_three_of_the_six_views_say_why_not(project):
    sessions = [add(project, take("HM", seed, roles=["ia"])) for seed in range(3)]
    problems = [pair.problem for pair in study.six_views(project, sessions)]
    assert problems[:3] == [""] * 3 and all("voltage" in problem for problem in problems[3:])


def test_tables_have_a_row_for_each_session(project):
    add(project, Recording.from_arrays(1000, ia=np.zeros(4000)), name="flat")
    table = study.feature_table(project, project.sessions())
    assert {len(column) for column in table.values()} == {19}
    assert table["p line (log2 Hz)"][2] == pytest.approx(1, abs=0.05)
    assert "no supply" in table["problem"][-1] and table["p line (dB)"][-1] is None
    table = study.validate(project, project.sessions(), AUTO).to_table().columns()
    assert table["predicted"] == table["label"]
    assert len(study.curve_table(study.curves(project, project.sessions(), Recipe(length_s=0.1)))) == 1 + 18


@pytest.mark.parametrize("method", MODEL_METHODS)
def test_a_saved_model_answers_as_it_did_before_saving(project, method):
    model = study.train(project, project.sessions(), ModelSettings(method=method))
    study.save_model(project, "../a", model)
    loaded = study.load_model(project, "../a")
    new = take("SS_2_B", 80)
    assert loaded.answer(new) == model.answer(new)
    assert study.saved_models(project) == {"../a": model.card} and model.card.simulated
    np.testing.assert_allclose(loaded.answer(takes()[5][2]).point, loaded.points[5], atol=1e-6)
    validation = study.validate(project, project.sessions(), model.card.settings)
    assert model.card.score.balanced_accuracy == validation.balanced_accuracy


def test_a_model_names_what_it_knows_and_owns_up_to_what_it_does_not(project):
    model = study.train(project, project.sessions(), AUTO)
    for seed, label in enumerate(LABELS, 90):
        assert model.answer(take(label, seed, rate_hz=4000.0)).text == label
    for seed, label in enumerate(("mixed eccentricity", "SS_1_B"), 95):
        assert model.answer(take(label, seed)).text == study.UNLIKE_ANYTHING
    healthy = take("HM", 97)
    for changes in ({"samples": 10 * healthy.samples}, {"rate_hz": 1.2 * healthy.rate_hz}):
        other_motor = model.answer(dataclasses.replace(healthy, **changes))
        assert not other_motor.familiar and "knows only" in other_motor.reason
    for recording, words in [
        (take("HM", 0, seconds=1), "at least 3 s"),
        (take("HM", 0, roles=["ia", "ib"]), "trained with voltages"),
        (take("HM", 0, rate_hz=300.0), "higher rate"),
    ]:
        session = add(project, recording)
        assert words in next(study.predict_sessions(project, model, [session])).problem


def test_a_healthy_answer_without_load_comes_with_a_caution(project):
    model = study.train(project, project.sessions(), ModelSettings(method="fpca"))
    idle, loaded = (model.answer(take("HM", 90, load_percent=load)) for load in (0.0, 70.0))
    assert "broken bars" in idle.details["caution"] and "caution" not in loaded.details
    assert "caution" in model.answer(take("HM", 90), load_percent=0).details


def test_the_two_stage_scheme_needs_no_label_but_healthy(project):
    sessions = [s if s.description.is_reference else described(s, label="") for s in project.sessions()]
    model = study.train(project, sessions, ModelSettings(method="two-stage"))
    healthy, bars, load = (model.answer(recording).text for _, _, recording in takes()[:3])
    assert healthy == "HM" and bars.startswith("fault ") and bars[:7] != load[:7]
    assert model.card.score is None and "no score" in model.card.remarks[-1]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda p, s: p.delete([s.id]), "deleted"),
        (lambda p, s: p.describe({s.id: replace(s.description, label="1BB")}), "relabelled"),
        (lambda p, s: p.describe({s.id: replace(s.description, excluded=True)}), "excluded"),
        (reverse_ia, "recalibrated"),
    ],
)
def test_a_model_is_stale_once_a_session_of_its_changes(project, change, words):
    card = study.train(project, project.sessions(), MEAN_CYCLE).card
    session = project.sessions()[2]
    project.describe({session.id: replace(session.description, notes="only a note")})
    assert study.staleness(card, project.sessions()) == ""
    change(project, session)
    assert f"{session.title} was {words}" in study.staleness(card, project.sessions())


def test_a_model_is_stale_once_a_session_turns_out_to_have_run_without_load(project):
    session = project.sessions()[2]
    project.describe({session.id: replace(session.description, load_percent=60)})
    card = study.train(project, project.sessions(), MEAN_CYCLE).card
    project.describe({session.id: replace(session.description, load_percent=0)})
    assert session.title in study.staleness(card, project.sessions())


@pytest.mark.parametrize(
    "damage", [{"classifier/kind": np.array("Popen")}, {"classifier/points": np.ones(3)}]
)
def test_a_damaged_model_is_refused(project, damage):
    model = study.train(project, project.sessions(), MEAN_CYCLE)
    study.save_model(project, "m", model)
    arrays = project.documents.arrays(study.MODEL_DOCUMENT, "m") | damage
    project.documents.put(study.MODEL_DOCUMENT, "m", model.card, arrays)
    with pytest.raises(ProjectError, match="train it again"):
        study.load_model(project, "m")


def test_progress_rises_and_can_cancel(project):
    fractions = []
    study.validate(project, project.sessions(), AUTO, 20, lambda fraction, _: fractions.append(fraction))
    assert fractions == sorted(fractions) and 0.9 < fractions[-1] <= 1

    def cancel(fraction, _):
        if fraction > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        study.train(project, project.sessions(), MEAN_CYCLE, progress=cancel)


def test_a_poor_score_on_the_mean_cycle_comes_with_the_reason_and_a_recipe_that_works(tmp_path):
    few = {"labels": ("HM", "1BB", "SS_1_A"), "loads_percent": (80,), "repeats": 5, "healthy_repeats": 5}
    with Project.open_to_read(build_demo(tmp_path / "a.bench", seconds=6, rate_hz=2000, **few)) as demo:
        advised = study.default_recipe()
        by_cycle, by_advice = (
            study.validate(demo, demo.sessions(), ModelSettings(method="pca", recipe=recipe))
            for recipe in (None, advised)
        )
    assert by_cycle.remarks[0].endswith(f"try the recipe {advised.name}")
    assert by_advice.balanced_accuracy > 0.9
    assert not any("try the recipe" in remark for remark in by_advice.remarks)
