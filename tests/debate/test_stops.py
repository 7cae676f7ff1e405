"""When a debate ends, and what that saves."""

from support.doors import deliberate
from support.panel import Http, Say, vote

TOPICS = ["latency budgets", "operator burden", "database locks", "retry storms", "cloud bills"]


def moving(option, **ballot):
    """The same vote each round, with a new argument."""
    return [vote(option, topic, **ballot) for topic in TOPICS]


def ended(result):
    return result.verdict.stop_reason, result.rounds_completed


async def test_a_panel_that_agrees_blind_is_not_paid_for_again(panel):
    panel.script(ada="Queue", bo="Queue", cy="Queue")
    result = await deliberate(panel.config(), rounds=5)
    assert ended(result) == ("agreed", 1)
    assert "agreed blind" in result.verdict.headline
    assert result.usage.calls == len(panel.seen) == 4


async def test_four_in_five_is_agreement_and_two_in_three_is_not(panel):
    panel.script(ada=moving("x"), bo=moving("x"), cy=moving("y"), di=moving("x"), ed=moving("x"))
    config = panel.config()
    assert ended(await deliberate(config)) == ("agreed", 1)
    assert ended(await deliberate(config, participants=["ada", "bo", "cy"])) == ("max_rounds", 3)


async def test_min_rounds_holds_an_agreed_panel(panel):
    panel.script(ada="Queue", bo="Queue")
    result = await deliberate(panel.config(), min_rounds=2)
    assert ended(result) == ("agreed", 2)
    assert result.verdict.basis == "blind"


async def test_a_blocking_condition_is_put_to_the_peers_once(panel):
    panel.script(ada=vote("Go", conditions=[{"text": "Back up", "blocking": True}]), bo="Go")
    assert ended(await deliberate(panel.config())) == ("agreed", 2)
    assert "Blocking condition: Back up" in panel.calls("turn", "bo")[1].prompt


async def test_a_debate_that_has_stopped_moving_settles_without_a_winner(panel):
    panel.script(ada="x", bo="x", cy="y", di="z", ed="w")
    result = await deliberate(panel.config(), rounds=5)
    assert ended(result) == ("settled", 2)
    assert (result.verdict.option, result.convergence_info.status) == (None, "impasse")
    assert set(result.convergence_info.per_participant_similarity.values()) == {1}


async def test_a_changed_ballot_keeps_it_unsettled(panel):
    same = "The very same argument."
    panel.script(ada=[vote("x", same), vote("z", same)], bo="y")
    assert ended(await deliberate(panel.config(), rounds=5)) == ("settled", 3)


async def test_more_stable_rounds_can_be_asked_for(panel):
    panel.script(ada="x", bo="y")
    config = panel.config(deliberation={"convergence_detection": {"consecutive_stable_rounds": 3}})
    assert ended(await deliberate(config, rounds=5)) == ("settled", 3)


async def test_alike_texts_end_a_debate_but_name_no_winner(panel):
    panel.script(ada=Say("A queue is best."), bo=Say("A queue is best."))
    result = await deliberate(panel.config(), rounds=5)
    assert ended(result) == ("settled", 2)
    assert (result.verdict.outcome, result.convergence_info.status) == ("no_quorum", "converged")


async def test_seats_can_say_that_they_are_done(panel):
    def script():
        done = {"continue_debate": False}
        panel.script(ada=moving("x", **done), bo=moving("y", **done), cy=moving("x"))

    script()
    assert ended(await deliberate(panel.config(), rounds=5)) == ("seats_done", 2)
    script()
    patient = panel.config(deliberation={"early_stopping": {"respect_min_rounds": True}})
    assert ended(await deliberate(patient, rounds=5)) == ("seats_done", 3)
    script()
    off = panel.config(deliberation={"early_stopping": {"enabled": False}})
    assert ended(await deliberate(off, rounds=5)) == ("max_rounds", 5)


async def test_convergence_detection_can_be_turned_off(panel):
    panel.script(ada="x", bo="x")
    config = panel.config(deliberation={"convergence_detection": {"enabled": False}})
    assert ended(await deliberate(config)) == ("max_rounds", 3)


async def test_a_seat_that_will_never_answer_does_not_hold_up_agreement(panel):
    panel.script(ada="x", bo="x", cy=Http(401))
    result = await deliberate(panel.config())
    assert ended(result) == ("agreed", 1)
    assert result.verdict.outcome == "majority"


async def test_no_round_is_paid_for_that_could_not_be_counted(panel):
    panel.script(ada="x", bo=Http(401), cy=Http(404))
    assert ended(await deliberate(panel.config())) == ("too_few_seats", 1)


async def test_quick_is_one_round_and_rounds_imply_conference(panel):
    panel.script(ada=moving("x"), bo=moving("y"))
    config = panel.config(defaults={"mode": "quick"})
    assert (await deliberate(config)).rounds_completed == 1
    longer = await deliberate(config, rounds=2)
    assert (longer.mode, longer.rounds_completed) == ("conference", 2)
    overruled = await deliberate(config, rounds=2, mode="quick")
    assert overruled.rounds_completed == 1 and "quick" in overruled.warnings[0]


async def test_a_prompt_that_no_seat_can_finish_is_not_bought_again(panel):
    panel.script(ada=Say("Well", finish="length"), bo=Say("So", finish="length"))
    assert ended(await deliberate(panel.config())) == ("too_few_seats", 1)
