"""Before format 0006, a ranking was graded by its whole order. It is graded by its first place."""

from collections import defaultdict

from .reviews import Json

_Orders = dict[str, list[str]]
"""By seat."""


def grade(chose_it_blind: int, seats: int) -> str:
    share = chose_it_blind / seats
    return "firm" if share >= 0.8 else "contested" if share > 0.5 else "weak"


def regrade(verdict: Json, earlier: list[Json]) -> None:
    """Gives a ranking's verdict the strength and the basis of its winner, from earlier entries."""
    rounds = defaultdict[int, _Orders](dict)
    for turn in (entry["event"] for entry in earlier if entry["event"].get("answered")):
        ballot: Json = turn.get("ballot") or {}
        rounds[turn["round"]][turn["seat"]] = ballot.get("ranking", [])
    winner, blind, counted = verdict["option"], rounds[min(rounds)], rounds[verdict["round"]]

    def least_lead(orders: _Orders) -> int:
        below = [order[order.index(winner) + 1 :] for order in orders.values() if order]
        others = {each["option"] for each in verdict["ranking"]} - {winner}
        return min(sum(other in beaten for beaten in below) for other in others)

    def backers(orders: _Orders) -> set[str]:
        return {seat for seat, order in orders.items() if order[:1] == [winner]}

    advised = any("earlier decision" in caveat for caveat in verdict.get("caveats", ()))
    verdict["basis"] = "precedent" if advised else "blind"
    if backers(counted) - backers(blind) or least_lead(blind) < least_lead(counted):
        verdict["basis"] = "debate"
    verdict["order_strength"] = verdict["strength"]
    _set_strength(verdict, grade(least_lead(blind), verdict["seats"]))


def take_strength(decision: Json, entries: list[Json]) -> None:
    """Gives a ranking's decision the strength that its upgraded run has, if there is one."""
    for entry in entries:
        verdict: Json = entry["event"].get("verdict") or {}
        if verdict.get("order_strength") and verdict["option"] == decision["winning_option"]:
            _set_strength(decision, verdict["strength"])


def _set_strength(held: Json, strength: str) -> None:
    was, held["strength"] = held.get("strength"), strength
    held["headline"] = held["headline"].replace(f"Strength: {was}.", f"Strength: {strength}.")


def drop_backers_from_dissent(held: Json) -> None:
    """In a verdict or a decision. A seat that differs only in the lower places is no dissenter."""
    first = [each["option"] for each in held.get("ranking", ()) if each["place"] == 1]
    if len(first) == 1:
        opening = f"{first[0]} > "
        votes: list[Json] = held.get("dissent", [])
        held["dissent"] = [vote for vote in votes if not vote["option"].startswith(opening)]
