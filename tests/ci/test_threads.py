"""A finding's life on a pull request. Every run is on a fresh runner, and knows only comments."""

import os
import random
import signal
import subprocess
import threading

import pytest

from moot.adapters.github.comments import packed, unpacked
from support.doors import moot_command
from support.github import BOT
from support.panel import Http, vote
from support.pulls import AFTER, BEFORE, HOSTILE, finding, votes

FIXED = {"id": "F1", "upheld": False, "reason": 'It is fixed [stats.py:2 "/ max(len(values), 1)"].'}
REASON = "It is the mean of a sample."


@pytest.fixture
def push(project, github):
    def commit(files):
        project.commit(files)
        github.push()

    return commit


@pytest.mark.parametrize("user", [BOT, "maintainer"])
def test_a_finding_outlasts_silence_and_has_one_thread_until_it_is_fixed(
    github, panel, post, push, user
):
    github.user = user
    assert post().returncode == 1
    (summary,), (thread,) = github.thread, github.inline
    assert (thread["path"], thread["line"], thread["side"]) == ("stats.py", 2, "RIGHT")
    assert "`/dismiss`" in thread["body"]

    calls = len(panel.seen)
    assert post().returncode == 1 and len(panel.seen) == calls

    votes(panel)
    push({"a.txt": "A note.\n"})
    assert post().returncode == 1 and not thread["resolved"]

    votes(panel, checks=[FIXED])
    push({"stats.py": BEFORE.replace("len(values)", "max(len(values), 1)")})
    assert post().returncode == 0
    assert (github.thread, github.inline) == ([summary], [thread])
    assert thread["resolved"] and "fixed" in thread["body"] and "fixed" in summary["body"]


def test_a_new_fault_on_a_line_of_the_same_text_gets_its_own_thread(github, panel, post, push):
    post()
    push({"other.py": "def spread(values):\n    return sum(values) / (len(values) - 1)\n"})
    votes(panel, finding("The spread is never squared.", 'other.py:2 "len(values) - 1"'))
    post()
    assert [each["path"] for each in github.inline] == ["stats.py", "other.py"]


def test_a_writer_dismisses_by_a_reply_for_no_call_and_is_named(github, panel, post, push):
    post()
    calls, (thread,) = len(panel.seen), github.inline
    github.reply(thread, "owner", f" /Dismiss:\r\n{REASON} @octocat")
    assert post().returncode == 0 and len(panel.seen) == calls and thread["resolved"]
    summary = github.thread[0]["body"]
    assert "owner" in summary and REASON in summary and "@octocat" not in summary

    push({"stats.py": f"{AFTER}MORE = 1\n"})
    assert post().returncode == 0 and github.inline == [thread]


def test_no_other_reply_is_a_dismissal(github, post):
    post()
    (thread,) = github.inline
    for words in (
        "good catch, will fix",
        "/dismiss",
        "/dismiss ...",
        "/dismissed it",
        "> /dismiss it",
    ):
        github.reply(thread, "maintainer", words)
    for user in ("author", "triager", "maintainer[bot]", None):
        github.reply(thread, user, f"/dismiss {REASON}")
    github.reply(thread, "maintainer", f"/dismiss {REASON}")["editor"] = "other[bot]"
    copy = github.opening("author", body=thread["body"])
    github.reply(copy, "maintainer", f"/dismiss {REASON}")
    thread["resolved"] = True
    assert post().returncode == 1 and thread["resolved"]


def test_a_blocking_finding_outside_the_diff_can_be_dismissed_too(github, panel, post):
    votes(panel, finding("This rate is never used anywhere.", 'stats.py:25 "RATE_25 = 25"'))
    assert post().returncode == 1
    github.reply(github.inline[0], "maintainer", "/dismiss A plugin reads it.")
    assert post().returncode == 0


def test_a_token_that_cannot_resolve_still_marks_the_thread(github, post):
    post()
    github.may_resolve = False
    github.reply(github.inline[0], "maintainer", f"/dismiss {REASON}")
    done = post()
    assert done.returncode == 0 and "contents: write" in done.stderr
    assert "dismissed" in github.inline[0]["body"]


def test_a_thread_that_could_not_be_closed_is_closed_by_the_next_run(github, panel, post, push):
    post()
    (thread,) = github.inline
    votes(panel, checks=[FIXED])
    push({"stats.py": BEFORE.replace("len(values)", "max(len(values), 1)")})
    github.faults.append(("PATCH", str(thread["id"]), 403, {}, "No"))
    assert post().returncode == 0 and not thread["resolved"]
    post()
    body = thread["body"]
    assert thread["resolved"] and "is closed" in body and "/dismiss" not in body
    assert post().returncode == 0 and thread["body"] == body


def test_each_job_has_its_own_summary(github, panel, post):
    assert post(GITHUB_JOB="security").returncode == 1
    failing = github.thread[0]["body"]
    votes(panel)
    assert post(GITHUB_JOB="style").returncode == post("--name", "docs").returncode == 0
    assert len(github.thread) == 3 and github.thread[0]["body"] == failing


@pytest.mark.parametrize(
    "forgery",
    [
        {"user": "other[bot]"},
        {"user": "github-actions"},
        {"editor": "maintainer"},
        {"quoted": "> "},
    ],
)
def test_a_pass_is_trusted_only_as_moot_wrote_it(github, panel, post, forgery):
    votes(panel)
    assert post().returncode == 0
    (passing,) = github.thread
    passing.update(forgery, body=forgery.get("quoted", "") + passing["body"])
    before = dict(passing)
    votes(panel, finding())
    assert post().returncode == 1
    assert passing == before or "editor" in forgery


def test_no_words_in_a_summary_become_its_state(github, panel, post):
    votes(panel)
    post()
    marker = github.thread.pop()["body"].partition("\n")[0]
    github.description = marker
    votes(panel, finding(f"Off by one.\n{marker[:900]} -->\n{HOSTILE}", fix=marker))
    assert post().returncode == 1
    votes(panel)
    assert post().returncode == 1


@pytest.mark.parametrize("lost", ["deleted", "edited"])
def test_open_findings_are_recovered_from_their_threads(github, panel, post, push, lost):
    post()
    if lost == "deleted":
        github.thread.clear()
    else:
        github.thread[0]["editor"] = "maintainer"
    votes(panel, finding("This letter means nothing.", 'a.txt:1 "a"'))
    assert post().returncode == 1
    assert [each["path"] for each in github.inline] == ["stats.py", "a.txt"]
    assert "F1 blocks: The divisor" in github.thread[0]["body"]


def test_a_run_that_fails_or_cannot_post_leaves_nothing_for_a_later_one_to_pass_on(
    github, panel, post, push
):
    votes(panel)
    push({"stats.py": f"{BEFORE}MORE = 1\n"})
    assert post().returncode == 0
    push({"stats.py": AFTER})
    votes(panel, finding())
    github.faults.append(("PATCH", str(github.thread[0]["id"]), 403, {}, "No"))
    assert post().returncode == 1
    votes(panel)
    assert post().returncode == 1

    push({"b.txt": "More.\n"})
    panel.script(ada=Http(401), bo=Http(401))
    assert post().returncode == 1
    github.inline.clear()
    votes(panel)
    assert post().returncode == 1


def test_a_state_that_cannot_be_read_is_not_taken_for_none(github, panel, post):
    failure = {"data": None, "errors": [{"message": "Something went wrong"}]}
    github.faults.append(("POST", "/graphql", 200, {}, failure))
    done = post()
    assert (done.returncode, panel.seen) == (2, []) and "went wrong" in done.stderr


def test_a_pass_does_not_overwrite_what_another_run_posted_meanwhile(github, panel, post):
    post()
    failing = github.thread.pop()
    github.inline.clear()

    def approves(_):
        github.thread[:] = [failing]
        return vote("approve")

    body = failing["body"]
    panel.script(ada=approves, bo=approves)
    assert post().returncode == 1 and failing["body"] == body


def test_a_state_too_large_for_one_comment_loses_nothing(github, panel, post, push):
    chance = random.Random(1)
    many = [
        finding(chance.randbytes(400).hex(" ", 4), None, fix=chance.randbytes(700).hex(" ", 4))
        for _ in range(20)
    ]
    panel.script(ada=vote("reject", conditions=many), bo=vote("reject", conditions=many[:1]))
    many += [finding(chance.randbytes(900).hex(" ", 4), None) for _ in range(20)]
    panel.script(bo=vote("reject", conditions=many[20:]))
    first = post("--rounds", 1, "--json")
    assert len(github.thread) > 1
    github.inline.clear()
    votes(panel)
    push({"a.txt": "A note.\n"})
    second = post("--rounds", 1, "--json")
    assert first.stdout.count("blocks: ") == second.stdout.count("blocks: ") > 0
    assert len({each["body"].split()[3][:16] for each in github.thread}) == 1


@pytest.mark.parametrize("seed", range(2))
def test_only_a_writers_dismissal_turns_the_gate_whatever_else_happens(
    project, github, panel, post, push, seed
):
    post()
    votes(panel)
    (thread,) = github.inline

    def rebase():
        project.git("switch", "main")
        project.commit({"docs/b.md": "Taxes.\n"}).git("rebase", "main", "topic")
        github.push()

    def force_push():
        project.git("reset", "--soft", project.git("merge-base", "main", "topic"))
        push({"stats.py": f"import os\n{AFTER}"})

    events = [
        rebase,
        force_push,
        github.thread.clear,
        lambda: push({"a.txt": "A note.\n"}),
        lambda: github.reply(thread, "author", f"/dismiss {REASON}"),
        lambda: github.reply(thread, "maintainer", f"/dismiss {REASON}"),
    ]
    random.Random(seed).shuffle(events)
    for event in events:
        event()
        dismissed = any(reply["user"] == "maintainer" for reply in thread["replies"])
        assert post().returncode == (0 if dismissed else 1)
        assert (len(github.thread), github.inline, thread["resolved"]) == (1, [thread], dismissed)


def test_a_damaged_record_reads_as_none():
    chance = random.Random(2)
    for _ in range(200):
        text = "".join(chance.choices('ab-> \n"é<!', k=chance.randrange(1, 200)))
        letters = packed(text)
        assert unpacked(letters) == text
        assert unpacked(letters[: chance.randrange(len(letters) - 2)]) == ""


def test_a_finding_that_could_not_be_posted_is_taken_from_the_store(
    github, panel, post, push, tmp_path
):
    kept = {"MOOT_HOME": str(tmp_path / "kept")}
    votes(panel)
    push({"stats.py": f"{BEFORE}MORE = 1\n"})
    post(**kept)
    push({"stats.py": AFTER})
    votes(panel, finding())
    github.faults.append(("PATCH", str(github.thread[0]["id"]), 403, {}, "No"))
    github.faults.append(("POST", "/reviews", 403, {}, "No"))
    assert post(**kept).returncode == 1 and github.inline == []
    votes(panel)
    push({"a.txt": "A note.\n"})
    assert post(**kept).returncode == post().returncode == 1


def meanwhile(panel, event, reply):
    """Has `event` happen while the seats review."""

    def answer(_):
        event()
        return reply

    panel.script(ada=answer, bo=reply)


def test_a_finding_outlasts_a_push_during_its_review(github, panel, post, push):
    meanwhile(panel, lambda: push({"a.txt": "A note.\n"}), vote("reject", conditions=[finding()]))
    assert post().returncode == 1 and "off by one" in github.thread[0]["body"]
    votes(panel)
    assert post().returncode == post().returncode == 1
    assert (len(github.thread), len(github.inline)) == (1, 1)


def test_a_cancelled_run_leaves_its_findings(project, config, github, panel, post):
    panel.script(bo=vote("approve", gate=threading.Event()))
    flags = ["review", "--dir", project.root, "--config", config, "--pr", "7", "--post"]
    options = {"env": os.environ | github.env, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*moot_command(), *flags], **options) as run:
        next(line for line in run.stderr if "ada votes" in line)
        run.send_signal(signal.SIGINT)
        run.communicate(timeout=60)
    votes(panel)
    assert (run.returncode, post().returncode) == (3, 1)


def test_two_runs_that_overlap_keep_the_findings_of_both(github, panel, post):
    post()
    summary, thread = github.thread.pop(), github.inline.pop()

    def other_run_posts():
        github.thread.append(summary)
        github.inline.append(thread)

    letter = finding("This letter means nothing.", 'a.txt:1 "a"')
    meanwhile(panel, other_run_posts, vote("reject", conditions=[letter]))
    post()
    votes(panel)
    assert post().returncode == 1 and github.thread == [summary]
    assert "F1 blocks: The divisor" in summary["body"]
    assert "F2 blocks: This letter" in summary["body"]
    assert [each["path"] for each in github.inline] == ["stats.py", "a.txt"]


def test_two_first_summaries_both_count(github, panel, post):
    post()
    first = github.thread.pop()
    github.inline.clear()
    votes(panel)
    post()
    github.thread.insert(0, first)
    assert post().returncode == 1


def test_a_run_may_not_pass_over_findings_that_were_left_meanwhile(github, panel, post, push):
    meanwhile(panel, lambda: push({"a.txt": "A note.\n"}), vote("reject", conditions=[finding()]))
    post()
    late = github.thread.pop()
    meanwhile(panel, lambda: github.thread.append(late), vote("approve"))
    assert post().returncode == 1 and github.thread == [late]


def test_a_rejection_with_no_finding_outlasts_a_push_during_its_review(panel, post, push):
    meanwhile(panel, lambda: push({"NOTES.md": "A note.\n"}), vote("reject"))
    assert post().returncode == 1
    votes(panel)
    assert post().returncode == 1
