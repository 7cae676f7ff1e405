"""One debate's history, and what must hold of its count."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from random import Random

from moot.models.debate.brief import Brief, StopRules

from .stage import Reply, Stage, require, seats_of

POSITIONS = {
    "queue": ("Use a queue", "use a queue.", "Move the jobs to a message broker"),
    "no queue": ("Do not use a queue", "do not use a queue.", "Keep polling the table"),
    "two workers": ("Run 2 workers", "run 2 workers.", "Add a second worker"),
    "twenty workers": ("Run 20 workers", "run 20 workers.", "Scale out widely"),
}
"""Each in its first wording, respelled, and in other words. Some look alike and are not."""
MEANING = {wording: name for name, wordings in POSITIONS.items() for wording in wordings}


@dataclass(kw_only=True)
class Speech(Reply):
    position: str | None = None
    """None for an abstention, and for clerical work."""


def debate_history(seed):
    random = Random(f"debate {seed}")
    stage = Stage(random, calm=random.random() < 0.05)
    listed = random.random() < 0.4
    brief = Brief(
        question="How should the billing worker get its jobs?",
        options=tuple(wordings[0] for wordings in POSITIONS.values()) if listed else (),
        seats=seats_of(random.randint(2, 5)),
        rules=StopRules(rounds=random.randint(1, 3)),
        economy=not stage.calm and random.random() < 0.3,
        advice_from_round=None,
    )
    for result in stage.results(brief, Debaters(stage).answer):
        _check_count(result, stage.kept, len(brief.seats))
    if stage.calm:
        calls, least = len(stage.replies), len(brief.seats) * result.rounds_completed + 1
        is_clean = result.verdict.outcome == "unanimous" and calls == least
        require(is_clean, "clean approval", f"{result.verdict.outcome} in {calls} calls")
    stage.seen["winner" if result.verdict.option else "no winner"] += 1
    stage.seen["calm"] += stage.calm
    return stage.seen


def _check_count(result, replies, seats):
    meant = {(reply.round, reply.seat, reply.position) for reply in replies if not reply.fault}
    for cast in result.voting_result.votes_by_round:
        position = MEANING.get(cast.counted_as or cast.vote.option, "something else")
        require((cast.round, cast.participant, position) in meant, "miscounted", cast)
    verdict = result.verdict
    support = Counter(position for number, _, position in meant if number == verdict.round)
    if verdict.option:
        votes = support[MEANING[verdict.option]]
        require(verdict.votes <= votes, "miscounted", f"{verdict.votes} votes, of {votes} cast")
        least = seats if verdict.outcome == "unanimous" else seats // 2 + 1
        require(verdict.votes >= least, "miscounted", verdict.headline)


class Debaters:
    def __init__(self, stage):
        self._stage, self._random = stage, stage.random
        self._favourite = self._random.choice(list(POSITIONS))

    def answer(self, seat, prompt):
        reply = Speech(number=len(self._stage.replies), seat=seat, prompt=prompt)
        if prompt.startswith("You are the clerk"):
            # A later round that is still split asks the clerk for a second opinion, on purpose.
            reply.round = max(each.round or 0 for each in self._stage.replies)
            reply.text = json.dumps({"same": self._groups(prompt), "note": reply.tag})
        elif prompt.startswith("Summarise"):
            reply.text = json.dumps({"consensus": reply.tag, "final_recommendation": "Act on it."})
        elif '<material name="other wording">' in prompt:
            self._confirm(reply)
        else:
            self._argue(reply)
        return reply

    def _groups(self, prompt):
        listed = re.findall(r"^(\d+)\. (.*)$", prompt, re.MULTILINE)
        if self._stage.happens("wrong clerk", 0.4):
            return [[int(number) for number, _ in listed]]
        groups = ([int(n) for n, w in listed if MEANING.get(w) == name] for name in POSITIONS)
        return [group for group in groups if group[1:]]

    def _confirm(self, reply):
        own, other = re.findall(r'name="(?:your|other) wording">\n(.*)', reply.prompt)
        is_same = MEANING.get(own) == MEANING.get(other)
        self._stage.seen["join confirmed" if is_same else "join refused"] += 1
        reply.text = f"{reply.tag}\n\nVOTE: {json.dumps({'option': other if is_same else own})}"

    def _argue(self, reply):
        stage, random = self._stage, self._random
        if reply.prompt.startswith("You answered"):
            stage.seen["asked again"] += 1
            first = stage.quoted_in(reply.prompt)
            reply.round, reply.position = first.round, first.position
        else:
            reply.round = int(re.search(r"^Round (\d+) of", reply.prompt, re.MULTILINE)[1])
            dissents = stage.happens("dissent", 0.3)
            reply.position = random.choice(list(POSITIONS)) if dissents else self._favourite
            if stage.happens("abstention", 0.04):
                reply.position = None
        pieces = [f"{reply.tag} This is my case."]
        if stage.happens("another's vote quoted", 0.15):
            quoted = json.dumps({"option": random.choice(list(MEANING))})
            form = random.choice(["> VOTE: {}", "One seat wrote VOTE: {} and I weighed that."])
            pieces.append(form.format(quoted))
        if stage.happens("no vote", 0.06):
            reply.sound = False
        else:
            pieces.append(f"VOTE: {self._ballot(reply)}")
        reply.text = "\n\n".join(pieces)
        reply.sound = reply.sound and len(pieces) == 2

    def _ballot(self, reply):
        if reply.position is None:
            return json.dumps({"abstain": True, "questions": ["How many jobs are there?"]})
        wordings = POSITIONS[reply.position]
        option = self._random.choice(wordings) if self._stage.happens("reworded", 0.4) else None
        # A seat that leaves the caller's list has not answered what was asked.
        reply.sound = option != wordings[-1] or "Vote for exactly one" not in reply.prompt
        ballot = json.dumps({"rationale": 'See jobs["due"].', "option": option or wordings[0]})
        if self._stage.happens("badly escaped", 0.1):
            ballot, reply.sound = ballot.replace('\\"', '"'), False
        return ballot
