import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import defstruct

from benchgui.domain import Bearing, InputError, Motor
from benchgui.formats.yaml_values import MAX_YAML_BYTES, load_yaml, save_yaml

MOTOR = Motor(name="NO", rated_power_kw=5.5, supply_hz=50, poles=4)
CLEAN = "name: NO\nrated_power_kw: 5.5\nsupply_hz: 50\npoles: 4\n"


def loaded(folder, content, kind=Motor):
    (folder / "motor.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_yaml(folder / "motor.yaml", kind)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        f"# Ø 28 mm\n{CLEAN}".encode("cp1252"),
        f"---\n{CLEAN}rotor_bars:\n".encode("utf-8-sig"),
        "Name: NO\nRated power kW: 5,5 kW\nsupply-hz:\t050\npoles\xa0:\xa04\t# comment\n",
        '{"name": "NO", "rated_power_kw": "5.5", "supply_hz": 5e1, "poles": 4.0}',
        CLEAN.replace(": ", ":"),
    ],
)
def test_as_people_type_and_save_it(tmp_path, content):
    assert loaded(tmp_path, content) == MOTOR


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("pols: 4", "line 1: 'pols' is not a known key; did you mean poles"),
        (CLEAN + "Poles: 2", "line 5: poles is given twice"),
        ("poles: 3", "poles must be even"),
        ("poles: yes", "poles must be a whole number"),
        ("supply_hz: .nan", "supply_hz must be a number"),
        ("rated_power_kw: 7.5 hp", "rated_power_kw must be a number"),
        ("rated_speed_rpm: 1,470", "1470 or 1.470"),
        ("bearing: {balls: 9}", "ball_diameter_mm"),
        ("poles: [4", "not valid YAML"),
        (CLEAN + "rotor_bars 40\n", "line 5 .* key: value"),
        ("poles = 4", "key: value"),
        ("name: !!python/object/apply:os.getcwd []", "name cannot be a list"),
        ("[" * 600, "not a YAML file"),
        ("#" * (MAX_YAML_BYTES + 1), "the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_key(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"motor\.yaml: .*{cause}"):
        loaded(tmp_path, content)


def test_pasted_names_equal_typed_ones(tmp_path):
    assert loaded(tmp_path, "name: Pru\u0308fstand\xa02").name == "Prüfstand 2"


def test_valid_utf_8_is_never_taken_for_a_code_page(tmp_path):
    assert loaded(tmp_path, CLEAN.replace("NO", "垛剧镰测垛剧镰测垛剧镰")).name == "垛剧镰测垛剧镰测垛剧镰"


def test_the_kind_of_a_union_is_read_in_any_case_and_its_choices_are_named(tmp_path):
    daq, replay = (defstruct(name, [], tag_field="kind", tag=name) for name in ("daq", "replay"))
    assert loaded(tmp_path, "kind: DAQ", daq | replay) == daq()
    with pytest.raises(InputError, match="kind must be one of daq, replay"):
        loaded(tmp_path, "kind: usb", daq | replay)


def test_aliases_cannot_multiply_without_bound(tmp_path):
    nested, kind = "&l0 [1]", list[int]
    for level in range(1, 12):
        nested, kind = f"&l{level} [{nested}" + f", *l{level - 1}" * 9 + "]", list[kind]
    with pytest.raises(InputError, match="aliases"):
        loaded(tmp_path, nested, kind)


@given(name=st.text() | st.sampled_from(["null", "~", "1,470", "a\nb:c", "\t=1+1", "転子 Ø"]))
def test_what_is_saved_loads_unchanged(tmp_path_factory, name):
    path, motor = (
        tmp_path_factory.mktemp("yaml") / "m.yaml",
        Motor(name=name, bearing=Bearing(9, 7.94, 39.04)),
    )
    save_yaml(path, motor)
    assert load_yaml(path, Motor) == motor
