"""Commands name a folder as it was. Mapping it changes no verdict on them."""

import shutil

import pytest


@pytest.mark.parametrize("is_imported", [False, True])
def test_commands_with_full_paths_mean_what_they_did(user, tmp_path, cursor, bridge, is_imported):
    old = user / "shop"
    old.mkdir()
    folder = old.as_posix()
    cursor.chat("c", folder=folder)
    cursor.prompt("c", "rename it")
    cursor.edit("c", f"{folder}/flour.py", "", "1")
    cursor.command("c", f'cd "{folder}" && git mv flour.py meal.py && echo 1 > notes.txt')
    cursor.command("c", f'cd "{folder}" && pytest', "1 failed in 0.1s", 1)
    cursor.command("c", "pytest", "1 passed in 0.1s")
    cursor.reply("c", "done")
    assert bridge.ask("handoff")[0].alerts == [] and bridge.ask("risks") == []
    if is_imported:
        source = shutil.move(bridge.home, tmp_path / "other")
        cursor.delete("c")
        bridge.ask("import", path=str(source), path_map={folder: "D:/my code/store"})
    else:
        bridge.ask("configure", path_map={folder: "D:/my code/store"})
        assert len(bridge.ask("file_history", path=[f"{folder}/meal.py"])) == 1
    assert bridge.ask("handoff")[0].alerts == [] and bridge.ask("risks") == []
    assert bridge.ask("file_history", path=["D:/my code/store/meal.py"]).of("path") == ["D:\\my code\\store\\flour.py"]
