"""`wgk pack`, `wgk verify` and the schemas."""

import base64
import hashlib
import json
import shutil
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCE_ONLY = ('"$include"', '"$for"', '"forEach"', '"workgroups"', '"check"', '"doc"', '"//', "${")


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def validator(name):
    schema = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def validate(folder):
    for file, schema in [("manifest", "manifest"), ("test", "cases"), ("bench", "cases")]:
        validator(schema).validate(json.loads((folder / f"{file}.json").read_text()))


def test_every_bundled_package_packs_and_passes(wgk, tmp_path):
    ops = [line.split()[0] for line in wgk("list").stdout.splitlines()]
    assert ops
    for op in ops:
        wgk("pack", ROOT / "kernels" / op, tmp_path / op)
        wgk("verify", tmp_path / op)
        source = json.loads((ROOT / "kernels" / op / "manifest.json").read_text())
        validator("manifest").validate(source)
        validate(tmp_path / op / "build/webgpu")
        for name in ("manifest.json", "test.json", "bench.json"):
            text = (tmp_path / op / "build/webgpu" / name).read_text()
            assert [word for word in SOURCE_ONLY if word in text] == []
        assert not wgk("test", tmp_path / op).stdout.splitlines()[-1].startswith("0 passed")


def test_the_layout_is_the_published_one(source, packed):
    files = contents(packed)
    metadata = json.loads(files.pop("metadata.json"))
    assert set(files) == {"manifest.json", "wgk.json", "test.json", "bench.json", "main.wgsl.jinja"}
    assert metadata["digest"]["files"] == {
        name: base64.b64encode(hashlib.sha256(data).digest()).decode()
        for name, data in files.items()
    }
    assert metadata["webgpu"]["variants"] == {v: ["main.wgsl.jinja"] for v in ("vec4", "scalar")}
    assert b"{% include" not in files["main.wgsl.jinja"]
    assert "alpha (default 1)" in (packed.parents[1] / "README.md").read_text()
    validator("metadata").validate(metadata)
    validate(source.folder)
    validate(packed)


def test_the_schemas_refuse_a_mistyped_key(source):
    source.replace("manifest.json", '"shader"', '"shadr"')
    assert not validator("manifest").is_valid(
        json.loads((source.folder / "manifest.json").read_text())
    )
    assert not validator("cases").is_valid({"cases": [{"name": "a", "outputs": {}, "atrs": {}}]})


def test_the_schemas_take_published_files(shared):
    for name in ("manifest", "metadata"):
        (path,) = (shared / "samples").glob(f"*.{name}.json")
        validator(name).validate(json.loads(path.read_text()))


def test_output_depends_on_neither_place_nor_line_ends(wgk, source, packed, tmp_path):
    copy = shutil.copytree(source.folder, tmp_path / "copy")
    for file in copy.glob("[!.]*"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    wgk("pack", copy, tmp_path / "second")
    wgk("pack", packed, tmp_path / "third")
    assert contents(tmp_path / "second") == contents(tmp_path / "repo")
    assert contents(tmp_path / "third") == contents(tmp_path / "repo")


def test_packing_again_replaces_only_its_own_files(wgk, source, packed, has_f16):
    repo = packed.parents[1]
    (packed / "notes.txt").write_text("mine")
    (source.folder / "shaders").mkdir()
    (source.folder / "main.wgsl.jinja").rename(source.folder / "shaders/main.wgsl.jinja")
    source.replace("manifest.json", "main.wgsl", "shaders/main.wgsl")
    source.replace("manifest.json", "Multiplies", "<b>Scales")
    wgk("pack", source.folder, repo)
    assert [file.name for file in packed.glob("*.jinja")] == ["shaders-main.wgsl.jinja"]
    assert (packed / "notes.txt").read_text() == "mine"
    assert f"{3 if has_f16 else 2} passed" in wgk("test", repo).stdout
    card = (repo / "README.md").read_text()
    assert "\n\\<b\\>Scales" in card

    (repo / "README.md").write_text(card + "My own words.\n")
    assert "kept README.md" in wgk("pack", source.folder, repo).stdout
    assert (repo / "README.md").read_text().endswith("My own words.\n")


def test_pack_does_not_write_over_a_source(wgk, source, tmp_path):
    inside = shutil.copytree(source.folder, tmp_path / "repo/build/webgpu")
    for origin in (source.folder, inside):
        wgk("pack", origin, tmp_path / "repo", ok=False)
        assert contents(inside) == contents(source.folder)


@pytest.mark.parametrize("name", ["manifest.json", "main.wgsl.jinja", "wgk.json", "bench.json"])
def test_a_changed_or_missing_file_is_refused_by_name(wgk, packed, name):
    (packed / name).write_bytes((packed / name).read_bytes() + b" ")
    for command in ("verify", "test"):
        assert f"{name} has changed" in wgk(command, packed, ok=False).stderr
    (packed / name).unlink()
    assert name in wgk("verify", packed, ok=False).stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("manifest.json", '"priority": "$', '"priorty": "$', 'unknown key "priorty"'),
        ("manifest.json", "count % $", "cuont % $", 'unknown name "cuont"'),
        ("manifest.json", "attrs.alpha", "attrs.alhpa", 'unknown name "attrs.alhpa"'),
        ("manifest.json", "numel(shapes.x)", "numel(shapes.z)", 'unknown name "shapes.z"'),
        ("manifest.json", "main.wgsl", "gone.wgsl", "gone.wgsl.jinja is missing"),
        ("manifest.json", '["x", "y"', '["z", "y"', 'names "z", which is no tensor'),
        ("manifest.json", '"x": {"elem', '"u": {"arg": "z"}, "x": {"elem', 'no tensor "z"'),
        ("main.wgsl.jinja", "common/prelude", "common/gone", "is missing"),
        ("main.wgsl.jinja", "{{ pack }}", "{{ nothing + 1 }}", "undefined"),
        ("test.json", '"cycle"', '"circle"', 'unknown generator "circle"'),
    ],
)
def test_verify_finds_mistakes_and_pack_refuses_them(wgk, source, file, old, new, message):
    place = source.replace(file, old, new)
    stderr = wgk("verify", source.folder, ok=False, env={"WGK_ADAPTER": "none such"}).stderr
    assert f"{place}: " in stderr
    assert message in stderr
    wgk("pack", source.folder, source.folder / "out", ok=False)
    assert not (source.folder / "out").exists()


def test_verify_points_out_a_guard_that_other_runtimes_cannot_evaluate(wgk, source):
    place = source.replace("manifest.json", "count % ${width}", "count % width")
    assert f"{place}: this guard reads width" in wgk("verify", source.folder).stderr
