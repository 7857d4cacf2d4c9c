"""How often a watch records, and what raises an alarm."""

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from benchgui.domain import BenchError, Description, InputError
from benchgui.ui.acquisition.takes import Takes
from benchgui.ui.widgets.fields import Choice, Form, NumberEdit, row_of
from benchgui.ui.widgets.text import label, tip
from benchgui.workflows.unattended import AlarmSettings, Limit, WatchPlan
from benchgui.workflows.unattended.readings import quantities_of
from benchgui.workflows.unattended.watch import last_watch_plan, space_forecast

_LIMIT_WIDTH_PX = 50
_FORECAST_WIDTH_PX = 250


class LimitRow(QWidget):
    def __init__(self, options: dict[str, str], limit: Limit | None) -> None:
        super().__init__()
        self.quantity, self.low, self.high = Choice(), NumberEdit("min"), NumberEdit("max")
        self.set_options(options, limit.quantity if limit else "")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(self.quantity, 1)
        self.low.set_value(limit.low if limit else None)
        self.high.set_value(limit.high if limit else None)
        for field in (self.low, self.high):
            field.setFixedWidth(_LIMIT_WIDTH_PX)
            layout.addWidget(field)

    def set_options(self, options: dict[str, str], key: str) -> None:
        """Keep `key` in the list, so that a limit on a sensor is not lost while it is disconnected."""
        self.quantity.set_options(
            {"": "Add a limit…"} | options | {key: options.get(key, key) or "Add a limit…"}
        )
        self.quantity.set_value(key)


class WatchForm(Form):
    def __init__(self, takes: Takes) -> None:
        self._bench, self._takes = takes.bench, takes
        self.label, self.count = QLineEdit(), NumberEdit("until stopped")
        self.seconds, self.every_min = NumberEdit(), NumberEdit()
        self.hold, self.before, self.after = NumberEdit(), NumberEdit(), NumberEdit()
        super().__init__(
            rows={
                "Label": self.label,
                "Take (s)": row_of(
                    self.seconds, label("every", wrap=False), self.every_min, label("min", wrap=False)
                ),
                "Takes": self.count,
            }
        )
        self.limits: list[LimitRow] = []
        self._limit_rows = QVBoxLayout()
        self._limit_rows.setSpacing(4)
        self.zero_torque, self.forecast = QCheckBox("An alarm zeroes the torque"), label(tone="muted")
        self.rows.addRow(self._limit_rows)
        self.rows.addRow("Hold (s)", self.hold)
        self.rows.addRow(
            "Keep (s)",
            row_of(self.before, label("before", wrap=False), self.after, label("after", wrap=False)),
        )
        self.rows.addRow(self.zero_torque)
        self.rows.addRow(self.forecast)
        self.hold.setToolTip(tip("How long a limit must be passed, without a break, to raise an alarm."))
        for field in (self.before, self.after):
            field.setToolTip(tip("The samples about an alarm are saved as a session."))
        for field in (self.seconds, self.every_min, self.count):
            field.textEdited.connect(self._show_forecast)
        self._bench.changed.connect(self._follow_bench)
        self._bench.store.loaded.connect(self._load)
        takes.changed.connect(lambda: self.setEnabled(takes.sequencer is None))
        self._show_plan(WatchPlan())
        self._load()

    def plan(self) -> WatchPlan:
        seconds, every_min, count = self.seconds.value(), self.every_min.value(), self.count.value()
        if seconds is None or every_min is None:
            raise InputError("Give the length of the takes, and the minutes from one to the next.")
        if count is not None and count % 1:
            raise InputError("The number of takes must be a whole number.")
        return WatchPlan(
            seconds=seconds,
            every_s=60 * every_min,
            count=None if count is None else int(count),
            alarms=self.alarms(),
        )

    def alarms(self) -> AlarmSettings:
        limits = tuple(
            Limit(row.quantity.value(), row.low.value(), row.high.value(), self.hold.value() or 0.0)
            for row in self.limits
            if row.quantity.value()
        )
        return AlarmSettings(
            limits=limits,
            before_s=self.before.value() or 0.0,
            after_s=self.after.value() or 0.0,
            zero_torque=self.zero_torque.isChecked(),
        )

    def described(self, common: Description) -> Description:
        return replace(common, label=self.label.text().strip() or self.label.placeholderText())

    def _load(self) -> None:
        workspace = self._bench.workspace
        if project := workspace.project:
            workspace.jobs.start("", lambda _: last_watch_plan(project), self._show_plan, owner=self)

    def _show_plan(self, plan: WatchPlan) -> None:
        alarms = plan.alarms
        for field, value in (
            (self.seconds, plan.seconds),
            (self.every_min, plan.every_s / 60),
            (self.count, plan.count),
            (self.hold, (alarms.limits[0] if alarms.limits else Limit("", 0)).hold_s),
            (self.before, alarms.before_s),
            (self.after, alarms.after_s),
        ):
            field.set_value(value)
        self.zero_torque.setChecked(alarms.zero_torque)
        while self.limits:
            self.limits.pop().deleteLater()
        for limit in (*alarms.limits, None):
            self._add_row(limit)
        self._follow_bench()

    def _add_row(self, limit: Limit | None) -> None:
        before: QWidget = self.limits[-1].high if self.limits else self.count
        self.limits.append(row := LimitRow(self._options(), limit))
        self._limit_rows.addWidget(row)
        for field in (row.quantity, row.low, row.high):
            QWidget.setTabOrder(before, field)
            before = field
        row.quantity.chosen.connect(self._add_empty_row)

    def _add_empty_row(self) -> None:
        if all(row.quantity.value() for row in self.limits):
            self._add_row(None)

    def _options(self) -> dict[str, str]:
        return {key: quantity.heading for key, quantity in quantities_of(self._bench.channels).items()}

    def _follow_bench(self) -> None:
        self.label.setPlaceholderText(self._bench.profile.source.suggested().label)
        for row in self.limits:
            row.set_options(self._options(), row.quantity.value())
        self._show_forecast()

    def _show_forecast(self) -> None:
        workspace, acquisition = self._bench.workspace, self._bench.acquisition
        try:
            plan, project = self.plan(), workspace.project
        except BenchError:
            return
        if acquisition and project:
            workspace.jobs.start(
                "",
                lambda _: space_forecast(plan, project, acquisition.stream),
                self._set_forecast,
                owner=self,
                key=self,
            )
        else:
            self._set_forecast("Connect the source to see how much disk the watch needs.")

    def _set_forecast(self, text: str) -> None:
        """Reserve the height of the wrapped text, so that a crowded form scrolls and does not clip it."""
        self.forecast.setMinimumHeight(0)
        self.forecast.setText(text)
        self.forecast.setMinimumHeight(self.forecast.heightForWidth(_FORECAST_WIDTH_PX))
