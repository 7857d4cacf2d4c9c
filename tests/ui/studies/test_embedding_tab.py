import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from benchgui.models.settings import Diffusion, EmbeddingSettings
from benchgui.plots.spec import Curve, Note
from benchgui.ui.embedding import EmbeddingTab
from benchgui.workflows import study
from tests.pointing import position_of
from tests.ui.studies.using import names_in, pick, plot_of, rows_of, type_in

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def tab(campaign, show):
    return show(EmbeddingTab(campaign))


@pytest.fixture
def gate(monkeypatch):
    """Holds a fit of PCA in its worker until it is opened."""
    entered, opened, embed = threading.Event(), threading.Event(), study.embed_curves

    def held(curve_set, settings, progress):
        if settings.method == "pca":
            entered.set()
            opened.wait(60)
        return embed(curve_set, settings, progress)

    monkeypatch.setattr(study, "embed_curves", held)
    yield entered, opened
    opened.set()


def test_it_shows_fpca_of_the_listed_sessions_with_no_click(tab, campaign):
    curves = study.curves(campaign.project, campaign.sessions, study.default_recipe())
    expected = study.embed_curves(curves, EmbeddingSettings()).points
    plot = plot_of(tab.map)
    assert names_in(plot) == ["HM", "3BB", "SS_2_B"] and plot.simulated
    for layer in plot.layers:
        assert (layer.colour, layer.symbol) == campaign.label_styles[layer.name]
        assert np.allclose(np.transpose([layer.x, layer.y]), expected[np.array(layer.ids) - 1])
    assert plot_of(tab.map, 1).title == campaign.sessions[0].title
    assert "100 %, where guessing gives 33 % (2 loads held out" in plot.caption
    drivers = plot_of(tab.map, 2)
    assert names_in(drivers) == ["component 1", "component 2"]
    assert {"1 × 2sf", "2 Hz"} <= {layer.text for layer in drivers.layers if isinstance(layer, Note)}
    assert 0.5 < sum(bars.height.sum() for bars in plot_of(tab.map, 3).layers) <= 1


def test_colours_and_axes_change_without_a_new_fit(tab, wait):
    embedding = tab.map.embedding
    pick(tab.choices.colour_by, "Load")
    pick(tab.map.up, "Component 3")
    wait(tab)
    assert names_in(plot_of(tab.map)) == ["60 %", "80 %"]
    assert plot_of(tab.map).y.label.startswith("FPC 3")
    pick(tab.choices.colour_by, "Group")
    wait(tab)
    assert names_in(plot_of(tab.map)) == [f"sitting {number}" for number in range(1, 6)]
    assert tab.map.embedding is embedding


def test_the_map_shows_label_and_load_together_and_the_automatic_models_features(tab, wait):
    pick(tab.choices.colour_by, "Label and load")
    tab.choices.features.click()
    wait(tab)
    plot = plot_of(tab.map)
    assert names_in(plot) == ["HM", "3BB", "SS_2_B"] and "from 60 to 80 %" in plot.caption
    assert [(layer.ids, layer.size_px) for layer in plot.layers[:2]] == [((4, 5, 6), 17), ((1, 2, 3), 6)]
    assert "automatic model" in plot.title and not tab.choices.recipe.isEnabled()
    assert "spectral" in [text for _, text in plot_of(tab.map, 2).x.ticks]


def test_a_lasso_selects_sessions_shows_their_curves_and_labels_them(tab, campaign, qtbot, wait):
    view, layer = tab.map.grid.views[0], plot_of(tab.map).layers[2]
    low = position_of(view, layer.x.min(), layer.y.min()) + QPoint(-6, 6)
    high = position_of(view, layer.x.max(), layer.y.max()) + QPoint(6, -6)
    qtbot.mousePress(view.viewport(), LEFT, pos=low)
    for corner in (QPoint(low.x(), high.y()), high, QPoint(high.x(), low.y())):
        qtbot.wait(20)
        qtbot.mouseMove(view.viewport(), corner)
    qtbot.mouseRelease(view.viewport(), LEFT, pos=QPoint(high.x(), low.y()))
    wait(tab)
    assert campaign.selected_ids == layer.ids == tuple(range(13, 19))
    assert sum(isinstance(layer, Curve) for layer in plot_of(tab.map, 1).layers) == 6
    type_in(tab.new_label, "<b>swing</b>")
    wait(tab)
    assert names_in(plot_of(tab.map)) == ["HM", "3BB", "<b>swing</b>"]
    assert campaign.project.session(13).description.label == "<b>swing</b>"


def test_hovering_shows_a_curve_and_a_click_selects_it(tab, campaign, qtbot, wait):
    view, layer = tab.map.grid.views[0], plot_of(tab.map).layers[1]
    position = position_of(view, layer.x.max(), layer.y[layer.x.argmax()])
    qtbot.mouseMove(view.viewport(), position)
    wait(tab)
    assert plot_of(tab.map, 1).title.startswith("3BB") and campaign.selected_ids == (1,)
    qtbot.mouseClick(view.viewport(), LEFT, pos=position)
    assert campaign.selected[0].title == plot_of(tab.map, 1).title


def test_a_diffusion_map_shows_its_sigma_and_says_when_it_is_disconnected(tab, wait):
    pick(tab.choices.method, "Diffusion map")
    wait(tab)
    sigma = tab.map.embedding.settings.diffusion.sigma
    assert tab.choices.diffusion.sigma.placeholderText() == f"automatic: {sigma:.3g}"
    assert tab.map.notice.isHidden()
    type_in(tab.choices.diffusion.sigma, f"{sigma / 100:.3g}")
    wait(tab)
    assert "disconnected" in tab.map.notice.text()
    type_in(tab.choices.diffusion.alpha, "2")
    assert tab.choices.problem.text().startswith("α must be from 0 to 1")


def test_a_zoom_survives_a_new_label_but_not_a_new_map(tab, campaign, wait):
    pick(tab.choices.method, "Diffusion map")
    wait(tab)
    view = tab.map.grid.views[0]
    view.zoom_to((0, 0.1), (0, 0.1))
    campaign.describe([1], label="3BB")
    wait(tab)
    assert view.zoomed
    type_in(tab.choices.diffusion.steps, "9")
    wait(tab)
    assert not view.zoomed


def test_a_row_of_table_2_brings_its_view(tab, wait):
    pick(tab.choices.method, "Diffusion map")
    pick(tab.choices.preset, "Table 2: power signature")
    wait(tab)
    assert tab.map.embedding.title == "Diffusion map: Power signature"
    assert tab.map.embedding.settings.diffusion == Diffusion("laplacian", 38, 0.25)


def test_a_stale_fit_never_replaces_a_newer_one(tab, gate, qtbot, wait):
    entered, opened = gate
    shown = []
    tab.map.state_changed.connect(lambda: shown.append(tab.map.embedding))
    pick(tab.choices.method, "PCA")
    qtbot.waitUntil(entered.is_set, timeout=60_000)
    assert tab.status.text().startswith("Updating") and not tab.export_points.isEnabled()
    pick(tab.choices.method, "LDA")
    opened.set()
    wait(tab)
    assert plot_of(tab.map).title.startswith("LDA") and "pca" not in [each.settings.method for each in shown]


def test_a_cancelled_fit_leaves_no_old_picture_and_can_start_again(tab, campaign, gate, qtbot, wait):
    entered, opened = gate
    pick(tab.choices.method, "PCA")
    qtbot.waitUntil(entered.is_set, timeout=60_000)
    campaign.jobs.cancel_visible()
    opened.set()
    wait(tab)
    assert tab.map.again.isVisible() and not tab.map.grid.isVisible()
    tab.map.again.click()
    wait(tab)
    assert plot_of(tab.map).title.startswith("PCA")


def test_what_cannot_be_fitted_says_what_is_needed(tab, campaign, wait):
    campaign.search("label:HM")
    pick(tab.choices.method, "LDA")
    wait(tab)
    assert "two different labels" in tab.map.hint
    campaign.search("label:HM #1")
    wait(tab)
    assert "at least 3 sessions" in tab.map.hint and not tab.export_points.isEnabled()
    campaign.search("")
    wait(tab)
    assert len(tab.map.embedding.sessions) == 18 and tab.map.grid.views[0].isVisible()


def test_a_click_on_one_of_the_six_views_opens_it(tab, qtbot, wait):
    tab.pages.setCurrentWidget(tab.six_views)
    wait(tab)
    plots = [plot_of(tab.six_views, number) for number in range(12)]
    assert [" ".join(plot.caption.split()) for plot in plots[-2:]] == [
        "Power signature: 100 % by load (chance 33 %)"
    ] * 2
    assert "aligned by slip" in tab.six_views.explanation.text()
    tab.six_views.printed.click()
    wait(tab)
    plots = [plot_of(tab.six_views, number) for number in range(12)]
    assert plots[3].caption.startswith("Current derivative") and int(plots[3].caption.split()[2]) < 70
    assert "On a real supply these fail" in tab.six_views.explanation.text()
    assert all(panel.x.label and names_in(panel) for panel in tab.six_views.grid.figure().panels)
    qtbot.mouseClick(tab.six_views.grid.views[3].viewport(), LEFT)
    wait(tab)
    assert tab.page is tab.map and plot_of(tab.map).title == "Diffusion map: Current derivative"
    assert np.allclose(plot_of(tab.map).layers[0].x, plots[3].layers[0].x)


def test_a_click_on_a_cell_of_the_sweep_adopts_it(tab, qtbot, wait):
    tab.pages.setCurrentWidget(tab.sweep)
    wait(tab)
    cell = plot_of(tab.sweep, 9)
    qtbot.mouseClick(tab.sweep.grid.views[9].viewport(), LEFT)
    wait(tab)
    diffusion = tab.map.embedding.settings.diffusion
    assert (
        cell.title == "α 0.5"
        and cell.caption.startswith(f"σ {diffusion.sigma:g}:")
        and diffusion.alpha == 0.5
    )


def test_a_look_at_the_sweep_leaves_the_method_as_it_was(tab, wait):
    for page, method in ((tab.sweep, "fdm"), (tab.map, "fpca")):
        tab.pages.setCurrentWidget(page)
        wait(tab)
        assert tab.choices.settings.method == method
    assert tab.map.embedding.settings.method == "fpca"


def test_points_and_features_are_exported(tab, campaign, settle, table_path):
    tab.export_points.click()
    settle(campaign)
    embedding = tab.map.embedding
    exported = [float(row[embedding.axis_labels[0]]) for row in rows_of(table_path)]
    assert exported == embedding.points[:, 0].tolist()
    tab.export_features.click()
    settle(campaign)
    rows = rows_of(table_path)
    assert len(rows) == 18 and embedding.axis_labels[0] not in rows[0] and len(rows[0]) > 20


def test_nothing_is_fitted_while_the_tab_is_out_of_sight(tab, campaign, qtbot, settle, wait):
    tab.hide()
    campaign.delete([1, 2])
    qtbot.wait(150)
    settle(campaign)
    assert len(tab.map.embedding.sessions) == 18
    tab.show()
    wait(tab)
    assert sum(len(layer.ids) for layer in plot_of(tab.map).layers) == 16
