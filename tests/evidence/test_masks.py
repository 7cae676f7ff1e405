"""Credentials are masked in all that moot sends, stores and writes, and other code is not."""

import json
import random
import string
from pathlib import Path

import pytest

from moot.models.base import clip
from moot.models.credentials import masked
from moot.models.errors import BadRequest
from moot.service import Council
from support.panel import vote
from support.project import asks, request


def made_up(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length))


BODY = made_up(36)
GITHUB = "ghp" + "_" + BODY
MASK = "[GitHub token removed]"
KINDS = [
    ("GitHub token", GITHUB),
    ("GitHub token", f"github_pat_{made_up(22)}_{made_up(59)}"),
    ("GitLab token", f"glpat-{made_up(20)}"),
    ("AWS access key", "AKIA" + made_up(16, string.ascii_uppercase)),
    ("Anthropic key", f"sk-ant-api03-{made_up(93)}AA"),
    ("OpenAI key", f"sk-proj-{made_up(74)}_{made_up(70)}"),
    ("API key", f"gsk_{made_up(52)}"),
    ("Google key", f"AIza{made_up(35)}"),
    ("Slack token", f"xoxb-{1234567890}-{9876543210}-{made_up(24)}"),
    ("Stripe key", f"sk_live_{made_up(99)}"),
    ("npm token", f"npm_{made_up(36)}"),
    ("JSON Web Token", f"eyJ{made_up(30)}.eyJ{made_up(60)}.{made_up(43)}"),
]


@pytest.mark.parametrize(("kind", "token"), KINDS, ids=[kind for kind, _ in KINDS])
def test_a_token_is_masked_by_its_kind_wherever_it_stands(kind, token):
    lot = random.Random(kind)
    for _ in range(50):
        before = lot.choice(["", "é ", "KEY_", '"', "=", "\\n", "%20", "\x1b[1m", "\ud800", "a\n"])
        after = lot.choice(["", '"', "\r\n", ".", "\\n", "@host", ", 日本"])
        text, mask = f"{before}{token}{after} {token}", f"[{kind} removed]"
        assert masked(text) == f"{before}{mask}{after} {mask}" == masked(masked(text))


@pytest.mark.parametrize(
    ("form", "password"),
    [
        ("postgres://app:{}@db:5432/shop", "hunter2"),
        ("redis://:{}@cache", "p@ss$w0rd!#"),
        ("amqp://me@example.com:{}@queue", "a%2Fb1"),
        ("s3://id:{}@bucket", "Ab1/cD+e2"),
        ("postgres://app:{}@db/shop", "Ab-1/c_D"),
        ("jdbc:oracle:thin:scott/{}@db:1521:shop", "hunter2"),
        ('"app:{}@tcp(db:3306)/shop"', "hunter2"),
        (r'"https:\/\/me:{}@host"', "123456"),
        ("jdbc:mysql://db/shop?user=app&password={}&ssl=true", "hunter2"),
    ],
)
def test_only_the_password_of_a_url_is_masked(form, password):
    assert masked(form.format(password)) == form.format("[password removed]")


@pytest.mark.parametrize(
    "code",
    [
        *(
            f"postgres://app:{placeholder}@db/shop"
            for placeholder in "${PASSWORD} $PW {pw} {{pw}} %s <pw> *** password $(cat_pw)".split()  # noqa: SIM905
        ),
        'fmt.Sprintf("%s:%s@tcp(%s)/shop") user:password@tcp(db) jdbc:oracle:thin:@db:1521/shop',
        "postgres://${USER:-app}:${PW:-x}@db",
        "http://localhost:3000/@me http://localhost:80?to=a@b.c ssh://git@host:22/app",
        f"uses: docker://alpine:3.20@sha256:{made_up(64, 'abcdef0123')}",
        f"{made_up(40, 'abcdef0123')} 123e4567-e89b-12d3-a456-426614174000 sha512-{made_up(86)}==",
        f"ghp_{'x' * 36} sk-ant-your-key-goes-right-here task-{made_up(40)}",
        'HEADER = "-----BEGIN RSA PRIVATE KEY-----"',
    ],
)
def test_ordinary_code_is_left_alone(code):
    assert masked(code) == code


def test_the_signature_of_an_azure_link_is_masked():
    link = "https://shop.blob.core.windows.net/backups?sv=2024&sig={}&sp=r"
    assert masked(link.format(f"{made_up(43)}%3D")) == link.format("[Azure signature removed]")


def test_a_private_key_is_masked_and_later_lines_keep_their_numbers():
    key = "-----BEGIN {0}-----\n{1}\n{1}\nQUJD==\n-----END {0}-----".format(
        "PRIVATE KEY", made_up(64)
    )
    lines = masked(f"{key}\nafter").split("\n")
    assert lines[1:] == ["[private key removed]", "", "", "", "after"]
    assert "QUJD" not in json.loads(masked(json.dumps(key)))


def test_a_cut_or_an_error_leaves_no_part_of_a_token():
    assert not any(BODY[:2] in clip(f"a {GITHUB} b", limit) for limit in range(2, 44))
    assert str(BadRequest(f"No seat {GITHUB}.")) == f"No seat {MASK}."


@pytest.mark.parametrize(
    "search",
    [
        "grep {}",
        "grep -v {}",
        "grep -c -E '{}|removed'",
        "git log -S {}",
        "git log -G '{}|removed'",
        "git log -1 --grep {}",
        "git log -1 --grep {} --grep Begin",
        "git log --invert-grep --grep {}",
        "git log -S other --grep {}",
        "find -name '*{}*'",
    ],
)
def test_a_right_guess_at_a_token_is_answered_as_a_wrong_one(project, search):
    project.commit({"b.py": "b\n"}, "Begin")
    project.commit({"a.py": f"KEY = '{GITHUB}'\n", "c.py": "other\n", GITHUB: ""}, f"Use {GITHUB}")
    right, wrong = (project.run(search.format(guess)) for guess in (BODY[:8], "Zq9Zq9Zq"))
    assert right == wrong
    assert not right.startswith("Refused")


def test_a_line_with_a_mask_can_be_searched_for(project):
    project.write({"a.py": f"KEY = '{GITHUB}'\n"})
    assert project.run("grep 'KEY = .*'") == f"a.py:1: KEY = '{MASK}'"


def everything(panel, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    kept = b"".join(path.read_bytes() for path in files).decode(errors="ignore")
    return kept + "".join(seen.prompt for seen in panel.seen)


async def test_no_token_gets_out_of_a_debate_and_a_masked_quote_verifies(panel, project, home):
    project.commit({"a.py": "x = 1\n"}, f"Use {GITHUB}")
    project.write({"a.py": f'x = 1\nGITHUB = "{GITHUB}"\n'})
    looks = asks(request("read_file", path="a.py"), request("run_command", command="git log"))
    quotes = f'[a.py:2 "GITHUB = "{MASK}""] and [a.py:2 "{GITHUB}"]'
    panel.script(ada=[looks, vote("Queue", quotes)], bo="Queue")
    async with Council(panel.config()) as council:
        result = await council.deliberate(
            f"Is {GITHUB} safe?",
            options=["Queue", f"Poll with {GITHUB}"],
            context=f"postgres://app:{BODY}@db",
            working_directory=str(project.root),
            diff="uncommitted",
        )
        noted = await council.record_outcome(result.run_id, "adopted", note=GITHUB, write_adr=True)
        await council.write_task("rotate", f"Rotate {GITHUB}.")
    assert result.citations.model_dump() == {"verified": 2, "refuted": 0, "unchecked": 0}
    assert f'2 + GITHUB = "{MASK}"' in panel.seen[0].prompt
    record = Path(noted["adr_path"])
    assert "GitHub token removed" in record.read_text()
    assert BODY not in everything(panel, home, record.parent) + result.model_dump_json()
