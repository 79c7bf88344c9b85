"""The reference page, the man page and the completions, which all come from the tables of --help."""

import re
import sys

import pytest
from support import ROOT, run
from support.compilers import need

STALE = "run scripts/regenerate"
# zsh completes only inside its line editor, so one runs on a terminal of its own and tells what it would offer.
ZSH_COMPLETER = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -D -u"
zpty -w shell 'compadd() { local -a found; [[ $* == *-[OAD]\ * ]] || builtin compadd -O found "$@"; print -l "" OFFER:$^found; builtin compadd "$@" }'
zpty -w shell 'finish() { print END$((6 * 7)) }; zle -N finish; bindkey "^B" finish'
zpty -w -n shell "$2"$'\t\C-b'
zpty -r shell seen '*END42*'
print -r -- $seen
"""
BASH_COMPLETER = r"""
source "$1/_whichgpu"
read -ra COMP_WORDS <<<"${2//=/ = }."
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
COMP_WORDS[COMP_CWORD]=${COMP_WORDS[COMP_CWORD]%.}
_whichgpu
printf '%s\n' "${COMPREPLY[@]}"
"""


@pytest.fixture
def box(machine):
    return machine()


def generated(box, kind):
    return box.run("generate", kind).ok().stdout


def test_the_reference_page_is_current(box):
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == generated(box, "markdown"), STALE


def test_the_keys_of_the_python_package_are_current(box):
    written = run(sys.executable, ROOT / "python/write_keys.py", stdin=box.run("explain", "--json").stdout)
    assert (ROOT / "python/whichgpu/_keys.py").read_text(encoding="utf-8") == written.ok().stdout, STALE


def test_every_variable_of_ours_is_in_the_reference(box):
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.?pp"))
    between_our_programs = {"WHICHGPU_HELPER_CHANNEL"}
    read = set(re.findall(r'"(WHICHGPU_[A-Z_]+)"', sources)) - between_our_programs
    described = set(re.findall(r"WHICHGPU_[A-Z_]+", generated(box, "markdown")))
    assert read - described == set(), "describe them in src/cli/manual/page.cpp"


def test_the_man_page_is_valid_and_has_every_command_option_and_key(box):
    need("mandoc")
    page = generated(box, "man")
    complaints = run("mandoc", "-Tlint", "-Wwarning", stdin=page).lines
    assert [line for line in complaints if "missing date" not in line] == []
    text = re.sub(".\b", "", run("mandoc", "-Tascii", stdin=page).ok().stdout)
    commands = re.findall(r"^  (\w+)", box.run("--help").stdout.split("\n\n")[2], re.MULTILINE)
    assert "doctor" in commands
    for command in commands:
        assert f"   whichgpu {command}" in text
        assert all(option in text for option in re.findall(r"--\w[\w-]*", box.run(command, "--help").stdout))
    assert all(key["name"] in text for key in box.run("explain", "--json").json["keys"])


def test_an_unknown_format_is_refused_with_the_list(box):
    refused = box.run("generate", "tcsh")
    assert refused.status == 2 and "bash, zsh, fish" in refused.stderr


def offers(box, shell, line):
    need(shell)
    (box.folder / "_whichgpu").write_text(generated(box, shell), encoding="utf-8")
    if shell == "fish":
        script = "source $argv[1]/_whichgpu; complete -C $argv[2]"
        seen = box.execute("fish", "-N", "-c", script, box.folder, line, cwd=box.folder).ok().lines
        return {row.split("\t")[0].split("=")[-1] for row in seen}
    script = {"bash": BASH_COMPLETER, "zsh": ZSH_COMPLETER}[shell]
    seen = box.execute(shell, "-f", "-c", script, shell, box.folder, line, cwd=box.folder).ok().stdout
    return set(re.findall(r"^OFFER:([^\s=]+)", seen, re.MULTILINE) if shell == "zsh" else seen.split())


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("whichgpu --timeout 5 do", "doctor"),
        ("whichgpu get --json memory.av", "memory.available"),
        ("whichgpu check --str", "--strict"),
        ("whichgpu show --sources=nv", "nvml"),
        ("whichgpu pick --api vu", "vulkan"),
        ("whichgpu run -n 2 -- unam", "uname"),
        ("whichgpu --from machine.j", "machine.json"),
    ],
)
def test_each_shell_completes_commands_keys_options_and_values(box, shell, line, expected):
    assert expected in offers(box, shell, line)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_a_command_is_not_offered_the_options_of_another(box, shell):
    offered = offers(box, shell, "whichgpu list --s")
    assert "--sources" in offered and "--strict" not in offered
