"""`watch` records nothing that git ignores, also where git cannot be asked plainly."""

import pytest
from support import eventually

SUBMODULE = f"git update-index --add --cacheinfo 160000,{'1' * 40},sub; mkdir sub"


def watched(home, before, change):
    """The paths that are recorded, and what is said on stderr."""
    home.project()
    home.write("project/.gitignore", "node_modules/\n*.log\n!keep.log\n")
    (home / "other").mkdir()
    assert home.sh(before).returncode == 0

    def paths():
        return {record["path"].removeprefix(f"{home.cwd}/") for record in home.records()}

    last = str(home / "other/last")
    with home.start("watch", "--watch-root", home / "other") as watch:
        try:
            assert "Watching" in watch.stdout.readline()
            assert home.sh(change).returncode == 0
            # Each root has a thread of its own, so the second mark is made only after the first is seen.
            for mark in (last, last + "2"):
                home.write(mark, "")
                eventually(lambda mark=mark: mark in paths())
        finally:
            watch.terminate()
        return paths() - {last, last + "2"}, watch.stderr.read()


@pytest.mark.parametrize(
    ("before", "change", "recorded"),
    [
        pytest.param(
            "mkdir -p node_modules/a node_modules/b; touch node_modules/a/f",
            "rm -r node_modules/a; ln -s b node_modules/a; touch node_modules/b/g",
            set(),
            id="an ignored folder becomes a link",
        ),
        pytest.param(
            "mkdir a b; touch a/f a/x.log; git add a/f",
            "rm a/f a/x.log; mv a .git/a; ln -s b a",
            {"a/f", "a"},
            id="a tracked folder becomes a link",
        ),
        pytest.param(SUBMODULE, "touch sub/f sub/x.log", {"sub/f"}, id="a submodule that is not checked out"),
        pytest.param(
            f"{SUBMODULE}; git init -q sub; echo '*.o' > sub/.gitignore",
            "touch sub/a.o sub/a.log",
            {"sub/a.log"},
            id="a submodule has its own rules",
        ),
        pytest.param("git init -q node_modules/a", "touch node_modules/a/f", set(), id="a clone in an ignored folder"),
        pytest.param("mkdir -p node_modules/a", "rm -r node_modules", set(), id="an ignored folder goes"),
        pytest.param(
            "mkdir -p env/lib; echo '*' > env/.gitignore; touch env/lib/f",
            "rm -r env",
            set(),
            id="a folder goes with its rules",
        ),
        pytest.param(
            "touch a.log; git add -f a.log", "echo x > a.log; touch keep.log", {"a.log", "keep.log"}, id="not ignored"
        ),
    ],
)
def test_what_is_recorded(home, before, change, recorded):
    assert watched(home, before, f"{change}; touch z.log z.c") == (recorded | {"z.c"}, "")


def test_gits_variables_do_not_get_in_the_way(home):
    home.env["GIT_LITERAL_PATHSPECS"] = "1"
    assert watched(home, "true", "touch z.log z.c") == ({"z.c"}, "")


def test_a_repository_that_git_cannot_read_is_named_and_not_recorded(home):
    paths, errors = watched(home, "echo '[broken' >> .git/config", "touch z.log")
    assert paths == set() and errors.count("git cannot say") == 1
